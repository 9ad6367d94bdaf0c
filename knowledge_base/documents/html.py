"""Until bot/faq/answers.py imports from the new place."""

from knowledge_base.documents.web.markup import read_fragment as read_html

__all__ = ["read_html"]
