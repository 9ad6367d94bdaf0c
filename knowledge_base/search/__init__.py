"""Keyword and vector search over the live passages."""
