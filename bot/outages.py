"""What to tell someone whose request met a database that is away, or a disk that is full."""

import errno
from typing import NamedTuple

# SQLite reports a quota or a limit on a file's size as a failed write.
SQLITE_FULL = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")
POSTGRESQL_FULL = "53100"


class Outage(NamedTuple):
    detail: str
    retry_seconds: int


AWAY = Outage("The database is busy or unavailable. Try again shortly.", 2)
FULL = Outage("The server's disk is full or cannot be written to. Free some space, then try again.", 30)


def outage_of(error: BaseException) -> Outage:
    cause = getattr(error, "orig", error)
    is_full = (
        getattr(cause, "sqlite_errorname", None) in SQLITE_FULL
        or getattr(cause, "sqlstate", None) == POSTGRESQL_FULL
        or getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    )
    return FULL if is_full else AWAY
