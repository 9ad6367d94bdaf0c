"""The chat widget: its source files and the shop's settings, joined into the one script that a site embeds."""

import gzip
import hashlib
import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Header, Response

from bot.web.access import App
from bot.web.widget.appearance import current_appearance

FOLDER = Path(__file__).parent
PARTS = ("dom.js", "markdown.js", "conversation.js", "messages.js", "prompts.js", "chat.js")
# "gzip;q=0" is a refusal.
ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(?![.\d]*[1-9]))", re.IGNORECASE)
router = APIRouter()


def _compact(name: str) -> str:
    """Without indentation and whole-line comments. No string in these files may span lines."""
    lines = map(str.strip, (FOLDER / name).read_text("utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith(("//", "/*")))


@lru_cache(1)
def _script(settings: str) -> tuple[bytes, bytes, str]:
    """Plain, gzipped, and its tag. The parts share one function's scope, so they add no name to the host page's."""
    constants = f"const STYLES = {json.dumps(_compact('chat.css'))}, SETTINGS = {settings}, WORDS = SETTINGS.wording;"
    script = "\n".join(['(() => {\n"use strict";', constants, *map(_compact, PARTS), "})();\n"]).encode()
    return script, gzip.compress(script, mtime=0), f'"{hashlib.sha256(script).hexdigest()[:20]}"'


@router.get("/widget.js", include_in_schema=False)
def widget_script(
    app: App, accept_encoding: Annotated[str, Header()] = "", if_none_match: Annotated[str, Header()] = ""
) -> Response:
    script, gzipped, tag = _script(json.dumps(current_appearance(app.preferences).for_script()))
    # The tag is weak because both encodings share it.
    headers = {"ETag": f"W/{tag}", "Cache-Control": "public, max-age=60", "Vary": "Accept-Encoding"}
    if tag in if_none_match:
        return Response(status_code=304, headers=headers)
    if ACCEPTS_GZIP.search(accept_encoding):
        return Response(gzipped, headers={**headers, "Content-Encoding": "gzip"}, media_type="text/javascript")
    return Response(script, headers=headers, media_type="text/javascript")
