"""Finds the passage that answers a question, and how sure that is."""
