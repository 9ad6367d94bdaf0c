"""Customers for load tests. They share two cores with the server, so they speak HTTP over bare sockets."""

import asyncio
import itertools
import json
import random
import resource
import uuid
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.server import Server
from bot.evaluation import load_questions

SMALL_TALK = ["hello", "hi there", "good morning", "thanks", "thank you", "are you a bot?", "goodbye", "bye for now"]
_LONGER = ["thank you very much", "have a nice day", "am I talking to a robot", "are you a real person or a bot"]


def unrepeated_small_talk() -> Iterator[str]:
    """Random capitals change no meaning, and keep each message out of the server's cache of vectors."""
    chance, said = random.Random(1), set()
    for phrase in itertools.cycle(_LONGER):
        if (text := "".join(chance.choice([letter, letter.upper()]) for letter in phrase)) not in said:
            said.add(text)
            yield text


def opening_questions(folder: Path) -> list[str]:
    """A helpdesk set's questions that need no history, each once."""
    cases = load_questions(folder / "cases.jsonl")
    return list({each.question.casefold(): each.question for each in cases if not each.history}.values())


def allow_many_files() -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


class Failed(Exception):
    """The server answered with an error."""


@dataclass(frozen=True)
class Chat:
    id: str
    token: str


@dataclass(frozen=True)
class Line:
    """One connection, kept alive."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    admin_token: str

    async def call(self, path: str, token: str, body: Mapping[str, Any] | None = None) -> Any:
        head = await self._send(path, token, body)
        length = head.partition("content-length:")[2].split()
        content = await self.reader.readexactly(int(length[0]) if length else 0)
        return json.loads(content or "null")

    async def start(self) -> Chat:
        """With the admin token, as all these customers have one address."""
        return Chat(**await self.call("/conversations", self.admin_token, {}))

    async def say(self, chat: Chat, text: str) -> dict[str, Any] | None:
        """Sends what the widget sends, and returns the reply."""
        body = {"text": text, "client_id": uuid.uuid4().hex, "page": "https://shop.example/help", "page_title": "Help"}
        result = await self.call(f"/conversations/{chat.id}/messages", chat.token, body)
        return next(iter(result["replies"]), None)

    async def follow(self, chat: Chat) -> None:
        """Turns the connection into the conversation's event stream, and waits for its first event."""
        await self._send(f"/conversations/{chat.id}/events", chat.token, None)
        await self.reader.readuntil(b"data:")

    async def _send(self, path: str, token: str, body: Mapping[str, Any] | None) -> str:
        content = "" if body is None else json.dumps(body)
        self.writer.write(
            f"{'GET' if body is None else 'POST'} /api/v1{path} HTTP/1.1\r\nHost: localhost\r\n"
            f"Origin: https://shop.example\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(content)}\r\n\r\n{content}".encode()
        )
        head = (await self.reader.readuntil(b"\r\n\r\n")).decode().lower()
        if (status := int(head.split()[1])) >= 300:
            raise Failed(f"{status} from {path.rpartition('/')[2]}")
        return head


@asynccontextmanager
async def connected(server: Server) -> AsyncIterator[Line]:
    url, token = server.client.base_url, server.client.headers["Authorization"].split()[1]
    reader, writer = await asyncio.open_connection(url.host, url.port)
    with closing(writer):
        yield Line(reader, writer, token)
