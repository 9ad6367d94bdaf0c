"""The errors that any route may answer with, for the OpenAPI description."""

from typing import Any

_PROBLEM = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
_AS_JSON = {"content": {"application/json": {"schema": _PROBLEM}}}
ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "Refused. `detail` says what was wrong and what to do.", **_AS_JSON},
    503: {"description": "Overloaded, shutting down, or without its database. Honour `Retry-After`.", **_AS_JSON},
}
