"""Loads the sample shop's data."""

from bot.cli.adding import add_files
from bot.demo import DOCUMENTS
from bot.services import Services

FLOWS = DOCUMENTS.parent / "flows"


def load_samples(services: Services) -> None:
    """Each kind is loaded once, so that what a visitor edits or deletes stays so."""
    for kind, load in {"documents": load_documents, "flows": load_flows}.items():
        loaded = services.settings.data / f"{kind}-loaded"
        if not loaded.exists() and load(services):
            loaded.touch()


def load_documents(services: Services) -> bool:
    return add_files(services.engine, services.settings.models, [str(DOCUMENTS)])


def load_flows(services: Services) -> bool:
    services.flows.store.save({path.stem: path.read_text("utf-8") for path in FLOWS.glob("*.yaml")})
    return True
