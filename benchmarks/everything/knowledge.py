"""What a shop teaches the bot, and the answers that come of it. Sizes are those of the small shop."""

import json
from functools import cache
from statistics import median

from benchmarks import sites as website
from benchmarks.catalogue import COLUMNS, invented_rows, questions_about
from benchmarks.everything import inputs
from benchmarks.everything.shop import Question, Shop, Step, Timings, timed, until
from benchmarks.flows import ANSWERS, WORDINGS, flow_source
from knowledge_base.spreadsheets import write_table

MANUAL_PRODUCTS, ADDED_PRODUCTS, CRAWLED_PAGES, ADDED_PAGES = 10, 3, 10, 1
FAQ_PRODUCTS, PRODUCTS, NOTICES, INTENTS, FLOWS = 5, 2_000, 50, 5, 5
ASKED = 15


def alone(questions: list[Question]) -> list[list[Question]]:
    return [[each] for each in questions[:ASKED]]


@cache
def upload_manual(shop: Shop) -> tuple[str, list[Question], float, float]:
    """Its id, questions about it, and the seconds until it answers and until it is ready."""
    content, questions = inputs.manual(shop.dice("manual"), MANUAL_PRODUCTS * shop.scale)
    document, milliseconds = shop.server.post("/documents", files={"file": ("manual.md", content)})
    answering = milliseconds / 1000 + timed(lambda: shop.server.wait_for([document], only_to_answer=True))
    return document["id"], questions, answering, answering + timed(lambda: shop.server.wait_for([document]))


@cache
def import_products(shop: Shop) -> tuple[list[list[str]], float]:
    rows = invented_rows(PRODUCTS * shop.scale, shop.seed)
    return rows, shop.once("POST", "/products/import", files=_sheet(COLUMNS, rows))


def documents(shop: Shop) -> Timings:
    id, questions, answering, ready = upload_manual(shop)
    yield Step("upload, until it answers", "HTTP", is_bulk=True), answering
    yield Step("upload, until ready", "HTTP", is_bulk=True), ready
    yield from shop.answers("answer", alone(questions))
    yield shop.terminal_chat(questions[:1])
    cases = shop.folder / "cases.jsonl"
    cases.write_text("\n".join(json.dumps({"question": text, "answers": [each]}) for text, each in questions[-5:]))
    yield Step("`evaluate` 5 questions", "command"), shop.command("evaluate", cases)
    yield Step("list", "console"), shop.page("/documents")
    yield Step("show one", "console"), shop.page(f"/documents/{id}")
    file = shop.folder / "more.md"
    file.write_bytes(inputs.manual(shop.dice("more"), ADDED_PRODUCTS * shop.scale)[0])
    yield Step("`add`", "command", is_bulk=True), shop.command("add", file)
    yield Step("`add`, unchanged", "command"), shop.command("add", file)
    (added,) = shop.call("GET", "/documents", params={"q": file.name})
    yield Step("delete", "HTTP", is_bulk=True), shop.once("DELETE", f"/documents/{added['id']}")


def search(shop: Shop) -> Timings:
    questions = upload_manual(shop)[1][ASKED : ASKED + 5]
    yield Step("search", "HTTP"), median(shop.once("GET", "/search", params={"q": text}) for text, _ in questions)


def sites(shop: Shop) -> Timings:
    def crawl(path: str, **arguments: object) -> None:
        id = shop.call("POST", path, **arguments)["id"]
        until(lambda: shop.call("GET", f"/sites/{id}")["status"] not in ("queued", "crawling"))

    with website.serving(CRAWLED_PAGES * shop.scale, shop.seed) as url:
        yield Step("crawl", "HTTP", is_bulk=True), timed(lambda: crawl("/sites", json={"url": url}))
        (site,) = shop.call("GET", "/sites")
        assert site["pages"] == CRAWLED_PAGES * shop.scale, site
        path = f"/sites/{site['id']}"
        yield Step("refresh", "HTTP", is_bulk=True), timed(lambda: crawl(f"{path}/refresh"))
        yield Step("show one", "console"), shop.page(path)
        yield Step("delete", "HTTP", is_bulk=True), shop.once("DELETE", path)
    with website.serving(ADDED_PAGES * shop.scale, shop.seed) as url:
        yield Step("`add`", "command", is_bulk=True), shop.command("add", url)


