"""What a message is for: the built-in intents that route a turn, and those that a shop teaches."""
