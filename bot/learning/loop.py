"""Puts the learning loop's parts together."""

import threading

from sqlalchemy import Engine

from bot.learning.archive import Archive
from bot.learning.cases import Cases
from bot.learning.gathering import Gatherer
from bot.learning.groups import Groups
from bot.learning.masking import Masker
from bot.learning.teaching import Teacher
from bot.routing import Router
from dialogues.conversations import Conversations
from knowledge_base.search.hybrid import Search


class Learning:
    def __init__(self, engine: Engine, router: Router, search: Search, stopping: threading.Event) -> None:
        faq, products = router.knowledge.faq.store, router.knowledge.products

        def is_shops_word(word: str) -> bool:
            return bool(search.indexes.keywords.passages_with(word) or products.named_in(word))

        masker = Masker(router.embedder, is_shops_word)
        archive = Archive(Conversations(engine), router.intents, router.embedder, masker)
        self.gatherer = Gatherer(engine, archive, stopping)
        self.groups, self.cases = Groups(engine), Cases(engine, router)
        self.teacher = Teacher(archive, self.groups, self.cases, faq, router.intents)
