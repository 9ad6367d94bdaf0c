"""An admin's wording of the bot's phrases, and how bold the bot is.

The routes say and recognise the shipped phrases only. The router rewords replies on their way out, and puts the
shipped words back into a history on its way in.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel

from bot.decision import Decision
from bot.errors import Refused
from bot.faq.answers import as_reply
from bot.phrases import PHRASES, Phrase, recalled
from bot.preferences import Preferences
from bot.reply import Reply
from bot.settings import Boldness
from dialogues.utterance import Utterance
from knowledge_base.faq.entries import check_characters, one_line

LONGEST_PHRASE = 500
REMEMBERED_WORDINGS = 100


class Manner(BaseModel):
    boldness: Boldness | None = None
    phrases: dict[str, str] = {}
    """By name, as typed. Only those that differ from the shipped ones."""
    said: dict[str, str] = {}
    """By wording as it is sent, the phrase's name. Earlier wordings stay, since open conversations hold them."""

    def reworded(self, decision: Decision) -> Decision:
        if not self.phrases:
            return decision
        afterwards = decision.afterwards and self._reworded(decision.afterwards)
        return replace(decision, reply=self._reworded(decision.reply), afterwards=afterwards)

    def as_shipped(self, history: Sequence[Utterance]) -> Sequence[Utterance]:
        if not self.said:
            return history
        swaps = [(PHRASES[name]._replace(text=text), PHRASES[name].text) for text, name in self.said.items()]

        def shipped(said: Utterance) -> Utterance:
            if said.role != "bot" or (text := _swapped(said.text, swaps)) == said.text:
                return said
            # Without its kind, a reworded phrase has been taken for an answer.
            return recalled("bot", text) if said.kind == "answer" else replace(said, text=text)

        return [shipped(said) for said in history]

    def _reworded(self, reply: Reply) -> Reply:
        swaps = [
            (PHRASES[name], as_reply(text)) for name, text in self.phrases.items() if PHRASES[name].kind == reply.kind
        ]
        return reply.model_copy(update={"text": _swapped(reply.text, swaps)})


@dataclass(frozen=True)
class Voice:
    preferences: Preferences

    def current(self) -> Manner:
        return self.preferences.get("voice", Manner)

    def change(self, phrases: Mapping[str, str], boldness: Boldness | None) -> None:
        """A phrase that is left out or empty goes back to the shipped one."""
        if unknown := sorted(phrases.keys() - PHRASES.keys()):
            raise Refused(f"No phrase is named {unknown[0]!r}. The names are: {', '.join(PHRASES)}.")
        check_characters(*phrases.values())
        typed = {name: one_line(text) for name, text in phrases.items()}
        own = {name: text for name, text in typed.items() if text and text != PHRASES[name].text}
        names = {phrase.text: name for name, phrase in PHRASES.items()}
        for name, text in own.items():
            if len(text) > LONGEST_PHRASE:
                raise Refused(f"'{PHRASES[name].when}' is longer than {LONGEST_PHRASE} characters. Shorten it.")
            other = PHRASES[names.setdefault(as_reply(text), name)]
            if other.kind != PHRASES[name].kind:
                raise Refused(
                    f"'{other.when}' and '{PHRASES[name].when}' have the same words, so the bot could not tell "
                    "which it had said. Change one."
                )
        now = {as_reply(text): name for name, text in own.items()}
        earlier = [(text, name) for text, name in self.current().said.items() if text not in now]
        said = dict(earlier[-REMEMBERED_WORDINGS:]) | now
        self.preferences.set("voice", Manner(boldness=boldness, phrases=own, said=said))


def _swapped(text: str, swaps: Sequence[tuple[Phrase, str]]) -> str:
    """Each paragraph that a phrase opens gets the other words in its place. The longest phrase wins."""

    def swapped(paragraph: str) -> str:
        fitting = [(len(phrase.text), other) for phrase, other in swaps if phrase.opens(paragraph)]
        length, other = max(fitting, default=(0, ""))
        return other + paragraph[length:]

    return "\n\n".join(map(swapped, text.split("\n\n")))
