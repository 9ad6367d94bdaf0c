"""What a flow is made of."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

import regex
from pydantic import AliasChoices, BaseModel, Field, StringConstraints, field_validator, model_validator

from dialogues.flows.located import STRICT, typed

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4_000)]
Name = Annotated[str, StringConstraints(pattern=r"^[\w/-]{1,100}$")]
SlotType = Literal["text", "number", "amount", "date", "email", "phone", "pattern", "choice", "yes_no", "product"]


class Choice(BaseModel):
    model_config = STRICT
    label: Words
    value: Any = None
    like: list[Words] = []
    """Other ways to say it."""

    @model_validator(mode="after")
    def _valued(self) -> Self:
        self.value = self.label if typed(self.value) is None else typed(self.value)
        return self

    @property
    def phrases(self) -> list[str]:
        return [self.label, *self.like]


YES_NO = [Choice(label="Yes", value=True), Choice(label="No", value=False)]


class Slot(BaseModel):
    model_config = STRICT
    type: SlotType = "text"
    ask: Words | None = None
    ask_with: Name | None = None
    """An action or a response that asks instead."""
    called: Words | None = None
    hint: Words | None = None
    always_ask: bool = False
    from_customer: Name | None = None
    entity: Name | None = None
    pattern: Words | None = None
    choices: list[Choice] = Field([], max_length=50)
    min: float | None = None
    max: float | None = None
    when: Literal["future", "past", "any"] = "future"
    region: str | None = Field(None, pattern=r"^[A-Z]{2}$")

    @field_validator("choices", mode="before")
    @classmethod
    def _spelled_out(cls, given: Any) -> Any:
        if isinstance(given, dict):
            details = (more if isinstance(more, dict) else {"like": more or []} for more in given.values())
            return [{"label": label, **more} for label, more in zip(given, details, strict=True)]
        return [{"label": each} for each in given] if isinstance(given, list) else given

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for kind, key in (("pattern", "pattern"), ("choice", "choices")):
            if (self.type == kind) != bool(getattr(self, key)):
                raise ValueError(f"'type: {kind}' and '{key}' go together.")
        try:
            regex.compile(self.pattern or "")
        except regex.error as error:
            raise ValueError(f"The pattern is not a regular expression: {error}.") from None
        if self.type == "yes_no":
            self.choices = YES_NO
        return self

    @property
    def is_asked(self) -> bool:
        """Otherwise only steps and actions set it, and a customer never can."""
        return bool(self.ask or self.ask_with)


class Written(BaseModel):
    """The top of a flow's file."""

    model_config = STRICT
    title: Words = Field(max_length=80)
    examples: list[Words] = Field([], max_length=100)
    not_examples: list[Words] = Field([], max_length=100)
    intents: list[Words] = []
    slots: dict[Name, Slot] = {}
    responses: dict[Name, Words] = {}
    steps: list[Any] = Field(min_length=1)

    @field_validator("slots", mode="before")
    @classmethod
    def _bare_names(cls, given: Any) -> Any:
        return {name: slot if typed(slot) else {} for name, slot in given.items()} if isinstance(given, dict) else given


class Options(BaseModel):
    """What a step may have beside its kind."""

    model_config = STRICT
    validator: Name | None = Field(None, validation_alias=AliasChoices("validate"))
    confirm: Words | None = None
    connection: Name | None = None
    auth: str = Field("bearer", pattern=r"^[A-Za-z][A-Za-z0-9-]*$")
    body: Any = Field(None, validation_alias=AliasChoices("json"))
    keep: dict[Name, Words] = {}


@dataclass
class Step:
    kind: str
    line: int
    depth: int
    options: Options
    label: str | None = None
    text: str = ""
    names: list[str] = field(default_factory=list)
    """The slots to ask for, or the conditions to test."""
    values: dict[str, Any] = field(default_factory=dict)
    choices: list[Choice] = field(default_factory=list)
    is_change: bool = False
    exits: dict[str, int | None] = field(default_factory=dict)
    """Where each outcome leads; None is the end. A step with one outcome calls it ""."""

    @property
    def always_waits(self) -> bool:
        return self.kind == "choose" or self.options.confirm is not None

    @property
    def is_confirmed_already(self) -> bool:
        return self.is_change and self.options.confirm is None


@dataclass(frozen=True)
class Flow:
    title: str
    examples: list[str]
    not_examples: list[str]
    intents: list[str]
    slots: dict[str, Slot]
    responses: dict[str, str]
    steps: list[Step]

    @property
    def phrases(self) -> list[str]:
        """All that messages are compared with."""
        choices = [choice for each in self.steps for choice in each.choices]
        choices += [choice for slot in self.slots.values() for choice in slot.choices]
        return list(dict.fromkeys([*self.examples, *self.not_examples, *(p for c in choices for p in c.phrases)]))

    @property
    def asks_its_own_way(self) -> bool:
        """Whether any of its questions may be what confirms a change."""
        return any(step.is_confirmed_already for step in self.steps)

    def leads_to_a_change(self, step: Step) -> bool:
        """Whether one can follow the step with no further question."""
        seen, waiting = set[int](), list(step.exits.values())
        while waiting:
            if (at := waiting.pop()) is not None and at not in seen:
                seen.add(at)
                if not (self.steps[at].always_waits or self.steps[at].kind == "ask"):
                    waiting += self.steps[at].exits.values()
        return any(self.steps[at].is_confirmed_already for at in seen)

    def called(self, name: str) -> str:
        slot = self.slots.get(name)
        return (slot and slot.called) or re.sub(r"[_-]+", " ", name).lower()
