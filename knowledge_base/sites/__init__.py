from collections.abc import Callable

from sqlalchemy import Engine

from knowledge_base.library import Library


class Sites:
    def __init__(self, engine: Engine, library: Library, queue: Callable[[int], None], allow_private: bool) -> None:
        pass

    def due(self) -> list[str]:
        return []

    def refresh(self, site_id: str) -> None:
        pass
