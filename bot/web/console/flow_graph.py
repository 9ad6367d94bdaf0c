"""Lays a flow out for drawing: a row for each step, indented as it is written, with jumps in lanes at the right."""

import textwrap
from dataclasses import dataclass, field

from dialogues.flows.format import Flow, Options, Step

BOX_WIDTH, BOX_HEIGHT, GAP, INDENT, LANE, MARGIN = 250, 42, 24, 30, 12, 6
LETTERS = 35
HEADINGS = {"look_up": "look up", "hand_off": "hand off", "goto": "go to", "http": "HTTP"}


@dataclass(frozen=True)
class Box:
    x: int
    y: int
    kind: str
    heading: str
    text: str
    whole_text: str
    line: int
    outcomes: list[str] = field(default_factory=list)
    """The answers or conditions that lead straight here."""


@dataclass(frozen=True)
class Graph:
    width: int
    height: int
    boxes: list[Box]
    arrows: list[str]
    jumps: list[tuple[str, int, int, str]]
    """A path, and a label with its place."""


def lay_out(flow: Flow) -> Graph:
    steps = flow.steps
    boxes = [_box(step, row) for row, step in enumerate(steps)]
    edges = [
        (row, outcome, len(steps) if target is None else target)
        for row, step in enumerate(steps)
        for outcome, target in step.exits.items()
        if boxes[row].kind != "end"
    ]
    if any(to == len(steps) for _, _, to in edges):
        boxes.append(_box(Step("goto", steps[-1].line, 0, Options(), text="end"), len(steps)))
    arrows, far = [], dict[int, dict[int, list[str]]]()
    for row, outcome, to in edges:
        here, there = boxes[row], boxes[to]
        if there.x > here.x and here.kind != "goto":
            arrows.append(f"M{here.x + 12} {here.y + BOX_HEIGHT}V{there.y + BOX_HEIGHT // 2}H{there.x}")
        elif to == row + 1 and here.x - there.x < BOX_WIDTH // 2:
            arrows.append(f"M{there.x + BOX_WIDTH - 40} {here.y + BOX_HEIGHT}V{there.y}")
        else:
            far.setdefault(to, {}).setdefault(row, []).append(outcome)
            continue
        there.outcomes.extend(filter(None, [outcome]))
    jumps, width = _jumps(boxes, far)
    return Graph(width, boxes[-1].y + BOX_HEIGHT + MARGIN, boxes, arrows, jumps)


def _jumps(boxes: list[Box], far: dict[int, dict[int, list[str]]]) -> tuple[list[tuple[str, int, int, str]], int]:
    """Jumps to one step share a lane, and the shortest get the nearest. Also gives the drawing's width."""
    right, jumps, lanes = max(box.x for box in boxes) + BOX_WIDTH + 40, [], list[set[int]]()
    for to, sources in sorted(far.items(), key=lambda each: max(abs(each[0] - row) for row in each[1])):
        rows = set(range(min(to, *sources), max(to, *sources) + 1))
        lane = next((at for at, taken in enumerate(lanes) if not taken & rows), len(lanes))
        lanes[lane : lane + 1] = [rows.union(*lanes[lane : lane + 1])]
        for row, outcomes in sources.items():
            x, y, there = boxes[row].x + BOX_WIDTH, boxes[row].y + 32, boxes[to]
            path = f"M{x} {y}H{right + lane * LANE}V{there.y + 10}H{there.x + BOX_WIDTH}"
            jumps.append((path, x + 5, y - 4, ", ".join(filter(None, outcomes))[:14]))
    return jumps, right + len(lanes) * LANE + MARGIN


def _top(row: int) -> int:
    return MARGIN + row * (BOX_HEIGHT + GAP)


def _box(step: Step, row: int) -> Box:
    is_end = (step.kind, step.text) == ("goto", "end")
    text = "The flow is finished" if is_end else step.text or ", ".join([*step.names, *step.values])
    heading = "end" if is_end else HEADINGS.get(step.kind, step.kind)
    heading = " · ".join(filter(None, [heading, step.options.confirm and "after a yes", step.label]))
    short = text if len(text) <= LETTERS else textwrap.wrap(text, LETTERS - 1)[0] + "…"
    return Box(
        MARGIN + step.depth * INDENT,
        _top(row),
        "end" if is_end else step.kind,
        heading[:LETTERS],
        short,
        text,
        step.line,
    )
