"""How precisely flows start, how long a flow's turn takes with 200 loaded, and the Rasa import."""

import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
import yaml

from benchmarks.server import running
from bot.decision import Caller
from bot.demo.action_server import action_server
from bot.demo.samples import load_flows
from bot.flows.conversation_tests import play, read_scripts
from bot.services import Services
from bot.settings import Settings

VERBS = ["register", "renew", "replace", "pause", "transfer", "upgrade", "insure", "unlock", "recycle", "engrave"]
THINGS = (
    "account,camera,router,sofa,warranty,subscription,gift card,coffee machine,rental car,payslip,battery,mattress,"
    "loyalty card,phone,laptop,watch,printer,season ticket,domain name,wardrobe"
)
WORDINGS = ("I want to {} my {}", "I need to {} a {}", "please {} my {}", "help me {} the {}", "I'd like to {} our {}")
FORM = """
slots:
  reference: {type: pattern, pattern: 'R\\d{5}', ask: "What is the reference?"}
  email: {type: email, ask: "What is your e-mail address?"}
  day: {type: date, ask: "Which day?"}
  reason: {type: choice, ask: "Why?", choices: [It is faulty, It costs too much, I am moving house]}
steps:
  - ask: [reference, email, day, reason]
  - say: Noted for {day}.
"""
ANSWERS = ("it's R12345", "ada@example.com", "next Tuesday please", "the price is too high for me")
TRANSFER = """
- name: transfer
  turns:
    - {customer: I'd like to send some money to a friend, bot: Who do you want to transfer money to}
    - {customer: Priya Nair, bot: How much money}
    - {customer: "$5,000", bot: enough money}
    - {customer: fifty dollars, bot: transfer $50.00 to Priya Nair}
    - {customer: "yes", bot: Successfully transferred $50.00 to Priya Nair}
"""
app = typer.Typer()


def flow_source(verb: str, thing: str) -> str:
    return f"title: {verb} a {thing}\nexamples: {json.dumps([each.format(verb, thing) for each in WORDINGS])}{FORM}"


def many_flows() -> dict[str, str]:
    return {f"flow_{at}": flow_source(*pair) for at, pair in enumerate(product(VERBS, THINGS.split(",")))}


def order_messages(labelled: list[Path]) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each set's name, its messages about an order's status, and some 400 of its others."""
    own = yaml.safe_load((Path(__file__).parent / "order_messages.yaml").read_bytes())
    yield "own", own["starts"], own["others"]
    for path in labelled:
        rows = list(csv.DictReader(path.read_text("utf-8").splitlines()))
        wanted = [row["text"] for row in rows if row["intent"].lower() in ("order_status", "delay_in_delivery")]
        others = [row["text"] for row in rows if row["text"] not in wanted]
        yield path.parent.name, wanted, others[:: max(1, len(rows) // 400)]


@app.command()
def turns(conversations: int = 40) -> None:
    """Through the HTTP API, so with the embedding, the intent and the commit."""
    with running() as server:
        for name, source in many_flows().items():
            server.client.put(f"/flows/{name}", json={"source": source}).raise_for_status()
        took = []
        for at in range(conversations + 1):
            path = f"/conversations/{server.post('/conversations', json={})[0]['id']}/messages"
            opening = f"I have to {VERBS[at % 10]} my {THINGS.split(',')[at % 20]}"
            answers = [server.post(path, json={"text": text}) for text in (opening, *ANSWERS)]
            if "Noted for Tuesday" not in answers[-1][0]["replies"][0]["text"]:
                sys.exit(f"The flow for '{opening}' did not finish: {answers}")
            took.append([milliseconds for _, milliseconds in answers])
    times = [each for conversation in took[1:] for each in conversation]
    figures = {"median_ms": median(times), "p95_ms": quantiles(times, n=20)[-1], "first_after_edit_ms": took[0][0]}
    print(json.dumps({name: round(value, 1) for name, value in figures.items()}))


@app.command()
def starts(labelled: Annotated[list[Path] | None, typer.Argument()] = None) -> None:
    """Flows started by order_messages.yaml, by LABELLED files of text and intent, and by the questions in shops."""
    lines = [line for path in Path(__file__).parent.glob("shops/*/cases.jsonl") for line in path.open(encoding="utf-8")]
    questions = [json.loads(line)["question"] for line in lines]
    with TemporaryDirectory() as data:
        services = Services(Settings(data=Path(data), database_url=None, redis_url=None))

        def starting(texts: list[str]) -> list[str]:
            return [text for text in texts if services.router.decide(text, [], {}, Caller()).reply.route == "flow"]

        for name, wanted, others in order_messages(labelled or []):
            figures = {"wanted": len(wanted), "started": len(starting(wanted)), "others": len(others)}
            replies = [services.router.decide(text, [], {}, Caller()).reply for text in wanted]
            figures["offered"] = sum(any(each.label == "Check my order" for each in reply.buttons) for reply in replies)
            print(json.dumps({"set": name, **figures, "false_starts": starting(others)}), flush=True)
        for add in (lambda: None, lambda: load_flows(services), lambda: services.flows.store.save(many_flows())):
            add()
            count = len(services.flows.store.live().flows)
            print(json.dumps({"flows": count, "questions": len(questions), "false_starts": starting(questions)}))


@app.command()
def rasa(project: Path) -> None:
    """PROJECT is a copy of Rasa's financial-demo."""
    command = [str(Path(sys.executable).with_name("deskhand")), "import-rasa", str(project)]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DESKHAND_")}
    with TemporaryDirectory() as data:
        began = time.perf_counter()
        subprocess.run(command, env={**inherited, "DESKHAND_DATA": data}, check=True, stdout=subprocess.DEVNULL)
        seconds = round(time.perf_counter() - began, 1)
        with action_server("benchmarks.bank_actions") as actions:
            services = Services(Settings(data=Path(data), database_url=None, redis_url=None, action_url=actions.url))
            actions.wait()
            failure = play(services.router, read_scripts(TRANSFER)[0], may_change=True)
    print(json.dumps({"import_s": seconds, "transfer": str(failure or "ran to the end")}))


if __name__ == "__main__":
    app()
