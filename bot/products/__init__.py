"""Answers from the catalogue: prices, stock, attributes, comparisons and what fits with what."""

from bot.products.route import ProductRoute

__all__ = ["ProductRoute"]
