"""Each draws a display list, and knows nothing of what it shows."""
