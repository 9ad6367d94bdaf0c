"""Refuses, for every route at once, what JSON or an address can spell and a database cannot store."""

import math
import re
from contextlib import suppress
from typing import Any

from fastapi import Depends, Request

from bot.errors import Refused

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# The widget adds these by itself, so they must not cost the customer their message. They are cleaned when stored.
CLEANED = ("page", "page_title")


async def _check(request: Request) -> None:
    left: list[tuple[str, Any]] = [*request.path_params.items(), *request.query_params.multi_items()]
    # A webhook reads its own body, and its sender cannot correct anything.
    if request.scope["route"].body_field and "json" in request.headers.get("content-type", "").lower():
        with suppress(ValueError, RuntimeError):  # The route's own validation says what is wrong with those.
            left.append(("body", await request.json()))
    while left:
        name, value = left.pop()
        if isinstance(value, dict):
            left += [(key, each) for key, each in value.items() if key not in CLEANED or name != "body"]
            left += [(name, key) for key in value]
        elif isinstance(value, list):
            left += [(name, each) for each in value]
        elif isinstance(value, float) and not math.isfinite(value):
            raise Refused(f"{name}: Give a finite number.")
        elif isinstance(value, str) and (found := UNSTORABLE.search(value)):
            what = "the NUL character" if found[0] == "\0" else "the broken character, which is half of an emoji"
            raise Refused(f"{name if name.isprintable() else 'body'}: Remove {what}.")


STORABLE = Depends(_check)
