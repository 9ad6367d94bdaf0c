"""Keeps this process's index at the catalogue's revision."""

import threading
from dataclasses import replace

from knowledge_base.catalogue.index import Index
from knowledge_base.catalogue.products import Product, column_key
from knowledge_base.catalogue.store import Catalogue, Column


class Shelf:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._index, self._lock = catalogue, Index(), threading.Lock()

    def current(self, patience: float = -1) -> Index:
        """If another thread takes longer than `patience` seconds to index a large import, the index before it serves.

        That is safe, as products are read from SQL, unless a column has been made internal meanwhile.
        The first index is waited for, or a document's old price would be said in place of the catalogue's.
        """
        if self._catalogue.state()[0] == self._index.revision:
            return self._index
        if not self._lock.acquire(timeout=patience):
            index = self._index
            if index.revision >= 0 and index.public <= _public(self._catalogue.columns()):
                return index
            self._lock.acquire()
        try:
            self._refresh()
            return self._index
        finally:
            self._lock.release()

    def product(self, index: Index, product_id: int) -> Product | None:
        """As customers may hear it. What is said comes from SQL, never from the index."""
        for _, product in self._catalogue.read([product_id]):
            product.keep_public(index.public)
            return product
        return None

    def _refresh(self) -> None:
        index, (revision, currency) = self._index, self._catalogue.state()
        if revision == index.revision:
            return
        live, columns = self._catalogue.live_ids(), self._catalogue.columns()
        public = _public(columns)
        was_switched = public.intersection(map(column_key, index.headings)) != index.public
        is_mostly_dead = 2 * len(index.known.intersection(live)) < len(index.known) or 2 * index.alive.sum() < len(
            index.alive
        )
        if was_switched or is_mostly_dead or currency != index.currency:
            index = Index()
        headings = tuple(each.name for each in columns)
        index = replace(index, revision=revision, currency=currency, public=public, headings=headings)
        self._index = index.updated(live, self._catalogue.read([key for key in live if key not in index.known]))


def _public(columns: list[Column]) -> frozenset[str]:
    return frozenset(column_key(each.name) for each in columns if each.is_public)
