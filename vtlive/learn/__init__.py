"""What `fit`, `mri` and `recipes` share: the networks, the teacher, VocalTractLab and the training loop."""
