"""The catalogue in SQL: imports, settings, and what staff see of it."""

import time
import uuid
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import Connection, Engine, delete, func, insert, select, update

from knowledge_base.catalogue.columns import Embed, is_safe
from knowledge_base.catalogue.importing import Importer
from knowledge_base.catalogue.merging import Plan, plan
from knowledge_base.catalogue.products import Product, column_key
from knowledge_base.catalogue.sheets import read_sheet
from knowledge_base.catalogue.tables import columns, live, products, state
from knowledge_base.errors import BadImport, NotFound

LARGEST_FILE = 100 * 1024 * 1024
BATCH = 2_000
ATTEMPTS = 5
NAMES_SHOWN = 10
# Rows that are still not switched on after this long were left by a process that died.
ABANDONED_SECONDS = 3600
_LIVE = products.join(live, live.c.id == products.c.id)
_STATE = select(state)


@dataclass(frozen=True)
class Column:
    name: str
    is_public: bool
    role: str | None = None
    """Such as "price". A column without one is an attribute."""
    example: str = ""


@dataclass(frozen=True)
class Changes:
    count: int
    names: list[str]
    """The first few."""


@dataclass(frozen=True)
class Report:
    applied: bool
    products: int
    variants: int
    unpublished: int
    added: Changes
    updated: Changes
    retired: Changes
    unchanged: int
    columns: list[Column]
    warnings: list[str]


@dataclass(frozen=True)
class Stored:
    id: int
    product: Product


