"""All that runs outside a request, and which kind of process runs it."""

import threading
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Literal

from bot.analytics.days import PERIODS
from bot.jobs.ingester import Ingester
from bot.jobs.queues import JobQueue
from bot.jobs.schedule import Periodic, Schedule
from bot.jobs.workers import Loop, running, sweeping
from bot.memory import keep_trimming
from bot.privacy.retention import erase_expired
from bot.reindexing import Reindexer
from dialogues.recovery import Recovery
from knowledge_base.ingestion import waiting

if TYPE_CHECKING:
    from bot.services import Services

Duty = Literal["chat", "heavy"]
"""Every server has the first, so that no customer waits for a worker. `deskhand worker` has the second."""
ALL_DUTIES: tuple[Duty, ...] = ("chat", "heavy")


class Background:
    def __init__(self, services: "Services") -> None:
        self._services, engine, redis, stopping = services, services.engine, services.redis, services.stopping
        feeds, gatherer = services.products.feeds, services.learning.gatherer
        self._ingester = Ingester(engine, services.settings.models, stopping)
        self.schedule = Schedule(
            engine,
            [
                Periodic("analytics", 300, partial(services.analytics.days, max(PERIODS))),
                Periodic("learning", 0, gatherer.run, gatherer.due),
                Periodic("retention", 24 * 3600, partial(erase_expired, services.eraser, engine, stopping)),
                Periodic("erasures", 30, services.eraser.finish_due),
            ],
        )

        self.ingestion = JobQueue("ingestion", redis, self._parse, partial(waiting, engine, parsed=False))
        self._indexing = JobQueue("indexing", redis, self._index, partial(waiting, engine, parsed=True))
        self.crawling = JobQueue("sites", redis, services.sites.refresh, services.sites.due)
        self.feeds = JobQueue("feeds", redis, self._refresh_feed, feeds.due)
        self._scheduled = JobQueue("schedule", redis, partial(self.schedule.run, stopping=stopping), self.schedule.due)
        self._heavy = [self.ingestion, self._indexing, self.crawling, self.feeds, self._scheduled]

        recovery = Recovery(engine)
        recover = partial(services.turns.handle_pending, on_attempt=recovery.count_attempt)
        self._chat = [
            JobQueue("turns", redis, recover, recovery.overdue),
            JobQueue("errands", redis, services.courier.run, services.desk.errands.due),
            JobQueue("alerts", redis, services.watch.run, services.watch.due),
        ]

    def catch_up(self) -> None:
        """Applies other processes' changes to the indexes here, so that no customer has to wait for that."""
        self._services.search.indexes.refreshed()
        self._services.products.refresh()

    @contextmanager
    def running(self, duties: Collection[Duty]) -> Iterator[None]:
        self.catch_up()
        loops = [sweeping([], self.catch_up), keep_trimming]
        loops += self._chat_loops() if "chat" in duties else []
        loops += self._heavy_loops() if "heavy" in duties else []
        # It ends last, or another process would repeat a send that is still under way at a shutdown.
        renewing = running([sweeping([], self._services.channels.outbox.renew)], threading.Event())
        with renewing, closing(self._ingester), running(loops, self._services.stopping):
            yield

    def _chat_loops(self) -> list[Loop]:
        services = self._services
        return [
            *(queue.work for queue in self._chat),
            sweeping(self._chat, services.desk.return_unanswered),
            services.events.relay,
            *services.channels.loops(),
        ]

    def _heavy_loops(self) -> list[Loop]:
        # A thread for each periodic job, so that a long one delays no other.
        more = [self._scheduled.work] * (len(self.schedule.tasks) - 1)
        reindexer = Reindexer(self._services.engine, self._services.settings.models)
        sweep = sweeping(self._heavy, self._ingester.close_if_idle)
        return [*(queue.work for queue in self._heavy), *more, reindexer.work, sweep]

    def _parse(self, version_id: str) -> None:
        self._ingester.parse(int(version_id))
        self._indexing.put(version_id)

    def _index(self, version_id: str) -> None:
        self._ingester.index(int(version_id))

    def _refresh_feed(self, feed_id: str) -> None:
        self._services.products.feeds.refresh(feed_id, self._services.stopping)
        self._services.products.refresh()
