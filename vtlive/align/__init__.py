"""Finding when each phone of a known text is said in a sound."""
