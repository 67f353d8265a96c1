"""Finding what a file leaves unsaid: its phone tier, alphabet and time unit. Where several fit, they are named."""
