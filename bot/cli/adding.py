"""Ingests files, folders and sites in the foreground, with a progress bar."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path
from typing import Unpack

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from sqlalchemy import Engine

from bot.jobs.ingester import Ingester
from bot.settings import Settings
from knowledge_base.documents.formats import READERS
from knowledge_base.errors import KnowledgeError
from knowledge_base.library import UNFINISHED, Document, Labels, Library, check_file
from knowledge_base.sites import Site, Sites, SiteSettings

# How long to wait before looking again at work that a running server took first.
PAUSE_SECONDS = 0.2
CRAWLING = ("queued", "crawling")


def add_files(engine: Engine, models: Path, paths: Sequence[str], **labels: Unpack[Labels]) -> bool:
    """A file that fails is reported and the rest go on. Returns whether all became ready."""
    console, library = _console(), Library(engine)
    files, problems = _named_files(paths, console)
    for problem in problems:
        console.print(f"failed   {problem}", style="red")
    ready, unchanged, stored = 0, 0, []
    with closing(Ingester(engine, models, threading.Event())) as ingester, _progress(console) as progress:
        # Reading is quick and lets a document answer, so all are read before any is indexed.
        for name, path in progress.track(files.items(), description="Reading"):
            try:
                check_file(name, path.stat().st_size)
                document = library.add(name, path.read_bytes(), **labels)
            except (KnowledgeError, OSError) as error:
                console.print(f"failed   {name if name.isprintable() else ascii(name)}: {error}", style="red")
                continue
            if document.status == "ready":
                unchanged += 1
            else:
                ingester.parse(document.version)
                stored.append(document)
        bar = progress.add_task("Indexing", total=len(stored))
        for count, document in enumerate(stored):

            def show(share: float, count: int = count) -> None:
                progress.update(bar, completed=count + share)

            try:
                warning = _finished(library, ingester, document, show).warning
            except KnowledgeError as error:
                console.print(f"failed   {document.name}: {error}", style="red")
            else:
                console.print(f"ready    {document.name}" + (f": {warning}" if warning else ""))
                ready += 1
            show(1)
    total = len(files) + len(problems)
    console.print(f"{ready} of {total} added" + (f", and {unchanged} there already." if unchanged else "."))
    return ready + unchanged == total


def add_site(engine: Engine, settings: Settings, url: str, **chosen: Unpack[SiteSettings]) -> bool:
    """Returns whether the site could be read. Single pages that could not are reported, and tried again later."""
    console, stopping = _console(), threading.Event()
    sites = Sites(engine, Library(engine), lambda _version: None, settings.allow_private_addresses, stopping)
    try:
        site = sites.add(url, **chosen)
        with closing(Ingester(engine, settings.models, stopping)) as ingester, _progress(console) as progress:
            _crawl(sites, site.id, ingester, progress, stopping)
            for version in progress.track(sites.unfinished_versions(site.id), description="Indexing"):
                ingester.index(version)
            while versions := sites.unfinished_versions(site.id):
                for version in versions:
                    ingester.parse(version)
                    ingester.index(version)
                time.sleep(PAUSE_SECONDS)
        return _report(console, sites, sites.get(site.id))
    except KnowledgeError as error:
        console.print(f"failed   {url}: {error}", style="red")
        return False


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def _progress(console: Console) -> Progress:
    return Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console, transient=True)


def _finished(library: Library, ingester: Ingester, document: Document, show: Callable[[float], None]) -> Document:
    while True:
        ingester.index(document.version, show)
        document = library.get(document.id)
        if document.status == "failed":
            raise KnowledgeError(document.error)
        if document.status not in UNFINISHED:
            return document
        time.sleep(PAUSE_SECONDS)
        ingester.parse(document.version)


def _crawl(sites: Sites, site_id: str, ingester: Ingester, progress: Progress, stopping: threading.Event) -> None:
    """Crawls in a thread, while this one reads the pages that have come."""

    def crawl() -> None:
        while sites.get(site_id).status in CRAWLING and not stopping.is_set():
            sites.refresh(site_id)
            time.sleep(PAUSE_SECONDS)

    bar, parsed = progress.add_task("Fetching", total=None), set[int]()
    with ThreadPoolExecutor(1) as thread:
        crawling, is_over = thread.submit(crawl), False
        try:
            while not is_over:
                is_over, site = crawling.done(), sites.get(site_id)
                if site.status != "queued":
                    progress.update(bar, total=site.addresses, completed=site.addresses - site.waiting)
                for version in sorted(set(sites.unfinished_versions(site_id)) - parsed):
                    ingester.parse(version)
                    parsed.add(version)
                wait([crawling], 1)
        except BaseException:
            stopping.set()
            raise
    crawling.result()


def _report(console: Console, sites: Sites, site: Site) -> bool:
    if site.error:
        raise KnowledgeError(site.error)
    for page in sites.pages_of(site.id, site.problems):
        console.print(f"failed   {page.url}: {page.note or (page.document and page.document.error)}", style="red")
    if site.warning:
        console.print(f"warning  {site.warning}", style="yellow")
    console.print(f"ready    {site.url}: {site.pages:,} {'page' if site.pages == 1 else 'pages'}")
    return True


def _named_files(paths: Sequence[str], console: Console) -> tuple[dict[str, Path], list[str]]:
    files: dict[str, Path] = {}
    problems = []
    for given in paths:
        path = Path(given).expanduser()
        if not path.exists():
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