def faq(shop: Shop) -> Timings:
    rows, questions = inputs.faq(shop.dice("faq"), FAQ_PRODUCTS * shop.scale)
    file = _sheet(["question", "answer"], rows)
    yield Step("import", "HTTP", is_bulk=True), shop.once("POST", "/faqs/import", files=file)
    yield Step("export", "HTTP", is_bulk=True), shop.http("GET", "/faqs/export?format=xlsx")
    entry = {"questions": ["Are you hiring?"], "answer": "Not at the moment."}
    yield Step("add one", "HTTP"), shop.once("POST", "/faqs", json=entry)
    yield from shop.answers("answer", alone(questions))
    yield Step("search", "console"), shop.page("/faq?q=clean")


def catalogue(shop: Shop) -> Timings:
    rows, seconds = import_products(shop)
    yield Step("import", "HTTP", is_bulk=True), seconds
    questions = [Question(*each) for row in shop.dice("products").sample(rows, 3) for each in questions_about(row)]
    shop.dice("order").shuffle(questions)
    yield from shop.answers("answer", alone(questions))
    yield shop.terminal_chat(questions[:1])
    file = _sheet(COLUMNS, [[*row[:3], "9.99", *row[4:]] if at % 100 == 0 else row for at, row in enumerate(rows)])
    yield Step("import, 1% changed", "HTTP", is_bulk=True), shop.once("POST", "/products/import", files=file)
    yield Step("list", "console"), shop.page("/products")
    yield Step("search", "console"), shop.page("/products?search=kettle")
    (product,) = shop.call("GET", "/products", params={"limit": 1})
    yield Step("delete one", "HTTP"), shop.once("DELETE", f"/products/{product['id']}")


def notices(shop: Shop) -> Timings:
    names = inputs.names(shop.dice("notices"), NOTICES * shop.scale)
    bodies = [{"text": f"Recall: stop using the {name}.", "products": [name]} for name in names]
    yield Step("add one", "HTTP"), median(shop.once("POST", "/notices", json=each) for each in bodies)
    yield from shop.answers("answer", alone([Question(f"is the {name} safe to use?", "Recall") for name in names]))
    yield Step("list", "console"), shop.page("/notices")


def intents(shop: Shop) -> Timings:
    tasks = inputs.tasks(shop.dice("intents"), INTENTS * shop.scale, half=0)
    rows = [[each.format(*task), "_".join(task).replace(" ", "_")] for task in tasks for each in WORDINGS]
    importing = shop.once("POST", "/intents/import", files=_sheet(["text", "intent"], rows))
    asked = [{"text": f"could you {verb} my {thing} for me"} for verb, thing in tasks[:5]]
    first, *rest = (shop.once("POST", "/intents/classify", json=each) for each in asked)
    yield Step("import, until it classifies", "HTTP", is_bulk=True), importing + first
    yield Step("classify", "HTTP"), median(rest)
    yield from shop.answers("small talk", alone([Question(f"hello{'!' * at}", "help") for at in range(ASKED)]))
    yield Step("list", "console"), shop.page("/intents")


def flows(shop: Shop) -> Timings:
    tasks = inputs.tasks(shop.dice("flows"), FLOWS * shop.scale, half=1)
    sources = {f"/flows/task_{at}": {"source": flow_source(*task)} for at, task in enumerate(tasks)}
    yield Step("save one", "HTTP"), median(shop.once("PUT", path, json=body) for path, body in sources.items())
    openings = [f"I have to {verb} my {thing}" for verb, thing in tasks[:4]]
    dialogues = [[Question(text, "Noted for") for text in (opening, *ANSWERS)] for opening in openings]
    yield from shop.answers("a form's turn", dialogues[:3])
    yield shop.terminal_chat(dialogues[3])
    yield Step("list", "console"), shop.page("/flows")
    yield Step("edit one", "console"), shop.page("/flows/edit/task_0")


def _sheet(columns: list[str], rows: list[list[str]]) -> dict[str, tuple[str, bytes]]:
    return {"file": ("sheet.csv", write_table(".csv", columns, rows))}


FEATURES = documents, search, sites, faq, catalogue, notices, intents, flows
