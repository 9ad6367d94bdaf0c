"""The log: a JSON object a line, or plain lines on a terminal. It holds no message text and no secret.

An exception's message can quote anything, and so can a library, so neither is ever written.
"""

import json
import logging
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

PACKAGES = ("bot", "dialogues", "knowledge_base")
# Where the system, PostgreSQL, SQLite and SMTP say what went wrong, without quoting anything.
CODES = ("errno", "sqlstate", "sqlite_errorname", "smtp_code")
log = logging.getLogger(__name__)

_ids: ContextVar[tuple[tuple[str, str], ...]] = ContextVar("ids", default=())


def configure(level: str = "info") -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Lines(as_json=not sys.stderr.isatty()))
    logging.basicConfig(level=logging.ERROR if level == "error" else logging.WARNING, handlers=[handler], force=True)
    for package in PACKAGES:
        logging.getLogger(package).setLevel(level.upper())
    logging.captureWarnings(True)
    threading.excepthook = lambda crash: log.error("A thread crashed", exc_info=crash.exc_value)
    sys.unraisablehook = lambda crash: log.error("An error was ignored", exc_info=crash.exc_value)
    sys.excepthook = lambda _type, error, _traceback: log.error("Deskhand crashed", exc_info=error)


@contextmanager
def about(**ids: str) -> Iterator[None]:
    """Adds these to every line that the block logs."""
    token = _ids.set((*_ids.get(), *ids.items()))
    try:
        yield
    finally:
        _ids.reset(token)


class Lines(logging.Formatter):
    """A record's `fields`, given in `extra`, become keys of its line."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        at, level = datetime.fromtimestamp(record.created, UTC), record.levelname.lower()
        fields: dict[str, Any] = {**dict(_ids.get()), **getattr(record, "fields", {})}
        chain = list(_with_causes(record.exc_info[1] if record.exc_info else None))
        if chain:
            fields["error"] = _named(chain[0])
        trace = [line for error in reversed(chain) for line in (*_frames(error), type(error).__name__)]
        if self._as_json:
            head = {"time": at.isoformat(timespec="milliseconds"), "level": level, "logger": record.name}
            return json.dumps(head | {"message": _message(record)} | fields | ({"trace": trace} if trace else {}))
        pairs = " ".join(f"{name}={value}" for name, value in fields.items())
        return "\n    ".join([f"{at.astimezone():%H:%M:%S} {level:7} {_message(record)}  {pairs}".rstrip(), *trace])


def _message(record: logging.LogRecord) -> str:
    if record.name == "uvicorn.error":  # Its templates are fixed text.
        return str(record.msg).partition("\n")[0]
    if record.name.partition(".")[0] not in PACKAGES:
        return f"A library reported a problem, at {_place(record.pathname, record.lineno, record.funcName)}"
    values = tuple(_named(each) if isinstance(each, BaseException) else each for each in record.args or ())
    return str(record.msg) % values if values else str(record.msg)


def _named(error: BaseException) -> str:
    def name(each: BaseException) -> str:
        codes = (str(code) for attribute in CODES if (code := getattr(each, attribute, None)))
        return " ".join([type(each).__name__, *codes])

    return " from ".join(dict.fromkeys(map(name, _with_causes(error))))


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    seen: list[BaseException] = []
    while error is not None and error not in seen:
        seen.append(error)
        yield error
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__


def _frames(error: BaseException) -> list[str]:
    frames = traceback.walk_tb(error.__traceback__)
    return [_place(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in frames]


def _place(path: str, line: int, function: str) -> str:
    return f"{'/'.join(Path(path).parts[-3:])}:{line} in {function}"
