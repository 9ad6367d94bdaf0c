"""Every console page, in Chromium, with markup stored wherever anyone can type."""

import csv
import io
import json
from urllib.parse import parse_qs, urlsplit

import pytest
from fastapi.routing import iter_route_contexts

from bot.web.access import SIGN_IN_COOKIE
from dialogues.attachments import Upload
from tests.support.axe import assert_accessible
from tests.support.product import serving
from tests.support.waiting import wait_for
from tests.support.website import serving_website

# It leaves any attribute, text area or title, and is too long for a phone's width.
HOSTILE = "\"'></textarea></title><img injected src=x onerror=alert(1)>{{7*7}}" + "W" * 30
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}
LINKS = "() => [...document.querySelectorAll('a[href]')].map((link) => link.href)"
SCROLLS_SIDEWAYS = "() => [document.documentElement, ...document.querySelectorAll('main')].some((each) => each.scrollWidth > each.clientWidth)"  # noqa: E501


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def store_knowledge(shop, call, website):
    name = HOSTILE.replace("/", "")
    shop.upload(f"{name}.md", f"# Warranty \\{name}\n\nThe warranty lasts 37 months. `{HOSTILE}`".encode())
    call("POST", "/faqs", questions=[f"Where is {HOSTILE}?"], answer=f"{HOSTILE} [here](javascript:alert(1))")
    call("POST", "/notices", text=HOSTILE, topics=[f"recall {name[:40]}"])
    for path, rows in {
        "/products/import": [("name", "price", "description", name), (HOSTILE, "10", HOSTILE, HOSTILE)],
        "/intents/import": [("text", "intent"), (HOSTILE, "odd"), (f"more {HOSTILE}", "odd")],
    }.items():
        shop.admin.post(path, files={"file": (f"{name}.csv", table(*rows))}).raise_for_status()
    said = json.dumps(HOSTILE.replace("{{7*7}}", ""))
    call("PUT", "/flows/odd", source=f"title: {said}\nexamples: [{said}]\nsteps:\n  - say: {said}\n")
    escaped = HOSTILE.replace("<", "&lt;")
    website.pages["/"] = f"<title>{escaped}</title><h1>{escaped}</h1><p>Parcels leave on Mondays. {escaped}</p>"
    site = call("POST", "/sites", url=website.url)
    wait_for(lambda: call("GET", f"/sites/{site['id']}")["pages"])


def store_conversations(shop, call):
    app = shop.services
    for handed_off in (False, True):
        id, _ = app.conversations.start("web", "visitor:1", {"id": HOSTILE, "name": HOSTILE}, HOSTILE)
        app.desk.customers.report_page(id, f"https://shop.example/?q={HOSTILE}", HOSTILE)
        app.customer_says(id, "How long is the warranty?", None)
        app.desk.customers.thumb(id, 2, -1)
        app.desk.customers.rate(id, 1, HOSTILE)
        app.customer_says(id, f"Do you serve breakfast? {HOSTILE}", None)
        call("POST", f"/conversations/{id}/messages/2/wrong")
        if handed_off:
            app.customer_says(id, "", None, [Upload(f"{HOSTILE}.html", HOSTILE.encode())])
            call("POST", f"/conversations/{id}/replies", text=HOSTILE)
            call("POST", f"/conversations/{id}/notes", text=HOSTILE)
    waiting = shop.customer()
    waiting.say("Talk to a person")
    waiting.say(HOSTILE)
    wait_for(lambda: call("GET", "/learning/groups"))


@pytest.fixture(scope="module")
def hostile_shop(models, tmp_path_factory):
    data = tmp_path_factory.mktemp("hostile")
    with serving(models, data=data, allow_private_addresses=True) as shop, serving_website() as website:

        def call(method, path, **body):
            response = shop.admin.request(method, path, json=body)
            assert response.is_success, response.text
            return response.content and response.json()

        store_knowledge(shop, call, website)
        store_conversations(shop, call)
        call("POST", "/keys", name=HOSTILE[:60])
        call("POST", "/invitations", email="\"'><img/injected>@example.com")
        yield shop


def test_every_page_keeps_text_as_text_and_is_accessible_on_any_screen(hostile_shop, new_page):
    shop, page, faults = hostile_shop, new_page(), []
    accounts = shop.services.accounts
    cookie = accounts.create_admin(accounts.new_setup_token(), "ada@example.com", "a long password")
    page.context.add_cookies([{"name": SIGN_IN_COOKIE, "value": cookie, "url": shop.url}])
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    page.on("console", lambda said: said.type == "error" and faults.append(f"{page.url}: {said.text}"))
    routes = [each for each in iter_route_contexts(shop.app.routes) if "GET" in each.methods]

    addresses, seen = [f"{shop.url}/console/{path}" for path in ("sign-in", "inbox")], set()
    for address in addresses:
        parts = urlsplit(address)
        route = next(each for each in routes if each.path_regex.match(parts.path))
        query = parse_qs(parts.query)
        kind = (route.path, *query.get("tab", ()), *sorted(query.keys() & {"name", "question"}))
        if "conversations" in route.path:
            kind += (parts.path,)
        if kind in seen:
            continue
        seen.add(kind)
        page.set_viewport_size(DESKTOP)
        assert page.goto(address).ok, address
        if page.locator("[injected], [href^='javascript:']").count():
            faults.append(f"{address}: text became markup")
        try:
            assert_accessible(page)
        except AssertionError as violations:
            faults.append(str(violations))
        page.set_viewport_size(PHONE)
        if page.evaluate(SCROLLS_SIDEWAYS):
            faults.append(f"{address}: wider than a phone")
        addresses += [link for link in page.evaluate(LINKS) if link.startswith(f"{shop.url}/console/")]

    assert not faults, "\n".join(faults)
    pages = {each.path for each in routes if each.name.endswith("_page") and each.path.startswith("/console")}
    assert pages <= {path for path, *_ in seen}


def test_exports_keep_text_as_text(hostile_shop):
    def exported(name):
        text = hostile_shop.admin.get("/analytics/export", params={"table": name}).content.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))

    days = exported("days")
    assert (len(days), sum(int(day["conversations"]) for day in days)) == (30, 3)
    assert sum(int(day["handoffs_person"]) for day in days) == 1
    assert "2" in [row["thumbs_down"] for row in exported("sources") if "injected" in row["document"]]
