"""Keyword and vector search over the live passages."""

from knowledge_base.search.hybrid import Hit, Query, Search

__all__ = ["Hit", "Query", "Search"]
