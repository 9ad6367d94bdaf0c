"""Stored answers, each with the wordings of its question."""
