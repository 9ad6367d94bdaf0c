"""The people behind the bot: who is there and when, and how they and their customers are reached."""
