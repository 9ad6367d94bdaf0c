"""A large FAQ of like questions about many products: import times, and answers on listed and unlisted products."""

import json
import random
from itertools import product
from statistics import median

import typer

from benchmarks.server import running
from knowledge_base.spreadsheets import write_table

# An entry's question, its answer, and a customer's wording.
TOPICS = [
    ("How do I reset the {}?", "Hold the button of the {} for ten seconds.", "factory reset on my {}"),
    ("How do I clean the {}?", "Wipe the {} with a damp cloth.", "what's the best way of cleaning my {}"),
    ("How much does the {} weigh?", "The {} weighs 2 kg.", "how heavy is the {}"),
    ("Is the {} waterproof?", "No, keep the {} dry.", "can my {} get wet"),
    ("How do I update the {}?", "The app installs updates on the {}.", "install new firmware on {}"),
]
RANGES = ["Alder", "Brindle", "Corvo", "Dunlin", "Elmet", "Fulmar", "Garnet", "Heron", "Islay", "Juniper"]


def main(entries: int = 5_000, questions: int = 100) -> None:
    """A tenth of the products are left out of the FAQ, and half of the questions are about those."""
    chance = random.Random(0)
    names = [f"{name} {letter}{number}" for number, letter, name in product(range(100, 1000, 10), "KTX", RANGES)]
    names = chance.sample(names[: entries // len(TOPICS) * 11 // 10], entries // len(TOPICS) * 11 // 10)
    listed, unlisted = names[: entries // len(TOPICS)], names[entries // len(TOPICS) :]
    rows = [[question.format(name), answer.format(name)] for name in listed for question, answer, _ in TOPICS]
    file = {"file": ("faq.csv", write_table(".csv", ["question", "answer"], rows))}
    right = wrong = 0
    times: list[float] = []
    with running() as server:
        first, again = (server.post("/faqs/import", files=file, timeout=1800)[1] for _ in range(2))
        exact = [server.post("/ask", json={"question": row[0]})[1] for row in rows[:20]]
        for name in chance.choices(listed, k=questions) + chance.choices(unlisted, k=questions):
            _, answer, wording = chance.choice(TOPICS)
            reply, took = server.post("/ask", json={"question": wording.format(name).lower()})
            if reply["kind"] == "answer":
                is_right = reply["text"] == answer.format(name)
                right, wrong, times = right + is_right, wrong + (not is_right), [*times, took]
        edit = server.post("/faqs", json={"questions": ["Are you hiring?"], "answer": "No."})[1]
    seconds = {"import_s": round(first / 1000, 1), "import_again_s": round(again / 1000, 1)}
    milliseconds = {"answer_ms": round(median(times)), "exact_ms": round(median(exact)), "edit_ms": round(edit)}
    shares = {"right": 100 * right / questions, "wrong": 100 * wrong / questions}
    print(json.dumps({"entries": len(rows), **shares, **seconds, **milliseconds}))


if __name__ == "__main__":
    typer.run(main)
