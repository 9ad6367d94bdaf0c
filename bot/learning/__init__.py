"""The learning loop: what the bot could not answer, what staff teach it, and the cases that keep it taught."""
