"""Conversations written in YAML, played through the same routing as a live turn."""

import uuid
from dataclasses import dataclass
from typing import Annotated, Any

from markdown_it.common.utils import unescapeAll
from pydantic import BaseModel, BeforeValidator, Field

from bot.decision import Caller
from bot.flows.route import REHEARSAL
from bot.reply import Reply, ReplyKind
from bot.routing import Router
from dialogues.flows.errors import BadYaml
from dialogues.flows.format import Words
from dialogues.flows.located import STRICT, Items, checked, load
from dialogues.history import KEPT_UTTERANCES
from dialogues.utterance import Utterance

Phrases = Annotated[list[Words], BeforeValidator(lambda given: given if isinstance(given, list) else [given])]


class Exchange(BaseModel):
    model_config = STRICT
    customer: Words
    bot: Phrases = []
    never: Phrases = []
    buttons: Phrases = []
    kind: ReplyKind | None = None

    def faults(self, replies: list[Reply]) -> list[str]:
        said = _plain(unescapeAll(" ".join(reply.text for reply in replies)))
        labels = [button.label for reply in replies for button in reply.buttons]
        return [
            *(f'"{each}" is missing' for each in self.bot if _plain(each) not in said),
            *(f'"{each}" was said' for each in self.never if _plain(each) in said),
            *(f'no button is "{each}"' for each in self.buttons if each not in labels),
            *([f"the kind is {replies[0].kind}, not {self.kind}"] if self.kind not in (None, replies[0].kind) else []),
        ]


class Script(BaseModel):
    model_config = STRICT
    name: Words
    verified: dict[str, str] = {}
    turns: list[Exchange] = Field(min_length=1)


@dataclass(frozen=True)
class Failure:
    customer: str
    faults: list[str]
    said: str


def read_scripts(source: str) -> list[Script]:
    root = load(source, guard_hashes=True)
    if not (isinstance(root, Items) and root):
        raise BadYaml(root.line, "The file must be a list of conversations, each starting with '- name:'.")
    scripts = [checked(Script, node) for node in root]
    for node, script in zip(root, scripts, strict=True):
        if not any(turn.bot or turn.never or turn.buttons or turn.kind for turn in script.turns):
            raise BadYaml(node.line, "This conversation expects nothing. Add a 'bot:' with words of the reply.")
    return scripts


def play(router: Router, script: Script, may_change: bool) -> Failure | None:
    """The first turn that goes otherwise than written."""
    conversation_id, channel = uuid.uuid4().hex, "test" if may_change else REHEARSAL
    history, memory, handoff = list[Utterance](), dict[str, Any](), None
    for seq, turn in enumerate(script.turns, 1):
        if handoff:
            return Failure(turn.customer, [f"the conversation had gone to a person ({handoff})"], "")
        caller = Caller(conversation_id, seq, channel, script.verified)
        decision = router.decide(turn.customer, history[-KEPT_UTTERANCES:], memory, caller)
        memory, handoff, replies = decision.memory, decision.handoff_reason, decision.replies
        if faults := turn.faults(replies):
            said = " ".join(word for reply in replies for word in reply.text.split())
            return Failure(turn.customer, faults, f"{said} ({handoff})" if handoff else said)
        history += [Utterance("customer", turn.customer), *(Utterance("bot", each.text, each.kind) for each in replies)]
    return None


def _plain(text: str) -> str:
    return " ".join(text.replace("**", "").replace("’", "'").casefold().split())
