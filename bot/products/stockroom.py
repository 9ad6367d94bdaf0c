"""Fetches the products that a reply will speak of."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from bot.products.readings import Reading
from bot.products.wording import Item
from knowledge_base.catalogue.index import Index
from knowledge_base.catalogue.shelf import Shelf


@dataclass(frozen=True)
class Stockroom:
    shelf: Shelf
    index: Index

    def items(self, ids: Iterable[int], reading: Reading | None = None) -> list[Item]:
        """With a reading, narrowed to the variants that its message names. What was just deleted is left out."""
        products = filter(None, (self.shelf.product(self.index, each) for each in ids))
        items = [Item(each, each.variants, self.index.currency) for each in products]
        if reading is None:
            return items
        if reading.mention and len(reading.mention.coded) and len(items) == 1 and not reading.others:
            return [replace(items[0], variants=[items[0].variants[at] for at in reading.mention.coded])]
        chosen = (each.choosing(reading.request.tokens) for each in items)
        return [
            each if each.chosen_by else replace(each.choosing(reading.earlier_tokens), chosen_by=frozenset())
            for each in chosen
        ]
