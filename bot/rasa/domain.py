"""A project's responses, slots and forms, and how each of a form's slots is asked for and read."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from bot.rasa.nlu import Nlu
from bot.rasa.project import Project
from dialogues.flows.actions import Button
from dialogues.flows.domain import Domain, read_payload
from dialogues.flows.located import typed

# The entities that Rasa projects take from Duckling.
TYPES_BY_ENTITY = {
    "amount-of-money": "amount",
    "time": "date",
    "number": "number",
    "email": "email",
    "phone-number": "phone",
}
YES_AND_NO = {"affirm": "Yes", "deny": "No"}
UNSHOWN = ("custom", "attachment", "elements", "quick_replies")


class _Shape(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)


class _Variant(_Shape):
    text: str = ""
    image: str = ""
    buttons: list[Button] = []
    condition: list[dict[str, Any]] = []


class _Mapping(_Shape):
    type: str
    entity: str = ""
    intent: str | list[str] = []


class _Slot(_Shape):
    mappings: list[_Mapping] = []
    values: list[Any] = []


class _Form(_Shape):
    required_slots: list[str]


def read_domain(project: Project, nlu: Nlu) -> Domain:
    domain = Domain(terms=nlu.terms, patterns=nlu.patterns)
    for item in project.items("responses"):
        try:
            variants = [_shaped(_Variant, each) for each in item.node]
        except ValidationError:
            project.note(item, f"The response '{item.name}' is not a list of variants with text. Are quotes missing?")
            continue
        domain.responses[item.name] = variants
        if unshown := sorted({key for each in variants for key in UNSHOWN if key in each}):
            project.note(item, f"The {' and '.join(unshown)} of '{item.name}' cannot be shown.")
    for key, shape, section in (("slots", _Slot, domain.slots), ("forms", _Form, domain.forms)):
        for item in project.items(key):
            try:
                section[item.name] = _shaped(shape, item.node)
            except ValidationError:
                project.note(item, f"'{item.name}' is not in Rasa 3's format. Run 'rasa data migrate' first.")
    return domain


def _shaped(shape: type[_Shape], node: Any) -> dict[str, Any]:
    given = typed(node)
    stated = {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given
    return shape.model_validate(stated).model_dump(exclude_unset=True)


def plain_text(domain: Domain, response: str) -> str | None:
    """A response's words, if they are all there is to it, so that they can be written into a flow and edited there."""
    variants = domain.responses.get(response, [])
    is_plain = variants and not any(each.keys() & {"condition", "image", "buttons"} for each in variants)
    return (domain.response(response, {}) or {}).get("text") if is_plain else None


def asked_slot(domain: Domain, actions: set[str], form: str, name: str) -> dict[str, Any] | None:
    """The slot as a flow writes it, or None if nothing asks for it."""
    names = [f"{verb}_ask_{scope}{name}" for scope in (f"{form}_", "") for verb in ("action", "utter")]
    asker = next((each for each in names if each in actions or each in domain.responses), None)
    if asker is None:
        return None
    variant = domain.response(asker, {}) or {}
    slot = _reading(domain, name, variant.get("buttons", []))
    text = (
        variant.get("text")
        if "choices" in slot and len(domain.responses.get(asker, [])) == 1
        else plain_text(domain, asker)
    )
    return slot | ({"ask": text} if text else {"ask_with": asker})


def _reading(domain: Domain, name: str, buttons: list[dict[str, Any]]) -> dict[str, Any]:
    slot = domain.slots.get(name, {})
    mappings = slot.get("mappings", [])
    entity = next((each["entity"] for each in mappings if each.get("entity")), name)
    by_intent = {
        intent: each.get("value")
        for each in mappings
        for intent in listed(each.get("intent"))
        if each["type"] == "from_intent"
    }
    payloads = {button["title"]: read_payload(button.get("payload") or "") for button in buttons}
    choices = {title: given.get(entity, by_intent.get(intent)) for title, (intent, given) in payloads.items()}
    if not choices or None in choices.values():
        choices = {YES_AND_NO.get(intent, intent.replace("_", " ")): value for intent, value in by_intent.items()}
        choices = choices or {str(value): value for value in slot.get("values", [])}
    reading: dict[str, Any] = {"entity": entity} if entity != name else {}
    if choices:
        terms = domain.terms.get(entity, {})
        like = {label: [words for words in terms if terms[words] == value][:20] for label, value in choices.items()}
        spelled = {
            label: {"value": value} | ({"like": like[label]} if like[label] else {}) for label, value in choices.items()
        }
        return reading | {"type": "choice", "choices": spelled} | ({"always_ask": True} if by_intent else {})
    if entity in domain.patterns:
        return reading | {"type": "pattern", "pattern": "(" + "|".join(domain.patterns[entity]) + ")"}
    kind = TYPES_BY_ENTITY.get(entity) or {"bool": "yes_no", "float": "number"}.get(str(slot.get("type")), "text")
    return reading | {"type": kind} | ({"when": "any"} if kind == "date" else {})


def listed(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [] if given is None else [given]
