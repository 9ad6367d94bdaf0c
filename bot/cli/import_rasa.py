"""deskhand import-rasa."""

from pathlib import Path
from typing import Annotated

import typer


def import_rasa(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The folder with domain.yml and data/.")],
) -> None:
    """Import a Rasa 3.x project, and list by file and line what could not be carried over."""
    from bot.database import open_database
    from bot.flows.route import open_store
    from bot.intents.classifier import IntentClassifier
    from bot.models.cache import ensure_prepared
    from bot.models.runtime import Embedder
    from bot.models.specs import EMBEDDER
    from bot.rasa.importing import read_project
    from bot.settings import load_settings

    imported, settings = read_project(folder), load_settings()
    engine, domain = open_database(settings), imported.domain
    ensure_prepared(settings.models, settings.checkpoints, [EMBEDDER])
    embedder = Embedder(settings.models)
    IntentClassifier(engine, embedder, settings.models).add_examples(imported.examples)
    open_store(engine, embedder).save(imported.flows, domain)

    for note in imported.notes:
        print(f"{note.file}:{note.line}: {note.text}")
    counts = {
        "intents": len(imported.examples),
        "examples": sum(map(len, imported.examples.values())),
        "entities": len(domain.terms.keys() | domain.patterns.keys()),
        "responses": len(domain.responses),
        "slots": len(domain.slots),
        "forms": len(domain.forms),
        "flows": len(imported.flows),
    }
    print(f"Imported {', '.join(f'{name}: {count}' for name, count in counts.items())}. Notes: {len(imported.notes)}.")
