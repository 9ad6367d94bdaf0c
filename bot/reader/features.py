"""What the reader's networks are shown: windows of a passage, each followed by the conversation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from dialogues.utterance import Utterance

MIXED_LAYERS = (6, 8, 10, 12)
STATE_LIMIT = 7.9
LOG_RANGE = 12  # Log chances from minus this to 0 are squeezed into 0 to 1.
HISTORY_TURNS = 2

WINDOW_TOKENS = 448
# No answer is longer than the overlap, so each lies whole in some window.
LONGEST_SPAN = 128
# Each part has its own allowance, so a long history cannot push the question out.
QUESTION_TOKENS = 80
EARLIER_TOKENS = {"customer": 32, "bot": 28}

PASSAGE, EARLIER, QUESTION, ASKED, SAID_LAST, SAID_BEFORE, WORD_START, SENTENCE_START, SENTENCE_END = range(9)
FLAGS = 9


class Encoded(NamedTuple):
    """The locked encoder's view of a window."""

    states: np.ndarray
    """Token by layer by feature."""
    pointers: np.ndarray
    """For each token, the decoder's attention to it, and its chance of being the answer's first word."""
    summary: np.ndarray
    """The decoder's state, and its chances of saying yes, no or unknown."""


@dataclass(frozen=True)
class Window:
    ids: np.ndarray
    flags: np.ndarray
    """Token by flag."""
    offsets: np.ndarray
    """Where each passage token starts and ends in the passage. These tokens come first."""


class Windowing:
    def __init__(self, tokenizer: Tokenizer, turns: int = HISTORY_TURNS) -> None:
        self._tokenizer, self._turns = tokenizer, turns
        self._marks = {"customer": self._ids("Q:"), "bot": self._ids("A:")}
        self._end = tokenizer.token_to_id("</s>")

    def windows(self, passage: str, question: str, history: Sequence[Utterance]) -> list[Window]:
        whole = self.whole(passage, question, history)
        starts = range(0, max(1, len(whole.offsets) - LONGEST_SPAN), WINDOW_TOKENS - LONGEST_SPAN)
        return [crop(whole, start, start + WINDOW_TOKENS) for start in starts]

    def whole(self, passage: str, question: str, history: Sequence[Utterance]) -> Window:
        """The passage in one window, however long."""
        tokens = self._tokenizer.encode(passage, add_special_tokens=False)
        history = self._recent(history)
        earlier = [
            token
            for said in history
            for token in self._marks[said.side] + self._ids(said.text)[: EARLIER_TOKENS[said.side]]
        ]
        asked = self._ids(question)
        if len(asked) > QUESTION_TOKENS:  # People put the point first or last.
            asked = asked[: QUESTION_TOKENS // 2] + asked[-QUESTION_TOKENS // 2 :]
        current = [*self._marks["customer"], *asked, *self._marks["bot"], self._end]
        ids = np.array(tokens.ids + earlier + current)

        flags = np.zeros((len(ids), FLAGS), np.float32)
        flags[
            np.arange(len(ids)),
            np.repeat([PASSAGE, EARLIER, QUESTION], [len(tokens), len(earlier), len(current)]),
        ] = 1
        own = flags[: len(tokens)]
        own[:, ASKED] = np.isin(tokens.ids, asked)
        replies = [self._ids(said.text) for said in history if said.side == "bot"]
        own[:, SAID_LAST] = _repeated(tokens.ids, replies[-1:])
        own[:, SAID_BEFORE] = _repeated(tokens.ids, replies[:-1])
        own[:, WORD_START] = [piece.startswith("▁") for piece in tokens.tokens]
        own[:, SENTENCE_END] = [_ends_sentence(passage, end) for _, end in tokens.offsets]
        own[:, SENTENCE_START] = np.roll(own[:, SENTENCE_END], 1)
        return Window(ids, flags, np.array(tokens.offsets, int).reshape(-1, 2))

    def _recent(self, history: Sequence[Utterance]) -> Sequence[Utterance]:
        return history[-2 * self._turns :] if self._turns else []

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)


def crop(window: Window, start: int, end: int) -> Window:
    """Keeps the passage's tokens from `start` to `end`, and all of the conversation."""
    length = len(window.offsets)
    kept = np.r_[start : min(end, length), length : len(window.ids)]
    return Window(window.ids[kept], window.flags[kept], window.offsets[start:end])


def _repeated(passage: list[int], replies: list[list[int]]) -> np.ndarray:
    """Marks the tokens that the bot has already said, in runs of four (or a whole short reply)."""
    marks = np.zeros(len(passage), bool)
    for reply in filter(None, replies):
        size = min(4, len(reply))
        runs = {tuple(reply[at : at + size]) for at in range(len(reply) - size + 1)}
        for at in range(len(passage) - size + 1):
            if tuple(passage[at : at + size]) in runs:
                marks[at : at + size] = True
    return marks


def _ends_sentence(passage: str, end: int) -> bool:
    following = passage[end : end + 1]
    return following in ("", "\n") or (following.isspace() and passage[end - 1] in ".!?")
