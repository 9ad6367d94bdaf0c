"""Turns pages into documents, and removes them again."""

import re
from itertools import count
from typing import Any
from urllib.parse import unquote

from sqlalchemy import Connection, delete, select, update

from knowledge_base.library import LONGEST_NAME, add_document, add_version, raise_revision
from knowledge_base.site_tables import pages, sites
from knowledge_base.tables import documents, versions


def store(connection: Connection, page_id: int) -> int | None:
    """Gives the page's waiting text to its document, and returns the new version."""
    raise_revision(connection)
    page = connection.execute(
        select(pages, *sites.c["audience", "product"]).join(sites).where(pages.c.id == page_id)
    ).one()
    if page.content is None or was_deleted(page):
        return None
    said = {name: page.found[name] for name in ("fingerprint", "title", "words")}
    if page.document_id is None and _was_deleted_elsewhere(connection, page):
        connection.execute(update(pages).where(pages.c.id == page_id).values(content=None, **said))
        return None
    document_id, this_document = page.document_id, documents.c.id == page.document_id
    if document_id is None:
        name, audience = _free_name(connection, page.url, page.found["suffix"]), page.own_audience or page.audience
        document_id = add_document(connection, name, audience=audience, product=page.product, url=page.url)
    elif not connection.scalar(select(documents.c.name.endswith(page.found["suffix"])).where(this_document)):
        name = _free_name(connection, page.url, page.found["suffix"])
        connection.execute(update(documents).where(this_document).values(name=name))
    # The site is the record of its own past. Only the version that answers stays, until the new one can.
    live = connection.scalar(select(documents.c.live_version_id).where(documents.c.id == document_id)) or 0
    connection.execute(delete(versions).where(versions.c.document_id == document_id, versions.c.id != live))
    connection.execute(update(pages).where(pages.c.id == page_id).values(document_id=document_id, content=None, **said))
    return add_version(connection, document_id, page.content)


def remove(connection: Connection, page_id: int, document_id: str) -> None:
    raise_revision(connection)
    connection.execute(delete(documents).where(documents.c.id == document_id))
    connection.execute(update(pages).where(pages.c.id == page_id).values(fingerprint=None, title=None, words=None))


def was_deleted(page: Any) -> bool:
    return page.fingerprint is not None and page.document_id is None


def _was_deleted_elsewhere(connection: Connection, page: Any) -> bool:
    """A page that an admin deleted must not come back just because its address has changed."""
    same = select(pages.c.id).filter_by(site_id=page.site_id, fingerprint=page.found["fingerprint"], document_id=None)
    return connection.scalar(same.limit(1)) is not None


def _free_name(connection: Connection, url: str, suffix: str) -> str:
    """Customers see it in citations, so it reads like the address. The suffix chooses the reader."""
    stem = "".join(letter for letter in unquote(url.partition("://")[2]) if letter.isprintable())
    stem = re.sub(r"/$|\.(?:html?|pdf)$", "", stem, flags=re.IGNORECASE)[: LONGEST_NAME - 20]
    names = (f"{stem} ({number}){suffix}" if number > 1 else stem + suffix for number in count(1))
    return next(name for name in names if not connection.scalar(select(documents.c.id).where(documents.c.name == name)))
