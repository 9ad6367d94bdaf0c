"""Invitations, API keys and the audit log, as an admin uses them."""

import httpx
import pytest
from playwright.sync_api import expect

from bot.web.access import SIGN_IN_COOKIE
from tests.support.axe import assert_accessible
from tests.support.product import serving

PASSWORD = "a long password"


@pytest.fixture(scope="module")
def office(models, tmp_path_factory):
    with serving(models, data=tmp_path_factory.mktemp("office")) as shop:
        accounts = shop.services.accounts
        shop.admin_cookie = accounts.create_admin(accounts.new_setup_token(), "ada@example.com", PASSWORD)
        yield shop


def test_an_admin_invites_an_agent_and_later_deactivates_them(office, new_page):
    admin, agent = new_page(), new_page(viewport={"width": 375, "height": 700})
    admin.context.add_cookies([{"name": SIGN_IN_COOKIE, "value": office.admin_cookie, "url": office.url}])
    admin.goto(f"{office.url}/console/staff")
    admin.get_by_label("E-mail address").fill("Bob@Example.com")
    admin.get_by_role("button", name="Invite").click()
    expect(admin.get_by_role("dialog")).to_be_visible()
    link = admin.locator("dialog code").inner_text()

    agent.goto(link)
    assert_accessible(agent)
    agent.get_by_label("Password").fill(PASSWORD)
    agent.get_by_role("button", name="Create account").click()
    agent.get_by_role("button", name="Menu").click()
    expect(agent.locator("#menu a")).to_have_text(["Learning", "Playground"])
    assert httpx.get(link).status_code == 401

    customer = office.customer()
    agent.request.post(f"{customer.url}/replies", data={"text": "Bob here."})
    assert customer.transcript()["state"] == "agent"

    admin.get_by_role("button", name="Done").click()
    admin.on("dialog", lambda dialog: dialog.accept())
    rows = admin.get_by_role("listitem")
    rows.filter(has_text="bob@example.com").get_by_role("button", name="Deactivate").click()
    expect(rows.filter(has_text="bob@example.com")).to_contain_text("Deactivated")
    assert customer.transcript()["state"] == "waiting"
    assert agent.request.get(f"{office.url}/api/v1/conversations").status == 401

    rows.filter(has_text="ada@example.com").get_by_role("button", name="Deactivate").click()
    expect(admin.locator("#problems")).to_contain_text("last admin")


def test_a_key_has_its_role_until_it_is_revoked(office):
    key = office.admin.post("/keys", json={"name": "Phone app", "role": "agent"}).json()
    as_key = {"Authorization": f"Bearer {key['key']}"}
    assert office.admin.get("/conversations", headers=as_key).status_code == 200
    assert office.admin.post("/keys", json={"name": "Mine", "role": "admin"}, headers=as_key).status_code == 403
    assert key["key"] not in office.admin.get("/keys").text
    for name in ("Phone app", " ", "a\0b", "x" * 61):
        assert office.admin.post("/keys", json={"name": name}).status_code == 422

    office.admin.delete(f"/keys/{key['id']}").raise_for_status()
    assert office.admin.get("/conversations", headers=as_key).status_code == 401


def test_the_log_has_each_change_but_no_trial_refusal_or_text(office):
    key = office.admin.post("/keys", json={"name": "Importer", "role": "admin"}).json()["key"]
    customer, faq = office.customer(), {"file": ("faq.csv", "question,answer\nOpen when?,At nine.")}
    with httpx.Client(base_url=office.admin.base_url, headers={"Authorization": f"Bearer {key}"}, timeout=90) as api:
        notice = api.post("/notices", json={"text": "Recalled.", "topics": ["brakes"]}).json()["id"]
        api.post(f"/conversations/{customer.id}/replies", json={"text": "Your code is 4711."})
        api.post("/faqs/import?preview=true", files=faq).raise_for_status()
        api.post("/intents/classify", json={"text": "hello"}).raise_for_status()
        api.post("/notices", json={})
        api.delete(f"/notices/{notice}?preview=true")

    log = office.admin.get("/audit", params={"actor": "key Importer"}).json()
    assert [(change["action"], change["target"]) for change in reversed(log)] == [
        ("add notice", f"/notices/{notice}"),
        ("reply", f"/conversations/{customer.id}/replies"),
        ("delete notice", f"/notices/{notice}"),
    ]
    everything = office.admin.get("/audit").text
    assert "Importer: admin" in everything
    assert key not in everything
