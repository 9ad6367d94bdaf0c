"""What Prometheus reads: this process's own metrics, and the state of the whole shop."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from prometheus_client import REGISTRY, Metric, start_http_server
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import CollectorRegistry
from sqlalchemy.exc import SQLAlchemyError

from bot.errors import BadSetting
from bot.operations.alerts import Alerts
from bot.operations.backlog import backlog

if TYPE_CHECKING:
    from bot.services import Services


class _Shop:
    def __init__(self, app: "Services") -> None:
        self._app = app

    def collect(self) -> Iterator[Metric]:
        yield from REGISTRY.collect()
        try:
            stored = list(self._stored())
        except SQLAlchemyError:
            stored = []
        yield GaugeMetricFamily("deskhand_database_up", "Whether the database answered.", bool(stored))
        yield from stored

    def _stored(self) -> Iterator[Metric]:
        app = self._app
        rows = GaugeMetricFamily("deskhand_backlog", "Work that is not finished.", labels=["work"])
        oldest = GaugeMetricFamily("deskhand_backlog_seconds", "How long the oldest has waited.", labels=["work"])
        for work, waiting in backlog(app.engine).items():
            rows.add_metric([work], waiting.rows)
            oldest.add_metric([work], waiting.seconds)
        yield from (rows, oldest)
        yield GaugeMetricFamily("deskhand_people_waiting", "Customers who need a person.", app.inbox.needing_a_person())
        failing = Alerts(app.engine).current(app.channels.links)
        yield GaugeMetricFamily("deskhand_alerts", "Sites, feeds and channels that are failing.", len(failing))


def registry_of(app: "Services") -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_Shop(app))
    return registry


@contextmanager
def serving_metrics(app: "Services") -> Iterator[None]:
    """On a port of their own, if one is set. It asks for no token."""
    host, port = app.settings.metrics_host, app.settings.metrics_port
    if port is None:
        yield
        return
    try:
        server, _ = start_http_server(port, host, registry_of(app))
    except OSError as error:
        advice = "Give each process its own DESKHAND_METRICS_PORT, and check DESKHAND_METRICS_HOST."
        raise BadSetting(f"Cannot serve metrics on {host} port {port}: {error.strerror}. {advice}") from None
    with server:
        try:
            yield
        finally:
            server.shutdown()
