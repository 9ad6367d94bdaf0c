"""deskhand add."""

from typing import Annotated

import typer


def add(
    paths: Annotated[list[str], typer.Argument(help="PDF, Markdown or text files, or folders of them.")],
) -> None:
    """Add documents, whether or not a server is running. A file replaces the document of the same name."""
    from bot.cli.adding import add_files
    from bot.database import open_database
    from bot.models.cache import ensure_prepared
    from bot.models.specs import EMBEDDER
    from bot.settings import load_settings

    settings = load_settings()
    engine = open_database(settings)
    ensure_prepared(settings.models, settings.checkpoints, [EMBEDDER])
    if not add_files(engine, settings.models, paths):
        raise typer.Exit(1)
