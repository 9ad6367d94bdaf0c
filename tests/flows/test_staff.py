"""Editing flows through the API and the console."""

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.product import ADMIN_TOKEN, serving

KNOCK = "title: Knock\nexamples: [knock knock]\nsteps:\n  - say: Who's there?\n"


@pytest.fixture(scope="module")
def shop(models, tmp_path_factory):
    with serving(models, data=tmp_path_factory.mktemp("staff"), allow_private_addresses=True) as shop:
        yield shop


def test_an_edit_reaches_every_process_and_a_broken_one_changes_nothing(start_shop, backend):
    first, second = start_shop(**backend), start_shop(**backend)
    customer = second.customer()
    assert customer.say("where is my order")["kind"] == "prompt"
    first.admin.put("/flows/knock", json={"source": KNOCK}).raise_for_status()
    refusal = first.admin.put("/flows/knock", json={"source": KNOCK + "  - goto: nowhere"})
    assert (refusal.status_code, refusal.json()["detail"][:30]) == (422, "Line 5: Unknown step 'nowhere'")
    assert customer.say("knock knock")["text"].startswith("Who's there?\n\nNow, back")
    assert second.admin.get("/flows/knock").json() == {"source": KNOCK}
    first.admin.delete("/flows/order_status").raise_for_status()
    assert second.admin.get("/flows").json() == {"knock": "Knock"}


@pytest.mark.parametrize("path", ["/api/v1/flows", "/api/v1/connections"])
def test_only_staff_see_flows(shop, path):
    assert httpx.get(shop.url + path).status_code == 401


def test_rasas_routes_are_off_without_a_token(shop):
    assert httpx.post(f"{shop.url}/model/parse?token=", json={"text": "hi"}).status_code == 404


@pytest.mark.parametrize(
    "address", ["shop.example.com", "http://me:hunter2@127.0.0.1", "http://127.0.0.1/?key=hunter2"]
)
def test_a_connections_address_holds_no_secret(shop, address):
    refusal = shop.admin.put("/connections/shop", json={"address": address, "key": "hunter2"})
    assert refusal.status_code == 422
    assert "hunter2" not in refusal.text


def test_the_console_checks_draws_and_applies_a_flow(shop, new_page):
    page = new_page(extra_http_headers={"Authorization": f"Bearer {ADMIN_TOKEN}"})
    page.goto(f"{shop.url}/console/flows")
    page.get_by_role("link", name="New flow").click()
    expect(page.locator("#graph .step-choose")).to_contain_text("Shall we call")
    page.get_by_label("Name").fill("knock")
    page.get_by_label("The flow, in YAML").fill(KNOCK + "  - shout: <b>hi</b>")
    expect(page.locator("#graph")).to_contain_text("Line 5: Unknown step 'shout'")
    page.get_by_label("The flow, in YAML").fill(KNOCK + "  - say: <b>hi</b>")
    expect(page.locator("#graph .step-say").last).to_contain_text("<b>hi</b>")
    page.get_by_role("button", name="Save and apply").click()
    expect(page.get_by_role("status")).to_have_text("Saved, and live.")
    assert shop.ask("knock knock")["text"].startswith("Who's there?")


def test_the_console_connects_a_shop_and_never_shows_its_key(shop, new_page, remote):
    page = new_page(extra_http_headers={"Authorization": f"Bearer {ADMIN_TOKEN}"})
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{shop.url}/console/flows")
    page.get_by_label("Address").fill(f"{remote.url}/admin/orders")
    page.get_by_label("Key").fill("hunter2")
    page.get_by_role("button", name="Connect").click()
    expect(page.get_by_role("button", name="Delete shopify")).to_be_visible()
    assert "hunter2" not in page.content() + shop.admin.get("/connections").text
    shop.customer().say("where is my order 1001? I'm ada@example.com")
    assert remote.requests[0].path.startswith("/admin/api/")
    assert remote.requests[0].headers["X-Shopify-Access-Token"] == "hunter2"
