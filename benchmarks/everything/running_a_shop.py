"""What staff do with conversations, and with the installation."""

from statistics import median

from benchmarks.everything.knowledge import alone, import_products, upload_manual
from benchmarks.everything.shop import REPEATS, TIME_A_REPLY, Question, Shop, Step, Timings, timed
from bot.cli import app

CUSTOMER_MESSAGES = 5


def inbox(shop: Shop) -> Timings:
    yield from shop.answers("hand off", alone([Question("I want to talk to a person", "")] * 9))
    yield Step("queue", "HTTP"), shop.http("GET", "/conversations?state=waiting")
    yield Step("queue", "console"), shop.page("/inbox")
    yield Step("search", "HTTP"), shop.http("GET", "/conversations?q=warranty")
    yield Step("search", "console"), shop.page("/inbox?q=the")
    with shop.widget() as page:
        page.get_by_role("button", name="Talk to a person").click()
        page.get_by_text("Waiting for a person").wait_for()
        path = f"/conversations/{page.evaluate('JSON.parse(Object.values(localStorage)[0]).id')}"
        sent, shown = [], []
        for at in range(REPEATS):
            page.evaluate(TIME_A_REPLY, 1)
            sent.append(shop.once("POST", f"{path}/replies", json={"text": f"Reply {at}. Does that help?"}))
            shown.append(page.evaluate("took"))
    yield Step("an agent's reply", "HTTP"), median(sent)
    yield Step("an agent's reply", "widget"), median(shown)
    yield Step("show a conversation", "console"), shop.page(path)
    yield Step("resolve", "HTTP"), shop.once("POST", f"{path}/transitions", json={"event": "resolve"})


def analytics(shop: Shop) -> Timings:
    yield Step("90 days", "HTTP"), shop.http("GET", "/analytics?days=90")
    yield Step("90 days", "console"), shop.page("/analytics?days=90")
    yield Step("export 90 days", "HTTP"), shop.http("GET", "/analytics/export?days=90&table=sources")


def learning(shop: Shop) -> Timings:
    yield Step("open questions", "HTTP"), shop.http("GET", "/learning/groups")
    yield Step("open questions", "console"), shop.page("/learning")
    path = f"/learning/groups/{shop.call('GET', '/learning/groups')[0]['id']}"
    yield Step("show a group", "console"), shop.page(path)
    answer = {"questions": ["Do you offer gift wrapping?"], "answer": "Yes, for any order."}
    yield Step("answer a group", "HTTP"), shop.once("POST", f"{path}/faq", json=answer)


def privacy(shop: Shop) -> Timings:
    id = shop.conversation()
    for at in range(CUSTOMER_MESSAGES * shop.scale):
        shop.call("POST", f"/conversations/{id}/messages", json={"text": f"thanks{'!' * at}"})
    yield Step("find a customer", "HTTP"), shop.http("POST", "/privacy/search", json={"customer": "ada@example.org"})
    yield Step("find a customer", "console"), shop.page(f"/privacy?conversation={id}")
    yield Step("export", "HTTP", is_bulk=True), shop.http("POST", "/privacy/export", json={"customer": id})
    yield Step("erase", "HTTP"), shop.once("POST", "/privacy/erasure", json={"customer": id})


def backup(shop: Shop) -> Timings:
    _stock(shop)
    file = shop.folder / "backup"
    yield Step("`backup`", "command", is_bulk=True), shop.command("backup", file)
    yield Step("`restore`", "command", is_bulk=True), shop.command("restore", file, data=shop.folder / "restored")


def doctor(shop: Shop) -> Timings:
    yield Step("`doctor`", "command"), shop.command("doctor")


def start_up(shop: Shop) -> Timings:
    _stock(shop)
    yield Step("stop `serve`", "command"), timed(shop.stop)
    names = [each.callback.__name__.replace("_", "-") for each in app.registered_commands if each.callback]
    commands = [[], *([name] for name in names)]
    slowest = max(median(shop.command(*each, "--help") for _ in range(3)) for each in commands)
    yield Step("the slowest `--help`", "command"), slowest
    yield Step("start `serve`", "command"), timed(shop.start)
    question = {"question": upload_manual(shop)[1][-6].text}
    yield Step("the first answer", "HTTP"), shop.once("POST", "/ask", json=question)


def _stock(shop: Shop) -> None:
    """For a feature that runs alone."""
    upload_manual(shop)
    import_products(shop)


FEATURES = inbox, analytics, learning, privacy, backup, doctor, start_up
