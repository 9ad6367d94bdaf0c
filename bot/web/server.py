"""Listens, says where, and serves until it is stopped."""

import asyncio
import gc
import ipaddress
import os
import resource
import socket
import time
from contextlib import suppress
from types import FrameType

import uvicorn
from fastapi import FastAPI

from bot.errors import BadSetting
from bot.services import Services
from bot.web.admission import Admission
from bot.web.streams import MOST_STREAMS

# At a shutdown: for a balancer to see that this replica is not ready, then for turns, then for other requests.
NOTICE_SECONDS, TURNS_SECONDS, REQUESTS_SECONDS = 2, 20, 5
# Longer than proxies keep an idle connection, or they would send requests down one that is closing.
KEEP_ALIVE_SECONDS = 125


def listen(host: str, port: int) -> socket.socket:
    """Takes the port at once, so that a clash is reported before any model is loaded."""
    _allow_more_files()
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise BadSetting(
            f"Cannot listen on {host} port {port}: {error.strerror}. Try another --port or --host."
        ) from None


def run(app: FastAPI, listener: socket.socket, shop: bool = False) -> None:
    services: Services = app.state.services
    # Without this, a reply's body waits for the headers to be acknowledged: 40 ms on a kept-alive connection.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = Server(app)
    with services.working():
        gc.freeze()  # What is loaded by now stays, and looking through it would pause every request.
        print(_welcome(services, _address(listener), shop), flush=True)
        server.run([listener])


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        # No access log: an address can hold the setup token.
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=REQUESTS_SECONDS,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            forwarded_allow_ips=_trusted_proxies(),
        )
        super().__init__(config)
        self._services: Services = app.state.services
        self._admission: Admission = app.state.admission
        self._notice_seconds = 0

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # Unlike uvicorn's, this does not raise the signal again, which would kill the workers mid-job.
        self.force_exit, self.should_exit = self.should_exit, True
        # Without Redis there is no other replica to turn to.
        self._notice_seconds = NOTICE_SECONDS if self._services.settings.redis_url else 0

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """The port stays open until the turns are done, so that callers are told when to come back."""
        self._admission.is_leaving = True
        await asyncio.sleep(self._notice_seconds)
        self._admission.is_closed = True
        # Event streams never end by themselves, and would hold the shutdown up.
        self._services.stopping.set()
        self._services.events.wake_all()
        deadline = time.monotonic() + TURNS_SECONDS
        while self._admission.turns and not self.force_exit and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        await super().shutdown(sockets)


def _allow_more_files() -> None:
    """Each widget's stream is an open file, and the usual limit is 1,024."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * MOST_STREAMS if most == resource.RLIM_INFINITY else min(2 * MOST_STREAMS, most)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, wanted), most))


def _trusted_proxies() -> list[str]:
    """Trusting every address would make the customer's own X-Forwarded-For the one that counts."""
    named = [each.strip() for each in (os.environ.get("FORWARDED_ALLOW_IPS") or "127.0.0.1,::1").split(",")]
    with suppress(ValueError):
        networks = [ipaddress.ip_network(each, strict=False) for each in named if each]
        if all(network.prefixlen for network in networks):
            return list(map(str, networks))
    raise BadSetting(
        "FORWARDED_ALLOW_IPS must list your proxies' addresses or networks, as in 10.0.0.5,172.16.0.0/12. "
        "If every address were trusted, a customer could choose their own."
    )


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
