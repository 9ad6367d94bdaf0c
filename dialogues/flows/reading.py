"""Reads a flow's YAML into a graph of steps, or refuses it with a line and a cause."""

import re
from typing import Any

import jmespath

from dialogues.flows import checks
from dialogues.flows.errors import BadYaml
from dialogues.flows.format import Choice, Flow, Options, Step, Written
from dialogues.flows.located import QUOTE_IT, Fields, Items, Text, checked, load, typed
from dialogues.flows.templates import CONDITION

LONGEST_SOURCE, MOST_STEPS, DEEPEST = 100_000, 500, 20
END = "end"
# Each kind of step, and the other keys that it may have.
KINDS = {
    "say": (),
    "ask": ("validate",),
    "choose": ("answers",),
    "if": ("then", "else"),
    "set": (),
    "clear": (),
    "action": ("confirm",),
    "http": ("connection", "auth", "json", "keep", "confirm"),
    "look_up": ("else",),
    "hand_off": (),
    "goto": (),
}
Loose = list[tuple[Step, str]]
"""Exits that lead to whichever step is written next."""


def read_flow(source: str) -> Flow:
    if len(source) > LONGEST_SOURCE:
        raise BadYaml(1, f"A flow may have {LONGEST_SOURCE:,} characters. Split it in two.")
    root = load(source, guard_hashes=True)
    written, steps = checked(Written, root), list[Step]()
    if not (written.examples or written.intents):
        raise BadYaml(root.line, "Nothing starts this flow. List some 'examples' of what customers write.")
    for name, slot in written.slots.items():
        slot.entity = slot.entity or name
    _add_steps(steps, root["steps"], 0, [])
    _link_gotos(steps)
    flow = Flow(**{**dict(written), "steps": steps})
    checks.check(flow)
    return flow


def _add_steps(steps: list[Step], nodes: Any, depth: int, loose: Loose) -> Loose:
    """`nodes` is a list of steps, or the id of one to go to."""
    for node in nodes if isinstance(nodes, Items) else [nodes]:
        if len(steps) >= MOST_STEPS or depth > DEEPEST:
            raise BadYaml(node.line, f"A flow may have {MOST_STEPS} steps, nested {DEEPEST} deep.")
        for earlier, outcome in loose:
            earlier.exits[outcome] = len(steps)
        if node == END or (node is nodes and isinstance(node, Text)):
            steps.append(Step("goto", node.line, depth, Options(), text=_text(node)))
            loose = []
            continue
        steps.append(step := _step(node, depth))
        loose = []
        for outcome, inner in _branches(step, node).items():
            step.exits[outcome] = None
            loose += _add_steps(steps, inner, depth + 1, [(step, outcome)])
    return loose


def _step(node: Any, depth: int) -> Step:
    kind = next((key for key in node if key in KINDS), None) if isinstance(node, Fields) else None
    if kind is None:
        name = next((key for key in node if key != "id"), "") if isinstance(node, Fields) else str(node)[:40]
        raise BadYaml(node.line, f"Unknown step '{name}'. A step is one of: {', '.join(KINDS)}, {END}.")
    for key in node:
        if key not in (kind, "id", *KINDS[kind]):
            advice = "Start each step with a dash." if key in KINDS else f"It takes: {', '.join(['id', *KINDS[kind]])}."
            raise BadYaml(key.line, f"A '{kind}' step cannot have '{key}'. {advice}")
    options = Fields({key: node[key] for key in node if key not in (kind, "id", "answers", "then", "else")})
    options.line = node.line
    step = Step(str(kind), node.line, depth, checked(Options, options), _text(node["id"]) if "id" in node else None)
    _read_argument(step, node[kind])
    if kind in ("action", "http"):
        _read_call(step, node)
    return step


def _read_argument(step: Step, given: Any) -> None:
    if step.kind in ("ask", "if", "clear"):
        step.names = _texts(given)
        if step.kind == "clear":
            step.kind, step.values, step.names = "set", dict.fromkeys(step.names), []
        if step.kind == "if" and not all(map(CONDITION.fullmatch, step.names)):
            raise BadYaml(given.line, "Write a condition as 'paid', 'not paid', 'size is large' or 'total > 100'.")
    elif step.kind == "set":
        if not isinstance(given, Fields):
            raise BadYaml(given.line, "Write it as 'set: {slot: value}'.")
        step.values = typed(given)
    else:
        step.text = _text(given)


def _read_call(step: Step, node: Fields) -> None:
    options = step.options
    options.body = typed(options.body)
    if step.kind == "http" and not (
        re.fullmatch(r"(GET|POST|PUT|PATCH|DELETE) /\S*", step.text) and options.connection
    ):
        raise BadYaml(step.line, "Write it as 'http: GET /orders/{number}', with a 'connection' that has the address.")
    for name, path in options.keep.items():
        try:
            jmespath.compile(path)
        except jmespath.exceptions.JMESPathError:
            raise BadYaml(
                node["keep"][name].line, f"'{path}' is not a JMESPath, such as order.items[0].name."
            ) from None
    if options.confirm is None and not step.text.startswith(("GET /", "utter_")):
        advice = "Give 'confirm:' the question to ask first, or write 'confirm: no' if it changes nothing."
        raise BadYaml(step.line, f"This step may change something. {advice}")
    if (options.confirm or "").lower() in ("yes", "true"):
        raise BadYaml(node["confirm"].line, "Give 'confirm:' the question to ask.")
    step.is_change = (options.confirm or "no").lower() not in ("no", "false")
    if not step.is_change or options.confirm == "already":
        options.confirm = None


def _branches(step: Step, node: Fields) -> dict[str, Any]:
    """The steps nested under each outcome."""
    if step.kind == "choose":
        answers, branches = node.get("answers"), {}
        if not isinstance(answers, Fields) or not 2 <= len(answers) <= 20:
            raise BadYaml(step.line, "A 'choose' step needs 2 to 20 'answers', each with its steps.")
        for label, inner in answers.items():
            is_detailed = isinstance(inner, Fields) and inner.keys() <= {"like", "then"}
            like = _texts(inner["like"]) if is_detailed and "like" in inner else []
            step.choices.append(Choice.model_construct(label=_text(label), value=_text(label), like=like))
            branches[step.choices[-1].label] = (inner.get("then") if is_detailed else inner) or Items()
        return branches
    if step.kind == "if" and not (node.get("then") or node.get("else")):
        raise BadYaml(step.line, "An 'if' step needs 'then' or 'else'.")
    outcomes = {"if": ("then", "else"), "look_up": ("", "else"), "hand_off": (), "goto": ()}.get(step.kind, ("",))
    return {outcome: node.get(outcome) or Items() for outcome in outcomes}


def _link_gotos(steps: list[Step]) -> None:
    places: dict[str, int | None] = {END: None}
    for at, step in enumerate(steps):
        if step.label and places.setdefault(step.label, at) != at:
            raise BadYaml(step.line, f"The id '{step.label}' is taken.")
    for step in steps:
        if step.kind == "goto":
            if step.text not in places:
                raise BadYaml(step.line, f"Unknown step '{step.text}'. The ids are: {', '.join(places)}.")
            step.exits[""] = places[step.text]


def _text(node: Any) -> str:
    if not isinstance(node, Text) or not node.strip():
        raise BadYaml(node.line, f"Expected some text here. {QUOTE_IT}")
    return str(node).strip()


def _texts(node: Any) -> list[str]:
    return [_text(each) for each in (node if isinstance(node, Items) and node else [node])]