class Catalogue:
    def __init__(self, engine: Engine, embed: Embed) -> None:
        self._engine, self._embed = engine, embed

    def import_file(
        self,
        name: str,
        content: bytes,
        *,
        retire: bool = False,
        preview: bool = False,
        feed: str = "",
        check: Callable[[Connection], None] = lambda _: None,
    ) -> Report:
        """All of it or none. `check` runs in the transaction that switches the import on, and may raise."""
        if len(content) > LARGEST_FILE:
            raise BadImport(f"The file is larger than {LARGEST_FILE >> 20} MB. Split it.")
        sheet = read_sheet(name, content)
        importer = Importer(sheet, "catalogue" if feed else name)
        incoming, described = list(importer.products()), self._describe(importer, sheet.internal, sheet.options)
        variants = [variant for each in incoming for variant in each.product.variants]
        for _ in range(ATTEMPTS):
            revision, currency = self.state()
            changes = plan(incoming, dict(self.read()), is_export=sheet.is_export, retire=retire, feed=feed)
            if preview or self._apply(changes, described, revision, check):
                break
        else:
            raise BadImport("The catalogue kept changing during the import, so nothing was applied. Try again.")
        warnings = []
        if "price" not in importer.roles.values():
            warnings.append('No column was taken for the price. If the file has one, call it "Price".')
        elif not currency and any(variant.price and not variant.price.currency for variant in variants):
            warnings.append("The prices name no currency, so they are said as bare numbers until you set one.")
        return Report(
            applied=not preview,
            products=len(incoming),
            variants=len(variants),
            unpublished=sum(not each.product.published for each in incoming),
            added=_changes(changes.added),
            updated=_changes([new for _, new in changes.updated.values()]),
            retired=_changes(changes.retired.values()),
            unchanged=changes.unchanged,
            columns=described,
            warnings=warnings,
        )

    def _describe(self, importer: Importer, internal: set[str], options: set[str]) -> list[Column]:
        known, described = {column_key(each.name): each.is_public for each in self.columns()}, []
        for heading in importer.headings:
            role, samples = importer.roles.get(heading), importer.samples(heading)
            if not samples:
                continue  # An empty column is judged when it first has values.
            is_public = True if role else known.get(column_key(heading))
            if is_public is None:
                is_public = heading in options or (heading not in internal and is_safe(heading, samples, self._embed))
            described.append(Column(heading, is_public, role, samples[0][:80]))
        return described

    def _apply(
        self, changes: Plan, described: list[Column], revision: int, check: Callable[[Connection], None]
    ) -> bool:
        """Stages the rows in short transactions, then switches them on in one. False if the plan is out of date."""
        batch, ended = uuid.uuid4().hex, [*changes.updated, *changes.retired]
        pending = iter([*changes.added, *(new for _, new in changes.updated.values())])
        try:
            while rows := [_row(each, batch) for each in islice(pending, BATCH)]:
                with self._engine.begin() as connection:
                    connection.execute(insert(products), rows)
            with self._engine.begin() as connection:
                claim = update(state).where(state.c.revision == revision).values(revision=revision + 1)
                if not connection.execute(claim).rowcount:
                    return False
                check(connection)
                for at in range(0, len(ended), BATCH):
                    connection.execute(delete(live).where(live.c.id.in_(ended[at : at + BATCH])))
                connection.execute(
                    insert(live).from_select(["id"], select(products.c.id).where(products.c.batch == batch))
                )
                known = set(connection.scalars(select(columns.c.key)))
                for key, each in {column_key(each.name): each for each in described if not each.role}.items():
                    if key not in known:
                        connection.execute(insert(columns).values(key=key, name=each.name, is_public=each.is_public))
            self._purge(ended)
            return True
        finally:
            is_stale = (products.c.batch == batch) | (products.c.created_at < time.time() - ABANDONED_SECONDS)
            unused = (
                select(products.c.id).outerjoin(live, live.c.id == products.c.id).where(live.c.id.is_(None), is_stale)
            )
            with self._engine.connect() as connection:
                leftovers = list(connection.scalars(unused))
            self._purge(leftovers)

    def _purge(self, ids: list[int]) -> None:
        for at in range(0, len(ids), BATCH):
            with self._engine.begin() as connection:
                connection.execute(delete(products).where(products.c.id.in_(ids[at : at + BATCH])))

    def state(self) -> tuple[int, str]:
        """The revision, and the currency of prices that name none."""
        with self._engine.connect() as connection:
            revision, currency = connection.execute(_STATE).one()
            return revision, currency

    def live_ids(self) -> list[int]:
        with self._engine.connect() as connection:
            return list(connection.scalars(select(live.c.id).order_by(live.c.id)))

    def read(self, ids: list[int] | None = None) -> Iterator[tuple[int, Product]]:
        """Those of the ids that are live, or all."""
        ids = self.live_ids() if ids is None else ids
        for at in range(0, len(ids), BATCH):
            query = (
                select(products.c.id, products.c.details).select_from(_LIVE).where(live.c.id.in_(ids[at : at + BATCH]))
            )
            with self._engine.connect() as connection:
                rows = connection.execute(query.order_by(live.c.id)).all()
            yield from ((key, Product.model_validate_json(details)) for key, details in rows)

    def page(self, limit: int, offset: int, search: str = "") -> list[Stored]:
        query = select(products.c.id).select_from(_LIVE).order_by(func.lower(products.c.name), products.c.id)
        for word in search.split():
            query = query.where(products.c.name.icontains(word, autoescape=True))
        with self._engine.connect() as connection:
            ids = list(connection.scalars(query.limit(limit).offset(offset)))
        found = dict(self.read(ids))
        return [Stored(key, found[key]) for key in ids if key in found]

    def count(self) -> int:
        with self._engine.connect() as connection:
            return connection.scalar(select(func.count()).select_from(live)) or 0

    def get(self, product_id: int) -> Stored:
        for key, product in self.read([product_id]):
            return Stored(key, product)
        raise NotFound("There is no such product. An import may have changed it; list the products again.")

    def delete(self, product_id: int) -> None:
        with self._engine.begin() as connection:
            _raise_revision(connection)
            if not connection.execute(delete(live).where(live.c.id == product_id)).rowcount:
                raise NotFound("There is no such product. An import may have changed it; list the products again.")
            connection.execute(delete(products).where(products.c.id == product_id))

    def columns(self) -> list[Column]:
        with self._engine.connect() as connection:
            return [
                Column(row.name, row.is_public) for row in connection.execute(select(columns).order_by(columns.c.key))
            ]

    def set_public(self, name: str, is_public: bool) -> None:
        with self._engine.begin() as connection:
            _raise_revision(connection)
            change = update(columns).where(columns.c.key == column_key(name)).values(is_public=is_public)
            if not connection.execute(change).rowcount:
                raise NotFound(f'The catalogue has no column called "{name}".')

    def set_currency(self, currency: str) -> None:
        with self._engine.begin() as connection:
            connection.execute(update(state).values(revision=state.c.revision + 1, currency=currency))


def _raise_revision(connection: Connection) -> None:
    connection.execute(update(state).values(revision=state.c.revision + 1))


def _row(product: Product, batch: str) -> dict[str, object]:
    details = product.model_dump_json(exclude_defaults=True)
    return {"batch": batch, "created_at": time.time(), "name": product.name, "details": details}


def _changes(changed: Collection[Product]) -> Changes:
    return Changes(len(changed), [each.name for each in islice(changed, NAMES_SHOWN)])
