"""The conversational reader: finds the answer to a question in a passage, in the light of the conversation."""
