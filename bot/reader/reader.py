"""Runs the reader's networks over a passage."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

from bot.reader.decoding import Kind, Reading, decode
from bot.reader.features import LOG_RANGE, SAID_BEFORE, SAID_LAST, Encoded, Window, Windowing
from bot.reader.polar import is_polar, polar_prompt
from dialogues.utterance import Utterance

BEFORE_EVIDENCE, AFTER_EVIDENCE = 250, 150
NOTHING_TO_READ = Reading("unknown", 0, 0, {"span": 0, "yes": 0, "no": 0, "unknown": 1}, np.empty((0, 3)))


class Reader:
    def __init__(
        self, tokenizer: Tokenizer, encoder: InferenceSession, head: InferenceSession, shortlist_head: InferenceSession
    ) -> None:
        self._tokenizer, self._encoder, self._head, self._shortlist_head = tokenizer, encoder, head, shortlist_head
        self._windowing = Windowing(tokenizer)

    def read(self, passage: str, question: str, history: Sequence[Utterance]) -> Reading:
        """Locates the answer. If the question wants a yes or a no, the text around it decides which."""
        reading = self._locate(self._head, passage, self._windowing.windows(passage, question, history))
        if reading.kind == "unknown" or not is_polar(question):
            return reading
        around = passage[max(0, reading.start - BEFORE_EVIDENCE) : reading.end + AFTER_EVIDENCE]
        yes, known = self.chance_of_yes(polar_prompt(around, question, history)), 1 - reading.chances["unknown"]
        chances: dict[Kind, float] = {"yes": known * yes, "no": known * (1 - yes), "span": 0, "unknown": 1 - known}
        return replace(reading, kind="yes" if yes > 0.5 else "no", chances=chances)

    def read_shortlist(self, sentences: str, question: str, history: Sequence[Utterance]) -> Reading:
        """For sentences that search has drawn from several places. All are near the question, and none may answer."""
        windows = self._windowing.windows(sentences, question, history)
        for window in windows:
            # A reply quotes more than was asked, so what the bot has said may well answer the next question.
            window.flags[:, [SAID_LAST, SAID_BEFORE]] = 0
        return self._locate(self._shortlist_head, sentences, windows)

    def chance_of_yes(self, prompt: str) -> float:
        """Puts a yes-or-no question to the locked model alone, which was trained to follow instructions."""
        encoded = Encoded(*self._encoder.run(None, {"ids": np.array([self._tokenizer.encode(prompt).ids])}))
        # The summary ends with squeezed log chances of: yes, Yes, no, No, and three others.
        chances = np.exp(LOG_RANGE * encoded.summary[-7:-3])
        return float(chances[:2].sum() / chances.sum())

    def _locate(self, head: InferenceSession, passage: str, windows: Sequence[Window]) -> Reading:
        """A long passage is read in overlapping windows, and the one surest of an answer speaks."""
        if not passage.strip():
            return NOTHING_TO_READ
        readings = (self._read(head, passage, window) for window in windows if len(window.offsets))
        return min(readings, key=lambda reading: reading.chances["unknown"], default=NOTHING_TO_READ)

    def _read(self, head: InferenceSession, passage: str, window: Window) -> Reading:
        encoded = Encoded(*self._encoder.run(None, {"ids": window.ids[None]}))
        inputs = {**encoded._asdict(), "flags": window.flags}
        spans, verdicts = head.run(None, {name: array[None] for name, array in inputs.items()})
        return decode(passage, window, spans[0], verdicts[0])
