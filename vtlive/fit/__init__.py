"""`vtlive fit`: the targets that make VocalTractLab say what a recording says."""
