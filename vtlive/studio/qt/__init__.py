"""The therapy studio's window. `session` holds what is going on, and each page shows one step of it."""
