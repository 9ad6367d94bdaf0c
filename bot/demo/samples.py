"""Loads the sample shop's data."""

from bot.cli.adding import add_files
from bot.demo import DOCUMENTS
from bot.services import Services

FLOWS, FAQ, CATALOGUE = (DOCUMENTS.parent / name for name in ("flows", "faq.csv", "products.csv"))


def load_samples(services: Services) -> None:
    """Each kind is loaded once, so that what a visitor edits or deletes stays so."""
    loaders = {"documents": load_documents, "faq": load_faq, "catalogue": load_catalogue, "flows": load_flows}
    for kind, load in loaders.items():
        loaded = services.settings.data / f"{kind}-loaded"
        if not loaded.exists() and load(services):
            loaded.touch()


def load_documents(services: Services) -> bool:
    return add_files(services.engine, services.settings.models, [str(DOCUMENTS)])


def load_faq(services: Services) -> bool:
    services.faq.import_file(FAQ.name, FAQ.read_bytes())
    return True


def load_catalogue(services: Services) -> bool:
    services.products.import_file(CATALOGUE.name, CATALOGUE.read_bytes())
    return True


def load_flows(services: Services) -> bool:
    services.flows.store.save({path.stem: path.read_text("utf-8") for path in FLOWS.glob("*.yaml")})
    return True
