"""How the bot and the staff are doing, counted from the stored conversations."""
