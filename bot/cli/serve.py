"""deskhand serve, deskhand worker and deskhand demo."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from bot.settings import Settings

Host = Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines connect.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")]
Worker = Annotated[
    bool, typer.Option(help="Read documents, sites and feeds in this process, or leave that to `deskhand worker`.")
]


def serve(host: Host = "127.0.0.1", port: Port = 8000, worker: Worker = True) -> None:
    """Run the whole product: API, widget, console and background work."""
    from bot.operations.scraping import serving_metrics
    from bot.services import Services
    from bot.web.app import create_app
    from bot.web.server import listen, run

    settings = _settings()
    # The port is tried now, and opened only when ready: until then a proxy is refused, and asks another replica.
    listen(host, port).close()
    services = Services(settings, duties=["chat", "heavy"] if worker else ["chat"])
    services.background.catch_up()
    services.flows.warm_in_background()
    app = create_app(services)
    with listen(host, port) as listener, serving_metrics(services):
        run(app, listener)


def worker() -> None:
    """Run the heavy background work, for servers that were started with --no-worker."""
    import signal

    from bot.operations.scraping import serving_metrics
    from bot.services import Services

    services = Services(_settings(), duties=["heavy"])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with services.working(), serving_metrics(services), suppress(KeyboardInterrupt):
        print("Deskhand is working", flush=True)
        services.stopping.wait()


def demo(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Run the sample shop. Its data is kept apart from a real shop's."""
    from bot.demo import storefront
    from bot.demo.action_server import action_server
    from bot.demo.samples import load_samples
    from bot.operations.scraping import serving_metrics
    from bot.services import Services
    from bot.web.app import create_app
    from bot.web.server import listen, run

    apart = {"data": _settings().data / "demo", "database_url": None, "redis_url": None, "public_url": None}
    with listen(host, port) as listener, action_server() as actions:
        services = Services(_settings(**apart, action_url=actions.url, action_token=None))
        load_samples(services)
        services.flows.warm_in_background()
        app = create_app(services)
        app.include_router(storefront.router)
        actions.wait()
        with serving_metrics(services):
            run(app, listener, shop=True)


def _settings(**overrides: object) -> "Settings":
    """Also sets the log up, as they say."""
    from bot import logs
    from bot.settings import load_settings

    settings = load_settings(**overrides)
    logs.configure(settings.log_level)
    return settings
