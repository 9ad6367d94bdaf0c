"""python -m benchmarks.everything [FEATURE...]"""

import sys
import time
from typing import Annotated

import typer

from benchmarks.everything import knowledge, running_a_shop
from benchmarks.everything.shop import Step, opened

SMALL, LARGE = 1, 10
# In this order, so that the last ones meet a shop that holds everything.
FEATURES = {each.__name__.replace("_", "-"): each for each in (*knowledge.FEATURES, *running_a_shop.FEATURES)}


def measure(names: list[str], scale: int, seed: int) -> dict[tuple[str, Step], float]:
    found: dict[tuple[str, Step], float] = {}
    with opened(scale, seed) as shop:
        for name in names:
            began = time.perf_counter()
            found |= {(name, step): seconds for step, seconds in FEATURES[name](shop)}
            print(f"{name}, size {scale}: {time.perf_counter() - began:.0f} s", file=sys.stderr)
    return found


def table(small: dict[tuple[str, Step], float], large: dict[tuple[str, Step], float]) -> str:
    """Worst first: by how much more a step slows down than its work grows."""

    def excess(key: tuple[str, Step]) -> float:
        return large[key] / small[key] / (LARGE if key[1].is_bulk else SMALL)

    lines = ["| Feature | Step | Interface | Small | Large | Ratio |", "|---|---|---|--:|--:|--:|"]
    for key in sorted(small, key=excess, reverse=True):
        feature, step = key
        figures = _written(small[key]), _written(large[key]), f"{large[key] / small[key]:.1f}"
        lines.append(f"| {' | '.join((feature, step.name + ' (bulk)' * step.is_bulk, step.interface, *figures))} |")
    return "\n".join(lines)


def _written(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"


def main(
    features: Annotated[list[str] | None, typer.Argument(help=f"By default all: {', '.join(FEATURES)}.")] = None,
    seed: Annotated[int, typer.Option(help="Another seed gives other inputs.")] = 0,
) -> None:
    """Prints the times as a Markdown table, worst first."""
    if unknown := set(features or ()) - FEATURES.keys():
        raise typer.BadParameter(f"There is no feature called {unknown.pop()}. Choose from {', '.join(FEATURES)}.")
    names = [name for name in FEATURES if not features or name in features]
    print(table(measure(names, SMALL, seed), measure(names, LARGE, seed)))


if __name__ == "__main__":
    typer.run(main)
