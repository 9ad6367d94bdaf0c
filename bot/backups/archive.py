"""The backup file: a gzip stream of a signature and MessagePack records. docs/backups.md describes it."""

import gzip
import os
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import msgpack

from bot import schema
from bot.errors import BotError

SIGNATURE = b"Deskhand backup\n"
GZIP = b"\x1f\x8b"
FORMAT = 1
CHUNK = 1 << 20
PARTIAL = ".deskhand-partial"
ABANDONED_SECONDS = 24 * 3600
DAMAGED = "The backup is damaged or cut off. Copy it again, as a binary file, or use another."


class BackupError(BotError):
    """A backup could not be made or restored."""


@dataclass(frozen=True)
class Header:
    revision: str
    made_at: float


@dataclass(frozen=True)
class Part:
    """One table."""

    name: str
    columns: list[str]
    last_id: int | None
    """The highest id ever given out, which may be a deleted row's."""
    rows: Iterable[Sequence[Any]]


def write(path: Path, revision: str, parts: Iterable[Part]) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    _remove_abandoned(path.parent)
    with tempfile.NamedTemporaryFile(
        dir=path.parent, prefix=".", suffix=PARTIAL, buffering=CHUNK, delete=False
    ) as file:
        try:
            with gzip.GzipFile("", "wb", 1, file) as stream:
                stream.write(SIGNATURE)
                _pack(_records(revision, parts), stream)
            file.flush()
            os.fsync(file.fileno())
            Path(file.name).replace(path)
        finally:
            Path(file.name).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    with suppress(OSError):  # Some network file systems cannot sync a folder.
        os.fsync(folder)
    os.close(folder)


def check(file: IO[bytes]) -> Header:
    """Reads it to the end, and refuses it unless it is whole and this release can restore it."""
    file.seek(0)
    if (start := file.read(len(SIGNATURE))) == SIGNATURE:
        raise BackupError(
            "The backup has been unpacked, which drops its checksum. Give the original, or gzip this one."
        )
    file.seek(0)
    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as stream:
            if not start.startswith(GZIP) or stream.read(len(SIGNATURE)) != SIGNATURE:
                raise BackupError("This is not a Deskhand backup. Give the file as `deskhand backup` wrote it.")
            while stream.read(CHUNK):  # The checksum is compared at the end.
                pass
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise BackupError(DAMAGED) from None
    if not isinstance(header := next(_unpacked(file), None), dict):
        raise BackupError(DAMAGED)
    if header["format"] > FORMAT or header["revision"] not in schema.revisions():
        raise BackupError("The backup was made by a later Deskhand. Upgrade this one, then restore it.")
    return Header(header["revision"], header["made_at"])


def parts(file: IO[bytes]) -> Iterator[Part]:
    """Each part's rows must be used up before the next is asked for."""
    records = _unpacked(file)
    next(records)
    while table := next(records, DAMAGED):
        if not isinstance(table, dict):
            raise BackupError(DAMAGED)
        yield Part(**table, rows=iter(records.__next__, None))
    if next(records, None) is not None:
        raise BackupError("The file holds more than one backup. Give one, as `deskhand backup` wrote it.")


def _records(revision: str, parts: Iterable[Part]) -> Iterator[object]:
    yield {"format": FORMAT, "revision": revision, "made_at": time.time()}
    for part in parts:
        yield {"name": part.name, "columns": part.columns, "last_id": part.last_id}
        yield from map(tuple, part.rows)
        yield None
    yield None


def _pack(records: Iterable[object], stream: gzip.GzipFile) -> None:
    packer = msgpack.Packer(autoreset=False, default=str)
    for record in records:
        packer.pack(record)
        with packer.getbuffer() as packed:
            if len(packed) < CHUNK:
                continue
            for at in range(0, len(packed), CHUNK):
                stream.write(packed[at : at + CHUNK])
        packer.reset()
    stream.write(packer.bytes())


def _unpacked(file: IO[bytes]) -> Iterator[Any]:
    file.seek(0)
    with gzip.GzipFile(fileobj=file, mode="rb") as stream:
        stream.read(len(SIGNATURE))
        try:
            yield from msgpack.Unpacker(stream, read_size=CHUNK, max_buffer_size=0)
        except (ValueError, msgpack.UnpackException):
            raise BackupError(DAMAGED) from None


def _remove_abandoned(folder: Path) -> None:
    """What a killed backup left."""
    for path in folder.glob(f".*{PARTIAL}"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
                path.unlink()
