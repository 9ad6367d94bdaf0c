"""The chat widget: its source files, joined into the one script that a site embeds."""

import gzip
import hashlib
import json
import re
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Header, Response

FOLDER = Path(__file__).parent
PARTS = ("dom.js", "markdown.js", "conversation.js", "messages.js", "chat.js")
# "gzip;q=0" is a refusal.
ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(?![.\d]*[1-9]))", re.IGNORECASE)
router = APIRouter()


def _joined() -> bytes:
    """The parts share one function's scope, so they add no name to the host page's."""
    styles = json.dumps((FOLDER / "chat.css").read_text("utf-8"))
    code = "\n".join((FOLDER / name).read_text("utf-8") for name in PARTS)
    return f'(() => {{\n"use strict";\nconst STYLES = {styles};\n\n{code}}})();\n'.encode()


SCRIPT = _joined()
GZIPPED = gzip.compress(SCRIPT, mtime=0)
TAG = f'"{hashlib.sha256(SCRIPT).hexdigest()[:20]}"'


@router.get("/widget.js", include_in_schema=False)
async def widget_script(
    accept_encoding: Annotated[str, Header()] = "", if_none_match: Annotated[str, Header()] = ""
) -> Response:
    # The tag is weak because both encodings share it.
    headers = {"ETag": f"W/{TAG}", "Cache-Control": "public, max-age=300", "Vary": "Accept-Encoding"}
    if TAG in if_none_match:
        return Response(status_code=304, headers=headers)
    if ACCEPTS_GZIP.search(accept_encoding):
        return Response(GZIPPED, headers={**headers, "Content-Encoding": "gzip"}, media_type="text/javascript")
    return Response(SCRIPT, headers=headers, media_type="text/javascript")
