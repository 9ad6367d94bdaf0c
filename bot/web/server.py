"""Listens, says where, and serves until it is stopped."""

import logging
import socket
from types import FrameType

import uvicorn
from fastapi import FastAPI

from bot.errors import BadSetting
from bot.services import Services


def listen(host: str, port: int) -> socket.socket:
    """Takes the port at once, so that a clash is reported before any model is loaded."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise BadSetting(
            f"Cannot listen on {host} port {port}: {error.strerror}. Try another --port or --host."
        ) from None


def run(app: FastAPI, listener: socket.socket, shop: bool = False) -> None:
    services: Services = app.state.services
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    # Without this, a reply's body waits for the headers to be acknowledged: 40 ms on a kept-alive connection.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with services.working():
        print(_welcome(services, _address(listener), shop), flush=True)
        Server(app).run([listener])


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        # No access log: an address can hold the setup token.
        super().__init__(uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=10))
        self._services: Services = app.state.services

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # Unlike uvicorn's, this does not raise the signal again, which would kill the workers mid-job.
        self.force_exit, self.should_exit = self.should_exit, True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Event streams never end by themselves, and would hold the shutdown up.
        self._services.stopping.set()
        self._services.events.wake_all()
        await super().shutdown(sockets)


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}"


def _welcome(services: Services, address: str, shop: bool) -> str:
    url = (services.settings.public_url or address).rstrip("/")
    lines = [f"Deskhand is listening on {address}", *([f"  Sample shop:   {url}/"] if shop else [])]
    if services.accounts.any_exist():
        lines.append(f"  Staff console: {url}/console")
    else:
        lines.append("  To sign in, create the admin with this link. It works once, within a day:")
        lines.append(f"  {url}/console/setup?token={services.accounts.new_setup_token()}")
    return "\n".join(lines)
