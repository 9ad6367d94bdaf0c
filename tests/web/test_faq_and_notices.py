"""The FAQ and notices through the API, a live conversation and the console. One server serves them all."""

import httpx
import pytest
from playwright.sync_api import expect

from bot import phrases
from bot.web.access import SIGN_IN_COOKIE
from tests.support.product import serving

FILE = b"question,answer,owner\nDo you sell gift cards?,Yes: from 25.,Al\nAre you a robot?,I am Robin.,Al\n"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def _server(models, tmp_path_factory):
    with serving(models, data=tmp_path_factory.mktemp("data")) as shop:
        accounts = shop.services.accounts
        yield shop, accounts.create_admin(accounts.new_setup_token(), "ada@example.com", "a long password")


@pytest.fixture
def shop(_server):
    shop, _ = _server
    yield shop
    for path in ("/faqs", "/notices"):
        for each in shop.admin.get(path).json():
            shop.admin.delete(f"{path}/{each['id']}").raise_for_status()


@pytest.fixture
def page(_server, shop, new_page):
    page, errors = new_page(timezone_id="Asia/Tokyo"), []
    page.context.add_cookies([{"name": SIGN_IN_COOKIE, "value": _server[1], "url": shop.url}])
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda line: errors.append(line.text) if "Security Policy" in line.text else None)
    page.on("dialog", lambda dialog: dialog.accept())
    yield page
    assert errors == []


def import_file(shop, content, **params):
    return shop.admin.post("/faqs/import", files={"file": ("faq.csv", content)}, params=params)


def test_an_import_can_be_asked_at_once_and_a_preview_cannot(shop):
    assert import_file(shop, FILE, preview=True).json()["added"] == 2
    assert shop.ask("Can I buy a gift card?")["kind"] == "decline"
    assert import_file(shop, FILE).json()["unused_columns"] == ["owner"]
    assert shop.ask("Hi! Do you have gift cards for sale?")["text"] == "Yes: from 25."
    assert shop.ask("are you a robot")["text"] == "I am Robin."
    assert import_file(shop, shop.admin.get("/faqs/export?format=xlsx").content).json()["unchanged"] == 2


def test_a_forgotten_or_misspelt_audience_publishes_nothing(shop):
    entry = {"questions": ["What is the door code?"], "answer": "1234"}
    path = f"/faqs/{shop.admin.post('/faqs', json=entry | {'audience': 'staff'}).json()['id']}"
    assert shop.admin.put(path, json=entry).json()["audience"] == "staff"
    shop.admin.delete(path)
    for stray in ({"data": {"audiance": "staff"}}, {"params": {"audience": "staff"}}):
        refused = shop.admin.post("/documents", files={"file": ("codes.txt", b"It is 1234.")}, **stray)
        assert (refused.status_code, "form fields" in refused.json()["detail"]) == (422, True)


def test_bad_requests_are_explained(shop):
    assert "Row 4" in import_file(shop, FILE + b"Why?,,\n").json()["detail"]
    for path, body in [
        ("/faqs", {"questions": [], "answer": "A"}),
        ("/faqs", {"questions": ["Q\0"], "answer": "A"}),
        ("/faqs", {"questions": ["Q"], "answer": "A", "audiance": "draft"}),
        ("/notices", {"text": "Late.", "topics": ["post"], "ends_at": "2999-01-01T10:00"}),
    ]:
        assert shop.admin.post(path, json=body).status_code == 422
    assert shop.admin.delete(f"/faqs/{10**30}").status_code == 404
    for path in ("faqs", "faqs/export", "notices"):
        assert httpx.get(f"{shop.url}/api/v1/{path}").status_code == 401


def test_a_conversation_presses_a_near_entry_and_hears_a_notice(shop):
    question = "How do I cancel my order for a bike that has already left the workshop with the courier?"
    shop.admin.post("/faqs", json={"questions": [question], "answer": "Refuse the parcel."}).raise_for_status()
    customer = shop.customer()
    near = customer.say("How do I cancel my bike insurance?")
    assert near["text"] == phrases.DECLINES["near"]
    assert customer.say(near["buttons"][0]["label"])["text"] == "Refuse the parcel."
    shop.admin.post("/notices", json={"text": "Couriers are on strike.", "topics": ["courier"]}).raise_for_status()
    assert customer.say(question)["text"] == "Couriers are on strike.\n\nRefuse the parcel."
    assert customer.say("How long will that take?")["text"] == "Couriers are on strike."
    assert customer.say("Do you sell helmets?")["kind"] == "decline"


def test_the_console_previews_an_import_then_edits_an_entry(shop, page):
    page.goto(f"{shop.url}/console/faq")
    page.set_input_files("#files", {"name": "a.csv", "mimeType": "text/csv", "buffer": FILE + f"{MARKUP},B,".encode()})
    expect(page.locator("#changes")).to_contain_text(MARKUP)
    assert shop.admin.get("/faqs").json() == []
    page.click("#apply")
    expect(page.locator(".entry").first).to_contain_text(MARKUP)
    page.get_by_role("searchbox").fill("gift")
    expect(page.locator(".entry")).to_have_count(1)
    page.click(".entry")
    page.fill("[name=questions]", "Do you sell gift cards?\nAre you a robot?")
    page.click("#save")
    expect(page.locator("#problems")).to_contain_text("already answers")
    page.fill("[name=questions]", "Gift cards?\n\nVouchers?")
    page.get_by_label("Staff only", exact=True).check()
    page.click("#save")
    expect(page.locator(".entry").last).to_contain_text("Staff only")
    assert shop.admin.get("/faqs?q=gift").json()[0]["questions"] == ["Gift cards?", "Vouchers?"]


def test_the_console_keeps_a_notices_end_in_the_admins_time_zone(shop, page):
    page.goto(f"{shop.url}/console/notices/new")
    page.fill("[name=text]", MARKUP)
    page.fill("[name=topics]", "delivery")
    page.fill("[name=ends_at]", "2999-01-01T10:00")
    page.click("#save")
    expect(page.locator(".entry")).to_contain_text(MARKUP)
    assert shop.admin.get("/notices").json()[0]["ends_at"] == "2999-01-01T01:00:00Z"
    page.get_by_role("link", name="Edit").click()
    expect(page.locator("[name=ends_at]")).to_have_value("2999-01-01T10:00")
    page.click("#delete")
    expect(page.get_by_text("No notices")).to_be_visible()
