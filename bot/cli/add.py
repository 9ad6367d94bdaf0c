"""deskhand add."""

from typing import Annotated, Literal

import typer

Patterns = list[str] | None


def add(
    paths: Annotated[list[str], typer.Argument(help="Files, folders of them, or the address of a site or sitemap.")],
    audience: Annotated[
        Literal["public", "draft", "staff"] | None,
        typer.Option(help="Only public sources answer customers. New ones are public; others stay as they are."),
    ] = None,
    product: Annotated[str | None, typer.Option(help="The name of the product that they are about.")] = None,
    url: Annotated[str | None, typer.Option(help="For one file: where customers can read it.")] = None,
    include: Annotated[Patterns, typer.Option(help="For a site: keep only addresses like this. Repeatable.")] = None,
    exclude: Annotated[Patterns, typer.Option(help="For a site: leave out addresses like this. Repeatable.")] = None,
) -> None:
    """Add documents and sites, whether or not a server is running. A file replaces the document of the same name."""
    from pathlib import Path

    from bot.cli.adding import add_files, add_site
    from bot.database import open_database
    from bot.models.cache import ensure_prepared
    from bot.models.specs import EMBEDDER
    from bot.settings import load_settings
    from knowledge_base.labels import cited_address, product_name
    from knowledge_base.library import Labels
    from knowledge_base.sites import SiteSettings
    from knowledge_base.sites.scope import checked_patterns

    addresses = [path for path in paths if path.lower().startswith(("http://", "https://"))]
    files = [path for path in paths if path not in addresses]
    if url and (addresses or len(files) > 1 or Path(files[0]).expanduser().is_dir()):
        raise typer.BadParameter("--url is the address of one file. Add that file alone.")
    if (include or exclude) and not addresses:
        raise typer.BadParameter("--include and --exclude are for sites. Give an address that starts with https://.")
    labels, site_settings = Labels(), SiteSettings()
    if audience:
        labels["audience"] = site_settings["audience"] = audience
    if product is not None:
        labels["product"] = site_settings["product"] = product_name(product)
    if url:
        labels["url"] = cited_address(url)
    if include:
        site_settings["include"] = checked_patterns(include)
    if exclude:
        site_settings["exclude"] = checked_patterns(exclude)

    settings = load_settings()
    engine = open_database(settings)
    ensure_prepared(settings.models, settings.checkpoints, [EMBEDDER])
    added = [add_files(engine, settings.models, files, **labels)] if files else []
    added += [add_site(engine, settings, address, **site_settings) for address in addresses]
    if not all(added):
        raise typer.Exit(1)
