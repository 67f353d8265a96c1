"""The recipes of the two models that come with vtlive."""
