"""Answers from the FAQ."""

from bot.faq.route import FaqRoute

__all__ = ["FaqRoute"]
