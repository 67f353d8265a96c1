"""The window that follows a daemon."""
