"""The admin's and the agent's journeys in Chromium."""

import pytest
from playwright.sync_api import expect

from bot.web.access import SIGN_IN_COOKIE
from tests.support.axe import assert_accessible
from tests.support.waiting import wait_for

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def visit(shop, new_page):
    errors = []

    def as_role(role, path):
        page = new_page()
        page.context.add_cookies([{"name": SIGN_IN_COOKIE, "value": shop.sign_ins[role], "url": shop.url}])
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: errors.append(line.text) if "Security Policy" in line.text else None)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{shop.url}/console/{path}")
        return page

    yield as_role
    assert errors == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_an_admin_publishes_an_agents_reply_once_its_mask_is_gone(shop, visit):
    customer = shop.customer()
    customer.say(f"Do you offer gift wrapping? {MARKUP}")
    shop.admin.post(f"/conversations/{customer.id}/replies", json={"text": "We do. I have added it to order 48213."})
    wait_for(lambda: shop.admin.get("/learning/groups").json())
    page = visit("admin", "learning")
    assert_accessible(page)
    page.get_by_role("link", name=MARKUP).click()
    expect(page.locator("#masks")).to_contain_text("[order number]")
    press(page, "Publish as an FAQ entry")
    expect(page.locator("#refusal")).to_contain_text("still has [order number]")
    assert_accessible(page)
    page.locator("[name=questions]").fill("Do you offer gift wrapping?")
    page.locator("[name=answer]").fill("We do.")
    press(page, "Publish as an FAQ entry")
    expect(page.locator("#verdict")).to_contain_text("passes")
    page.get_by_role("link", name="Try it").click()
    expect(page.locator(".turn")).to_contain_text("We do.")


def test_an_agent_marks_a_reply_and_an_admin_blocks_its_passage(shop, visit):
    customer = shop.customer()
    customer.say("How long does delivery to the mainland take?")
    page = visit("agent", f"conversations/{customer.id}")
    page.get_by_role("link", name="Mark wrong").click()
    press(page, "Mark this reply wrong")
    expect(page.get_by_text("Fails")).to_be_visible()
    expect(page.get_by_role("button", name="Block")).to_have_count(0)

    page = visit("admin", "learning?tab=wrong")
    page.get_by_role("link", name="How long does delivery").click()
    press(page, "Block this passage")
    expect(page.get_by_text("Passes")).to_be_visible()
    assert_accessible(page)
    page.goto(f"{shop.url}/console/learning?tab=blocked")
    press(page, "Unblock")
    expect(page.get_by_text("Nothing is blocked")).to_be_visible()
    page.goto(f"{shop.url}/console/tests")
    page.get_by_label("Question").fill("Do you sell kayaks?")
    page.get_by_label("The bot").select_option("declines")
    press(page, "Add the case")
    expect(page.get_by_role("link", name="kayaks")).to_be_visible()
    press(page, "Run all")
    expect(page.get_by_text("Got: Delivery to the mainland")).to_be_visible()
    assert_accessible(page)


def test_an_admin_edits_a_phrase_and_an_intent_and_tries_them(shop, visit):
    page = visit("admin", "phrases")
    page.get_by_label("The customer says hello").fill(f"Ahoy {MARKUP}")
    press(page, "Save")
    expect(page.locator("#saved")).to_contain_text("Saved")
    assert_accessible(page)

    page.goto(f"{shop.url}/console/playground?question=Hello")
    expect(page.locator(".turn")).to_contain_text(f"Ahoy {MARKUP}")
    page.get_by_label("Message").fill("Does the warranty cover scratches on the mudguards?")
    press(page, "Send")
    expect(page.get_by_text("sure, needs").last).to_be_visible()
    assert_accessible(page)
    press(page, "Warranty")
    expect(page.locator(".turn").nth(2)).to_contain_text("37 months")

    page.goto(f"{shop.url}/console/intents/edit")
    page.get_by_label("Name").fill("bikes/hire")
    page.get_by_label("Examples").fill("Can I rent a bike?\n\nI want to hire one for a day")
    assert_accessible(page)
    press(page, "Save")
    page.get_by_label("A message to try").fill("Do you rent out bikes?")
    press(page, "Classify")
    expect(page.locator("#progress")).to_contain_text("Intent: bikes/hire")
    assert_accessible(page)
    page.get_by_role("link", name="bikes/hire").click()
    press(page, "Delete this intent")
    page.wait_for_url("**/console/intents")
    assert "bikes/hire" not in shop.admin.get("/intents").json()
