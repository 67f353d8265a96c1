"""Files of timed labels, read as phones."""
