"""Asks an OpenAI-compatible endpoint for a rewording."""

import asyncio
import json
import logging
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from bot.freestyle.checks import objection
from bot.reader.reader import Reader
from bot.settings import Settings

INSTRUCTIONS = (
    "Reword the shop's answer so that it sounds natural and friendly. Stay close to its words. Keep every fact, "
    "number, name, condition, step and Markdown link. Add nothing, not even yes or no. Reply with the rewording alone."
)
# Small models follow an example far better than an instruction.
EXAMPLE = (
    "Customer: do you wrap presents?\nAnswer: Gift wrapping costs $3 per item. Orders over $80 are wrapped free.",
    "Gift wrapping will cost you $3 per item, and orders over $80 are wrapped for free.",
)
# Longer evidence would not fit the reader's prompt together with a sentence to check.
LONGEST_EVIDENCE = 600
LARGEST_RESPONSE = 100_000
log = logging.getLogger(__name__)


class Freestyle:
    def __init__(self, settings: Settings, reader: Reader) -> None:
        self._settings, self._reader = settings, reader
        self._tls = httpx.create_ssl_context()
        self._workers = ThreadPoolExecutor(thread_name_prefix="freestyle")

    def reworded(self, question: str, evidence: str) -> str:
        """The evidence itself, unless a faithful rewording is ready in time."""
        if len(evidence) > LONGEST_EVIDENCE:
            return evidence
        seconds = self._settings.freestyle_seconds
        work = self._workers.submit(self._checked, question, evidence, time.monotonic() + seconds)
        # Only the kind of an error is logged, because its text can quote the key.
        try:
            return work.result(seconds)
        except httpx.HTTPStatusError as error:
            log.warning("No rewording: the endpoint answered HTTP %s", error.response.status_code)
        except Exception as error:
            log.warning("No rewording: %s", type(error).__name__)
        work.cancel()
        return evidence

    def _checked(self, question: str, evidence: str, deadline: float) -> str:
        # httpx's timeouts start again with every byte, so only cancelling hangs up on a trickle.
        rewording = asyncio.run(asyncio.wait_for(self._complete(question, evidence), deadline - time.monotonic()))
        if reason := objection(rewording, evidence, self._reader):
            log.info("Dropped a rewording: %s", reason)
            return evidence
        return rewording

    async def _complete(self, question: str, evidence: str) -> str:
        url, key = str(self._settings.freestyle_url).rstrip("/"), self._settings.freestyle_key
        headers = {"Authorization": f"Bearer {key.get_secret_value().strip()}"} if key else {}
        messages = [
            {"role": "system", "content": INSTRUCTIONS},
            {"role": "user", "content": EXAMPLE[0]},
            {"role": "assistant", "content": EXAMPLE[1]},
            {"role": "user", "content": f"Customer: {' '.join(question.split())}\nAnswer: {evidence}"},
        ]
        most_tokens = 30 + len(evidence) // 2
        body = {
            "model": self._settings.freestyle_model,
            "messages": messages,
            "temperature": 0,
            "max_tokens": most_tokens,
        }
        received = b""
        async with (
            httpx.AsyncClient(headers=headers, verify=self._tls, timeout=None) as client,
            client.stream("POST", f"{url}/chat/completions", json=body) as response,
        ):
            async for chunk in response.raise_for_status().aiter_bytes():
                received += chunk
                if len(received) > LARGEST_RESPONSE:
                    return ""
        choice = json.loads(received)["choices"][0]
        return choice["message"]["content"].strip() if choice["finish_reason"] == "stop" else ""
