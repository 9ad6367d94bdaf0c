"""Ingests files and folders in the foreground, with a progress bar."""

import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from rich.console import Console
from rich.progress import Progress
from sqlalchemy import Engine

from bot.jobs.digester import SubprocessDigester
from knowledge_base.digest import Batch
from knowledge_base.documents.formats import READERS
from knowledge_base.errors import KnowledgeError
from knowledge_base.ingestion import Digester, ingest
from knowledge_base.library import Library, check_file


def add_files(engine: Engine, models: Path, paths: Sequence[str]) -> bool:
    """A file that fails is reported and the rest go on. Returns whether all became ready."""
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    files, problems = _named_files(paths, console)
    for problem in problems:
        console.print(f"failed   {problem}", style="red")
    ready = 0
    with (
        closing(SubprocessDigester(models, threading.Event())) as digester,
        Progress(console=console, transient=True) as progress,
    ):
        bar = progress.add_task("Adding documents", total=len(files))
        for count, (name, path) in enumerate(files.items()):

            def watched(name: str, content: bytes, count: int = count) -> Generator[Batch | None, None, None]:
                with closing(digester(name, content)) as batches:
                    for batch in batches:
                        progress.update(bar, completed=count + batch.done if batch else None)
                        yield batch

            try:
                _add_file(engine, name, path, watched)
            except (KnowledgeError, OSError) as error:
                console.print(f"failed   {name if name.isprintable() else ascii(name)}: {error}", style="red")
            else:
                console.print(f"ready    {name}")
                ready += 1
    console.print(f"{ready} of {len(files) + len(problems)} added.")
    return ready == len(files) + len(problems)


def _add_file(engine: Engine, name: str, path: Path, digester: Digester) -> None:
    check_file(name, path.stat().st_size)
    library = Library(engine)
    document = library.add(name, path.read_bytes())
    while True:
        ingest(engine, document.version, digester)
        document = library.get(document.id)
        if document.status == "failed":
            raise KnowledgeError(document.error)
        if document.status == "ready":
            return
        time.sleep(0.2)  # A running server took it first.


def _named_files(paths: Sequence[str], console: Console) -> tuple[dict[str, Path], list[str]]:
    files: dict[str, Path] = {}
    problems = []
    for given in paths:
        path = Path(given).expanduser()
        if given.startswith(("http://", "https://")):
            problems.append(f"{given}: Web addresses are not supported. Save the page as PDF and add that.")
        elif not path.exists():
            problems.append(f"{given}: There is no such file or folder.")
        elif not (found := list(_in_folder(path, console)) if path.is_dir() else [(path.name, path)]):
            problems.append(f"{given}: The folder holds no supported file.")
        else:
            for name, file in found:
                if not files.setdefault(name, file).samefile(file):
                    problems.append(f"{file}: It would replace {files[name]}, which has the same name. Rename one.")
    return files, problems


def _in_folder(folder: Path, console: Console) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.rglob("*")):
        inner = path.relative_to(folder)
        if not path.is_file() or any(part.startswith(".") for part in inner.parts):
            continue
        if path.suffix.lower() in READERS:
            yield inner.as_posix(), path
        else:
            console.print(f"skipped  {inner}: This type of file is not supported.", style="yellow")
