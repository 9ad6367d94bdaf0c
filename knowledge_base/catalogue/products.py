"""A product and its variants. Every text is kept as it was typed."""

import time
from collections.abc import Container
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel, Field

Stock = Literal["", "in", "out", "backorder", "discontinued"]
SYMBOLS = {"GBP": "£", "EUR": "€", "USD": "$"}


@lru_cache(4096)
def column_key(name: str) -> str:
    """Columns that differ only in letter case or spacing are one column."""
    return " ".join(name.casefold().replace("_", " ").split())


class Price(BaseModel, frozen=True):
    text: str
    amount: float
    currency: str = ""

    def sign(self, default_currency: str) -> str:
        currency = self.currency or default_currency
        return SYMBOLS.get(currency.upper(), currency)

    def written(self, default_currency: str) -> str:
        sign = self.sign(default_currency)
        if not sign or (self.currency and self.currency in self.text):
            return self.text
        return f"{sign}{self.text}" if len(sign) == 1 and not sign.isalpha() else f"{self.text} {sign}"


class Variant(BaseModel):
    sku: str = ""
    barcode: str = ""
    published: bool = True
    price: Price | None = None
    was: Price | None = None
    sale: Price | None = None
    sale_starts: float | None = None
    sale_ends: float | None = None
    stock: Stock = ""
    quantity: int | None = None
    attributes: dict[str, str] = Field(default_factory=dict)

    @property
    def current_price(self) -> Price | None:
        if self.sale and (self.sale_starts or 0) <= time.time() < (self.sale_ends or float("inf")):
            return self.sale
        return self.price

    @property
    def earlier_price(self) -> Price | None:
        now = self.current_price
        return next((each for each in (self.price, self.was) if each and now and each.amount > now.amount), None)


class Product(BaseModel):
    name: str
    handle: str = ""
    """What the shop's own system calls it, so that it keeps its identity when it is renamed."""
    source: str = ""
    feed: str = ""
    description: str = ""
    url: str = ""
    categories: list[str] = Field(default_factory=list)
    tags: list[str] = Field(default_factory=list)
    accessory_of: list[str] = Field(default_factory=list)
    compatible_with: list[str] = Field(default_factory=list)
    replaced_by: list[str] = Field(default_factory=list)
    options: list[str] = Field(default_factory=list)
    """The attributes that tell its variants apart."""
    variants: list[Variant] = Field(default_factory=list)

    @property
    def published(self) -> bool:
        return any(variant.published for variant in self.variants)

    def label(self, variant: Variant) -> str:
        return ", ".join(filter(None, map(variant.attributes.get, self.options)))

    def keep_public(self, public_columns: Container[str]) -> None:
        """Drops what customers may not hear, so that no later step can say it."""
        self.variants = [variant for variant in self.variants if variant.published]
        self.options = [name for name in self.options if column_key(name) in public_columns]
        for variant in self.variants:
            for name in [name for name in variant.attributes if column_key(name) not in public_columns]:
                del variant.attributes[name]
