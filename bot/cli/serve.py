"""deskhand serve, and deskhand demo."""

from typing import Annotated

import typer

Host = Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines connect.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")]


def serve(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Run the whole product: API, widget, console and background work."""
    from bot.services import Services
    from bot.settings import load_settings
    from bot.web.app import create_app
    from bot.web.server import listen, run

    settings = load_settings()
    with listen(host, port) as listener:
        run(create_app(Services(settings)), listener)


def demo(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Run the sample shop. Its data is kept apart from a real shop's."""
    from bot.cli.adding import add_files
    from bot.demo import DOCUMENTS, storefront
    from bot.services import Services
    from bot.settings import load_settings
    from bot.web.app import create_app
    from bot.web.server import listen, run

    settings = load_settings(data=load_settings().data / "demo", database_url=None, redis_url=None, public_url=None)
    with listen(host, port) as listener:
        services = Services(settings)
        loaded = settings.data / "samples-loaded"
        if not loaded.exists() and add_files(services.engine, settings.models, [str(DOCUMENTS)]):
            loaded.touch()
        app = create_app(services)
        app.include_router(storefront.router)
        run(app, listener, shop=True)
