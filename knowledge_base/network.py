"""Connections that go only to a checked address, and end by a deadline."""

import ssl
import time
from collections.abc import Callable
from typing import Any

import httpcore

LONGEST_SILENCE = 20

Resolver = Callable[[str], list[str]]


class Network(httpcore.NetworkBackend):
    """Connects to the very address that was checked, so that a second look-up cannot swap in another."""

    def __init__(self, addresses_of: Resolver, deadline: float) -> None:
        self._addresses_of, self._deadline = addresses_of, deadline

    def connect_tcp(self, host: str, port: int, *_args: Any, **_options: Any) -> httpcore.NetworkStream:
        failure: Exception = httpcore.ConnectError("it has no address")
        for address in self._addresses_of(host):
            try:
                return _Stream(httpcore.SyncBackend().connect_tcp(address, port, self._patience()), self._patience)
            except (httpcore.ConnectError, httpcore.ConnectTimeout) as error:
                failure = error
        raise failure

    def _patience(self) -> float:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise httpcore.ReadTimeout
        return min(left, LONGEST_SILENCE)


class _Stream(httpcore.NetworkStream):
    """Shortens each wait to the time that is left, as a server may send one byte at a time for ever."""

    def __init__(self, stream: httpcore.NetworkStream, patience: Callable[[], float]) -> None:
        self._stream, self._patience = stream, patience

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, self._patience())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._patience())

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        return _Stream(self._stream.start_tls(ssl_context, server_hostname, self._patience()), self._patience)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
