"""Checks what an admin typed as a document's product or address."""

import unicodedata

from knowledge_base.errors import KnowledgeError
from knowledge_base.fetching import web_address

LONGEST_PRODUCT = 500


def product_name(typed: str | None) -> str | None:
    name = " ".join(unicodedata.normalize("NFC", typed or "").split())
    if len(name) > LONGEST_PRODUCT or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise KnowledgeError(f"Give a product name of at most {LONGEST_PRODUCT} characters, all of them printable.")
    return name or None


def cited_address(typed: str | None) -> str | None:
    if not typed or typed.isspace():
        return None
    address = web_address(typed)
    if address.userinfo:
        raise KnowledgeError("Take the user name and password out of the address, since customers will see it.")
    return str(address.copy_with(fragment=None))
