"""Right, wrong and net for catalogues with questions, and the times of a very large catalogue."""

import json
import random
import re
from itertools import product
from pathlib import Path
from statistics import median, quantiles
from typing import Annotated, Any

import typer

from benchmarks.server import running
from bot.evaluation import TestQuestion, Verdict, figures, load_questions
from bot.reply import Reply
from knowledge_base.spreadsheets import write_table

WORDS_READ = 40
KINDS = ["Kettle", "Desk Lamp", "Backpack", "Drill", "Jacket", "Monitor", "Saucepan", "Tent", "Speaker", "Office Chair"]
COLOURS = ["Black", "White", "Red", "Green", "Navy", "Silver"]
COLUMNS = ["SKU", "Name", "Category", "Price", "Stock", "Colour", "Weight (kg)", "Warranty", "Unit cost", "Description"]


def judge(question: TestQuestion, reply: Reply) -> Verdict:
    """A catalogue's reply must open with the whole value."""
    if reply.kind != "answer":
        return "missed" if question.answers else "rightly declined"

    def spaced(text: str) -> str:
        return f" {' '.join(re.findall(r'[0-9]+(?:[.,][0-9]+)*|[^0-9 *.,:;()$£€“”-]+', text.lower())[:WORDS_READ])} "

    return (
        "right" if any(spaced(each) in spaced(" ".join(reply.text.split())) for each in question.answers) else "wrong"
    )


def accuracy(folder: Path) -> dict[str, Any]:
    questions = load_questions(folder / "cases.jsonl")
    with running() as server:
        for path in sorted(folder.glob("products*")):
            server.post("/products/import", files={"file": (path.name, path.read_bytes())})
        asked = [server.post("/ask", json=each.model_dump(include={"question", "history"})) for each in questions]
    scores = figures(
        questions, [judge(each, Reply(**reply)) for each, (reply, _) in zip(questions, asked, strict=True)]
    )
    took = median(took for reply, took in asked if reply["kind"] == "answer")
    return {name: scores[name] for name in ("right", "wrong", "net")} | {"answer_ms": round(took)}


def invented_rows(count: int, seed: int = 0) -> list[list[str]]:
    chance = random.Random(seed)
    syllables = [start + vowel for start in "bdfgklmnprstvz" for vowel in "aeiou"]
    lines = chance.sample(["".join(each).title() for each in product(syllables, repeat=3)], count // 5 + 1)
    rows = []
    for number in range(count):
        kind, colour, line = chance.choice(KINDS), chance.choice(COLOURS), lines[number // 5]
        figures = [f"{chance.uniform(5, 900):.2f}", str(chance.randrange(40)), colour, f"{chance.uniform(0.1, 9):.1f}"]
        description = (
            f"A sturdy {colour.lower()} {kind.lower()} from the {line} range, made to last for years of daily use. "
            f"It is tested {chance.randrange(9000)} times, and comes in recycled packaging with a printed guide."
        )
        name = f"{line} {100 * (number % 5 + 1)} {kind}"
        rows.append(
            [f"X{number:06}", name, f"{kind}s", *figures, "2 years", f"{chance.uniform(1, 5):.2f}", description]
        )
    return rows


def questions_about(row: list[str]) -> list[tuple[str, str]]:
    """Each with something that its answer must hold."""
    sku, name, kinds, price, stock, _, weight, *_ = row
    return [
        (f"how much is the {name}?", price),
        (f"price of {sku}", price),
        (f"how heavy is the {name[:-2]}{name[-1]}{name[-2]}", weight),
        (f"is the {name.lower()} in stock", "in stock" if int(stock) else "out of stock"),
        (f"what are your cheapest {kinds.lower()}", "cheapest"),
        (f"any red {kinds.lower()} under 50?", kinds[:-1]),
    ]


def scale(count: int) -> dict[str, Any]:
    rows = invented_rows(count)
    with running() as server:
        _, importing = server.post(
            "/products/import", files={"file": ("large.csv", write_table(".csv", COLUMNS, rows))}
        )
        cases = [case for row in random.Random(1).sample(rows, 30) for case in questions_about(row)]
        asked = [server.post("/ask", json={"question": question}) for question, _ in cases]
        for row in rows[::100]:
            row[3] = "9.99"
        _, updating = server.post("/products/import", files={"file": ("large.csv", write_table(".csv", COLUMNS, rows))})
        times = [took for _, took in asked]
        right = sum(wanted in reply["text"] for (_, wanted), (reply, _) in zip(cases, asked, strict=True))
        return {
            "import_s": round(importing / 1000, 1),
            "import_again_s": round(updating / 1000, 1),
            "right": round(100 * right / len(cases), 1),
            "median_ms": round(median(times)),
            "p95_ms": round(quantiles(times, n=20)[-1]),
            "peak_mb": server.peak_megabytes(),
        }


def main(sets: Annotated[list[Path] | None, typer.Argument()] = None, products: int = 0) -> None:
    """Each of SETS is a folder with products* files and cases.jsonl. --products times a catalogue of that size."""
    for folder in sets or ():
        print(json.dumps({"set": folder.name, **accuracy(folder)}), flush=True)
    if products:
        print(json.dumps({"products": products, **scale(products)}))


if __name__ == "__main__":
    typer.run(main)
