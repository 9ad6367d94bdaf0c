"""What admins see and do."""

import re
from zipfile import ZipFile

import pytest
from fastapi.routing import iter_route_contexts
from playwright.sync_api import expect

from bot.identity import Identities
from bot.web.access import SIGN_IN_COOKIE
from tests.privacy.traces import FLOW, traces
from tests.support.axe import assert_accessible
from tests.support.product import serving
from tests.support.waiting import wait_for

SECRET = "a-secret-that-an-admin-stored"


@pytest.fixture(scope="module")
def shop(models, tmp_path_factory):
    with serving(models, data=tmp_path_factory.mktemp("data"), allow_private_addresses=True) as shop:
        yield shop


def test_an_admin_exports_and_erases_a_customer_and_sets_the_retention(shop, new_page):
    app = shop.services
    chats = [app.conversations.start("web", name=name, email=f"{name}@example.com")[0] for name in ("zqxjvw", "bob")]
    for chat in chats:
        app.agent_says(chat, "We have written to <b>bob@example.com</b>.", "ada@example.com")
    sign_in = app.accounts.create_admin(app.accounts.new_setup_token(), "ada@example.com", "a long password")
    page = new_page()
    page.context.add_cookies([{"name": SIGN_IN_COOKIE, "value": sign_in, "url": shop.url}])
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{shop.url}/console/privacy")
    page.get_by_label("Customer").fill("Bob@example.com")
    page.get_by_role("button", name="Find").click()
    expect(page.locator("#found")).to_contain_text("1 conversation")
    assert_accessible(page)

    page.get_by_role("link", name="Export or erase").click()
    expect(page.locator("#found")).to_contain_text("zqxjvw")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    assert b"zqxjvw@example.com" in ZipFile(download.value.path()).read("conversations.json")
    page.get_by_role("button", name="Erase").click()
    expect(page.locator("#erased")).to_have_text("Erased 1 conversation.")
    assert traces(app, "zqxjvw") == set()

    assert shop.admin.get("/privacy/retention").json() == {"days": None}
    page.get_by_label("Days to keep").fill("90")
    page.get_by_role("button", name="Save").click()
    wait_for(lambda: shop.admin.get("/privacy/retention").json() == {"days": 90})
    assert {shop.admin.put("/privacy/retention", json={"days": days}).status_code for days in (0, -1, True)} == {422}


def test_no_page_or_route_gives_a_stored_secret_back(shop):
    mail = {"host": "mail.example.com", "username": "shop", "password": SECRET, "sender": "help@example.com"}
    answers = [
        shop.admin.put("/desk/mail", json=mail).raise_for_status(),
        shop.admin.put("/connections/workshop", json={"address": shop.url, "key": SECRET}).raise_for_status(),
        shop.admin.put("/flows/workshop", json={"source": FLOW}).raise_for_status(),
        shop.admin.put("/desk/mail", json=mail | {"password": f"{SECRET}é", "port": "none"}),
        shop.admin.put("/connections/workshop", json={"key": f"{SECRET}é"}),
    ]
    identity_secret = Identities(shop.services.preferences).new_secret()
    paths = [route.path for route in iter_route_contexts(shop.app.routes) if "GET" in (route.methods or ())]
    answers += [shop.admin.get(shop.url + re.sub("{.*?}", "workshop", path)) for path in paths]
    shown = {answer.url.path: answer.text for answer in answers if answer.is_success}
    assert "mail.example.com" in shown["/console/desk"] and "workshop" in shown["/api/v1/connections"]
    assert [each.url for each in answers if SECRET in each.text or identity_secret in each.text] == []
