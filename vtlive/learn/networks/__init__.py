"""The networks of a model folder, in torch: encoders, geometry, contact and the decoder."""
