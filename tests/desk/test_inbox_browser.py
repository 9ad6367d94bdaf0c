"""The inbox and the desk's settings in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from bot.phrases import PERSON_BUTTON
from bot.web.access import SIGN_IN_COOKIE
from dialogues.states import Move
from tests.support.axe import assert_accessible
from tests.support.waiting import wait_for

MARKUP = "<img src=x onerror=alert(1)> **bold**"
QUESTION = "How long does the warranty last?"


@pytest.fixture
def page_of(shop, new_page):
    """A script error or a breach of the content policy fails the test."""
    errors = []

    def signed_in(name):
        page = new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(60_000)
        page.context.add_cookies([{"name": SIGN_IN_COOKIE, "value": shop.sign_ins[name], "url": shop.url}])
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: errors.append(line.text) if "Security Policy" in line.text else None)
        return page

    yield signed_in
    assert errors == []


@pytest.fixture
def page(page_of):
    return page_of("sam")


@pytest.fixture
def waiting_customer(shop):
    customer = shop.customer()
    customer.say(PERSON_BUTTON)
    return customer


def agent_texts(customer):
    return [each["text"] for each in customer.transcript()["messages"] if each["role"] == "agent"]


def test_the_inbox_updates_by_itself_with_the_urgent_first(shop, page):
    page.goto(f"{shop.url}/console/inbox")
    expect(page.get_by_text("Nobody is waiting")).to_be_visible()

    shop.customer().say(PERSON_BUTTON)
    hurried = shop.customer()
    shop.services.move(hurried.id, Move("hand_off", "bot", "urgent: smoke"))
    hurried.say(MARKUP)

    tickets = page.get_by_role("listitem")
    expect(tickets).to_contain_text([MARKUP, "The customer asked for a person"])
    expect(tickets.first).to_contain_text(re.compile(r"waiting .* min.*Urgent.*Smoke", re.DOTALL))
    expect(tickets.last).not_to_contain_text("Urgent")
    expect(page.get_by_role("link", name="Inbox 2 waiting")).to_be_visible()

    page.context.clear_cookies()
    expect(page).to_have_url(f"{shop.url}/console/sign-in")


def test_a_live_conversation_keeps_the_draft_and_offers_the_allowed_moves(shop, page, waiting_customer):
    page.goto(f"{shop.url}/console/conversations/{waiting_customer.id}")
    draft, log, moves = page.get_by_label("Reply", exact=True), page.get_by_role("log"), page.locator("[data-event]")
    expect(moves).to_have_text(["Take over", "Hand back to bot", "Resolve"])

    draft.fill("Hello,")
    waiting_customer.say(MARKUP)
    expect(log).to_contain_text(MARKUP)
    expect(draft).to_be_focused()
    page.reload()
    expect(draft).to_have_value("Hello,")

    draft.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    for key in ("End", "Shift+Enter", "A", "Enter"):
        draft.press(key)
    expect(draft).to_have_value("")
    expect(moves).to_have_text(["Hand back to bot", "Resolve"])
    expect(log.get_by_role("article")).to_have_count(4)
    messages = waiting_customer.transcript()["messages"]
    assert [each["text"] for each in messages if each["role"] == "agent"] == ["Hello,\nA"]

    for button, state, left in [
        ("Hand back to bot", "bot", ["Take over", "Resolve"]),
        ("Resolve", "resolved", ["Take over"]),
        ("Take over", "agent", ["Hand back to bot", "Resolve"]),
    ]:
        page.get_by_role("button", name=button).click()
        expect(moves).to_have_text(left)
        assert waiting_customer.transcript()["state"] == state


def test_a_burst_of_messages_shows_each_once_and_follows_unless_scrolled_up(shop, page, waiting_customer):
    page.goto(f"{shop.url}/console/conversations/{waiting_customer.id}")
    texts = [f"Message {number}" for number in range(25)]
    for text in texts:
        shop.services.customer_says(waiting_customer.id, text, None)
    shown = page.locator(".from-customer .bubble")
    expect(shown).to_have_text([PERSON_BUTTON, *texts])
    expect(shown.last).to_be_in_viewport()
    page.set_viewport_size({"width": 375, "height": 500})
    expect(shown.last).to_be_in_viewport()

    shown.first.hover()
    shop.services.customer_says(waiting_customer.id, "One more", None)
    expect(shown.last).to_have_text("One more")
    expect(shown.first).to_be_in_viewport()


def test_a_failed_send_keeps_the_draft_and_the_page_catches_up(shop, page, waiting_customer):
    page.goto(f"{shop.url}/console/conversations/{waiting_customer.id}")
    draft = page.get_by_label("Reply", exact=True)
    draft.fill("a" * 8001)
    draft.press("Enter")
    expect(page.get_by_text(re.compile(r"Not sent.*8000 characters"))).to_be_visible()
    expect(draft).to_have_value("a" * 8001)

    page.context.set_offline(True)
    draft.fill("Sorry for the wait.")
    draft.press("Enter")
    expect(page.get_by_text("Not sent. Deskhand cannot be reached.")).to_be_visible()
    waiting_customer.say("Is anybody there?")
    expect(page.get_by_text("this page may be out of date")).to_be_visible()

    page.context.set_offline(False)
    expect(page.get_by_role("log")).to_contain_text("Is anybody there?")
    expect(page.get_by_text("this page may be out of date")).to_be_hidden()
    draft.press("Enter")
    wait_for(lambda: waiting_customer.transcript()["messages"][-1]["text"] == "Sorry for the wait.")
    expect(page.get_by_text("Not sent.")).to_be_hidden()


def test_an_agents_journey_from_a_suggestion_to_a_transfer(shop, page, waiting_customer):
    shop.admin.put("/desk/saved-replies", json={"replies": [{"name": "Sorry", "text": f"Sorry! {MARKUP}"}]})
    shop.services.desk.customers.report_page(waiting_customer.id, "https://shop.test/bikes", MARKUP)
    waiting_customer.say(QUESTION)
    page.goto(f"{shop.url}/console/inbox")
    page.get_by_label("Search conversations").fill("warranty")
    page.keyboard.press("Enter")
    page.wait_for_url("**q=warranty")
    page.get_by_role("link", name=QUESTION).click()
    draft, log = page.get_by_label("Reply", exact=True), page.get_by_role("log")
    expect(page.get_by_role("complementary")).to_contain_text(MARKUP)
    expect(page.get_by_label("Suggestion")).to_contain_text("37 months")
    assert_accessible(page)

    page.get_by_text("Private note").click()
    draft.fill("Bought in March")
    page.get_by_role("button", name="Use", exact=True).click()
    draft.press("Enter")
    expect(draft).to_have_value("")
    draft.fill("/sor")
    draft.press("Enter")
    expect(draft).to_have_value(f"Sorry! {MARKUP}")
    page.get_by_text("Private note").click()
    page.get_by_role("button", name="Add note").click()
    expect(log).to_contain_text("Bought in March")

    page.get_by_label("Assigned to").select_option("ada@example.com")
    expect(log).to_contain_text("assigned this to ada@example.com")
    page.get_by_text("Answer", exact=True).click()
    draft.press("Enter")
    expect(page.get_by_text("Not sent. ada@example.com has this conversation")).to_be_visible()
    [sent] = agent_texts(waiting_customer)
    assert "37 months" in sent


def test_an_admin_sets_the_desk_up_and_approves_a_draft(shop, page_of, mailbox):
    page = page_of("ada")
    page.goto(f"{shop.url}/console/desk")
    page.get_by_role("radiogroup", name="Web widget").get_by_text("Suggest only").click()
    hours, mail = page.locator("[data-path=hours]"), page.locator("[data-path=mail]")
    for text, role, said in (("9-5", "alert", "24-hour clock"), ("09:00-17:00", "status", "Saved.")):
        hours.get_by_label("Monday").fill(text)
        page.keyboard.press("Enter")
        expect(hours.get_by_role(role)).to_contain_text(said)
    for name in ("host", "port", "sender"):
        mail.locator(f"[name={name}]").fill(str(mailbox.settings[name]))
    mail.get_by_label("Encryption").select_option("none")
    mail.get_by_role("button", name="e-mail me a test").click()
    expect(mail.get_by_role("status")).to_contain_text("accepted")
    assert [letter.to for letter in mailbox.letters] == [["ada@example.com"]]
    assert_accessible(page)

    customer = shop.customer()
    assert customer.say(QUESTION) is None
    page.goto(f"{shop.url}/console/conversations/{customer.id}")
    page.get_by_role("button", name="Approve and send").click()
    expect(page.get_by_role("log")).to_contain_text("Bot, approved by ada@example.com")
    assert "37 months" in customer.transcript()["messages"][-1]["text"]


def test_an_arrival_notifies_an_available_agent(shop, page):
    page.add_init_script(
        "window.Notification = class { static permission = 'granted'; constructor(t) { top.told = t } }"
    )
    page.goto(f"{shop.url}/console/inbox")
    page.locator("[data-arrival]").wait_for(state="attached")
    assert "Our team is online" in shop.customer().say(PERSON_BUTTON)["text"]
    expect(page).to_have_title(re.compile(r"^\(1\) Inbox"))
    assert page.evaluate("window.told") == "A customer is waiting"
    page.get_by_role("switch", name="Available").click()
    wait_for(lambda: shop.services.desk.presence.available() == [])
