"""A lab's own tracked MRI: reading and checking it, training on it, evaluating, and adapting a model's anatomy."""
