"""A recipe for each thing that ships with vtlive and is made from data. `shipped` lists them."""
