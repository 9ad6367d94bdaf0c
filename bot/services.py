"""Puts the parts together."""

import threading
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from zoneinfo import ZoneInfo

from bot.accounts import Accounts
from bot.analytics.days import Analytics
from bot.answering.finder import Finder
from bot.answering.weights import Weights
from bot.channels.hub import Channels
from bot.database import open_database
from bot.desk.courier import Courier
from bot.desk.desk import Desk
from bot.faq import FaqRoute
from bot.flows import FlowRoute
from bot.freestyle import Freestyle
from bot.intents.classifier import IntentClassifier
from bot.jobs.background import ALL_DUTIES, Background, Duty
from bot.knowledge import Knowledge
from bot.learning.loop import Learning
from bot.learning.voice import Voice
from bot.models.cache import ensure_prepared
from bot.models.runtime import Models
from bot.notices import NoticeRoute
from bot.operations.watch import Watch
from bot.preferences import Preferences
from bot.privacy.erasing import Eraser
from bot.products import ProductRoute
from bot.redis_client import open_redis
from bot.routing import Router
from bot.settings import Settings
from bot.turn import Turns
from dialogues.attachments import Upload
from dialogues.conversations import Conversations
from dialogues.events import Events
from dialogues.history import LocalHistory, RedisHistory
from dialogues.states import Move
from knowledge_base.library import Library
from knowledge_base.search.hybrid import Search
from knowledge_base.sites import Sites


class Services:
    def __init__(self, settings: Settings, models: Models | None = None, duties: Collection[Duty] = ALL_DUTIES) -> None:
        self.settings, self.duties = settings, duties
        self.engine = engine = open_database(settings)
        self.redis = redis = open_redis(settings)
        if models is None:
            ensure_prepared(settings.models, settings.checkpoints)
            models = Models.load(settings.models)
        self.models = models
        self.stopping = threading.Event()

        self.accounts = Accounts(engine)
        self.preferences = Preferences(engine)
        self.library = Library(engine)
        self.search = Search(engine, models.embedder)
        self.conversations = Conversations(engine)
        self.events = Events(redis)
        self.desk = Desk(engine, self.preferences, self.events)
        self.inbox = self.desk.inbox
        self.courier = Courier(self.desk, self.conversations, settings)
        self.watch = Watch(engine, self.courier, self.accounts)
        self.analytics = Analytics(engine, lambda: ZoneInfo(self.desk.hours.time_zone))
        self.intents = IntentClassifier(engine, models.embedder, settings.models)
        freestyle = Freestyle(settings, models.reader) if settings.freestyle_url else None
        self.finder = Finder(self.search, models, Weights.load())
        self.products = ProductRoute(engine, models, settings)
        self.faq = FaqRoute(engine, models, settings)
        self.notices = NoticeRoute(engine, models, self.products.named_in)
        sources = self.products, self.faq, self.notices, self.finder, self.library
        self.knowledge = Knowledge(*sources, settings.boldness, freestyle, self.search.blocks)
        self.flows = FlowRoute(engine, models, settings, self.products, self.knowledge.answer)
        self.voice = Voice(self.preferences)
        self.router = Router(models.embedder, self.intents, self.flows, self.knowledge, self.voice)

        self.sites = Sites(
            engine,
            self.library,
            lambda version: self.background.ingestion.put(version),
            settings.allow_private_addresses,
            self.stopping,
        )
        self.channels = Channels(
            engine,
            redis,
            settings.public_url,
            self.conversations,
            self.events,
            lambda each: self.turns.handle_pending(each),
        )
        self._delivery = self.channels.delivery
        self.learning = Learning(engine, self.router, self.search, self.stopping)
        history = RedisHistory(redis) if redis else LocalHistory()
        self.turns: Turns = Turns(self.conversations, history, self.router, self._delivery.put, self.desk)
        self.eraser = Eraser(engine, history, self.events, self.learning.gatherer.forget_empty_groups)
        self.background: Background = Background(self)

    def customer_says(
        self, conversation_id: str, text: str, client_id: str | None, uploads: Sequence[Upload] = ()
    ) -> int:
        """Stores the message, sees it answered, and returns its number."""
        seq = self.conversations.receive(conversation_id, text, client_id, uploads)
        self.events.publish(conversation_id)
        self.turns.handle_pending(conversation_id)
        return seq

    def agent_says(
        self, conversation_id: str, text: str, author: str, client_id: str | None = None, may_take: bool = True
    ) -> int:
        seq = self.conversations.reply_as_agent(conversation_id, text, author, client_id, may_take)
        self._delivery.put(conversation_id)
        return seq

    def move(self, conversation_id: str, move: Move) -> None:
        self.conversations.move(conversation_id, move)
        self.events.publish(conversation_id)

    def working(self) -> AbstractContextManager[None]:
        """Runs this process's share of the background work for as long as the block lasts."""
        return self.background.running(self.duties)
