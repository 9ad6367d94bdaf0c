"""Runs the parsing of fetched pages in a subprocess, which is killed if it hangs."""

from collections.abc import Callable
from contextlib import closing

from knowledge_base.child import Child, Work
from knowledge_base.errors import UnreadableDocument
from knowledge_base.leasing import Lease, Result

PATIENCE_SECONDS = 60


class Parser:
    def __init__(self, lease: Lease) -> None:
        self._lease, self._child = lease, Child(_calling, lease.stopping, PATIENCE_SECONDS)

    def run(self, function: Callable[..., Result], *arguments: object) -> Result:
        results: list[Result] = []
        try:
            with closing(self._child(function, *arguments)) as beats:
                for beat in beats:
                    self._lease.check()
                    results += beat or []
        except ChildProcessError:
            raise UnreadableDocument("Reading the page crashed.") from None
        return results[0]

    def close(self) -> None:
        self._child.close()


def _calling() -> Work:
    """The result travels in a list, since a bare None would be taken for a heartbeat."""
    return lambda function, *arguments: [[function(*arguments)]]
