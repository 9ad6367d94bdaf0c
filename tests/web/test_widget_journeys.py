"""What a customer does in the widget besides chatting, and what an admin sets for it."""

import re
import socket

import pytest
from playwright.sync_api import expect

from bot.desk.mail import MailServer
from bot.reply import Source
from tests.support import widget
from tests.support.axe import assert_accessible
from tests.support.product import ADMIN_TOKEN
from tests.support.waiting import wait_for
from tests.support.widget import Chat, agent_says, bot_says, embed, picture, user_token

shared_shop, shop, site, visit, chat = widget.shared_shop, widget.shop, widget.site, widget.visit, widget.chat
CATALOGUE = "Name,Price,Availability,URL\nHeron <b>kettle</b>,£42,In stock,https://shop.example.com/heron\n".encode()
IDENTIFY = "token => document.querySelector('deskhand-chat').identify(token)"


@pytest.fixture
def secret(shop):
    return shop.admin.post("/widget/identity-secret").json()["secret"]


@pytest.fixture
def mail_server(shop):
    """Only so that e-mail is offered. The desk's tests see it sent."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        server = MailServer(host="127.0.0.1", port=unused.getsockname()[1], sender="shop@example.com")
        shop.services.preferences.set("mail", server)
        yield
        shop.services.preferences.set("mail", MailServer())


def stored(shop, chat):
    return shop.services.conversations.get(chat.id)


def test_an_admin_sets_the_look_and_the_words(shop, new_page, visit, site):
    admin = new_page(extra_http_headers={"Authorization": f"Bearer {ADMIN_TOKEN}"})
    admin.goto(f"{shop.url}/console/appearance")
    expect(admin.get_by_text(f'<script src="{shop.url}/widget.js" async></script>')).to_be_visible()
    admin.get_by_label("Title").fill("</script><b>Acme")
    admin.get_by_label("Brand colour").fill("#ffdd00")
    admin.get_by_label("Greeting").fill("Welcome to Acme")
    admin.get_by_label("Suggested questions").fill("This | that?\n\nHello")
    admin.get_by_text("Wording").click()
    admin.get_by_label("Talk to a person").fill("Fetch Sam")
    admin.get_by_role("button", name="Save appearance").click()
    expect(admin.get_by_text("Saved.")).to_be_visible()
    admin.get_by_label("Origins").fill("not a site")
    admin.get_by_role("button", name="Save sites").click()
    expect(admin.get_by_text("is not a site's address")).to_be_visible()
    admin.get_by_label("Origins").fill(f"{site.url}/contact")
    admin.get_by_role("button", name="Save sites").click()
    expect(admin.get_by_label("Origins")).to_have_value(site.url)
    admin.on("dialog", lambda dialog: dialog.accept())
    admin.get_by_role("button", name="secret").click()
    expect(admin.locator("#secret")).to_have_text(re.compile("[0-9a-f]{64}"))
    secret = admin.locator("#secret").inner_text()
    assert_accessible(admin)
    admin.reload()
    assert secret not in admin.content()

    chat = visit(attributes="")
    expect(chat.panel.get_by_role("heading")).to_have_text("</script><b>Acme")
    expect(chat.panel).to_contain_text("Welcome to Acme")
    expect(chat.page.locator(".choices button")).to_have_text(["This | that?", "Hello"])
    expect(chat.page.locator(".launcher")).to_have_css("background-color", "rgb(255, 221, 0)")
    chat.button("Fetch Sam").click()
    expect(chat.panel).to_contain_text("Waiting for a person")
    expect(chat.messages.first).to_have_text("Fetch Sam")
    assert_accessible(chat.page)


def test_a_site_that_is_not_allowed_is_told_so(shop, chat, site):
    shop.admin.put("/widget/origins", json={"origins": ["shop.example.com"]}).raise_for_status()
    chat.say("Hello")
    expect(chat.panel).to_contain_text(f"This chat is not set up for {site.url}")


def test_a_product_card_a_thumb_and_a_rating(shop, visit, site):
    shop.admin.post("/products/import", files={"file": ("products.csv", CATALOGUE)}).raise_for_status()
    chat = visit(color_scheme="dark")
    chat.say("How much is the Heron kettle?")
    card = chat.page.locator(".card")
    expect(card).to_contain_text("£42 in stock")
    expect(card.get_by_role("link")).to_have_attribute("href", "https://shop.example.com/heron")
    with chat.page.expect_response("**/thumb"):
        chat.button("Not helpful").click()
    chat.page.reload()
    chat.open()
    expect(chat.button("Not helpful")).to_have_attribute("aria-pressed", "true")
    assert shop.services.conversations.messages(chat.id)[-1].thumb == -1

    chat.button("End chat").click()
    chat.button("Yes").click()
    expect(chat.button("Yes")).to_have_attribute("aria-pressed", "true")
    chat.button("Good").press("Enter")
    expect(chat.panel).to_contain_text("Thank you for your rating")
    expect(chat.button("Good")).to_be_focused()
    assert_accessible(chat.page)
    chat.page.get_by_label("Anything to add?").fill("Quick!")
    chat.button("Save").click()
    expect(chat.button("Save")).to_be_hidden()
    ended = stored(shop, chat)
    assert (ended.state, ended.confirmed, ended.rating, ended.rating_comment) == ("resolved", True, 4, "Quick!")
    assert (ended.page_url, ended.page_title) == (f"{site.url}/", "Host")
    chat.say("Hello")
    expect(chat.panel).not_to_contain_text("has ended")


def test_a_source_opens_at_its_passage(shop, chat, site):
    passage = "A worn-out battery, if it holds under 70%, is replaced free of charge & sent back within ten days."
    filler = "<p>Something else.</p>" * 200
    site.pages["/terms"] = f"<title>Terms</title><h2 id=top>Terms</h2>{filler}<ol><li>{passage}</ol>{filler}"
    sources = [
        Source(document="terms", title="Terms", page=None, url=f"{site.url}/terms#top", quote=f"1. {passage}"),
        Source(document="manual.pdf", title="Linked", page=3, url=f"{site.url}/manual.pdf", quote="Charge it."),
        Source(document="private.pdf", title="Uploaded", page=3, quote="Charge it."),
    ]
    linked, pdf, uploaded = bot_says(shop, chat, "See below.", kind="answer", sources=sources).locator("details").all()
    expect(pdf.locator("a")).to_have_attribute("href", f"{site.url}/manual.pdf#page=3")
    expect(uploaded.locator("a")).to_have_count(0)
    linked.get_by_text("Terms", exact=True).click()
    assert_accessible(chat.page)
    with chat.page.context.expect_page() as opened:
        linked.get_by_role("link").click()
    expect(opened.value.get_by_text(passage)).to_be_in_viewport()


def test_a_picture_reaches_the_team_and_another_file_is_refused(shop, chat):
    def attach(name, content):
        with chat.page.expect_file_chooser() as chooser:
            chat.button("Attach a picture").click()
        chooser.value.set_files({"name": name, "mimeType": "image/png", "buffer": content})

    attach("notes.png", b"<svg xmlns='http://www.w3.org/2000/svg'/>")
    expect(chat.panel).to_contain_text("is not a picture")
    chat.button("Remove").click()
    attach("<b>crack.png", picture())
    expect(chat.panel).to_contain_text("Waiting for a person")
    canvas = chat.page.get_by_role("img", name="Picture")
    wait_for(lambda: canvas.evaluate("canvas => canvas.getContext('2d').getImageData(9, 9, 1, 1).data[1]") > 120)
    assert shop.services.conversations.messages(chat.id)[0].attachments[0]["name"] == "<b>crack.jpg"


def test_a_waiting_customer_leaves_an_address_and_asks_the_bot_meanwhile(shop, visit, mail_server):
    chat = visit(viewport={"width": 390, "height": 780})
    chat.hand_off()
    place, address = stored(shop, chat).queued_at, chat.page.get_by_label("Get our reply by e-mail")
    address.fill("ada@example")
    address.press("Enter")
    expect(chat.panel).to_contain_text("Enter one e-mail address")
    assert_accessible(chat.page)
    address.fill("ada@example.com")
    address.press("Enter")
    expect(chat.panel).to_contain_text("We’ll also reply to ada@example.com")
    expect(chat.page.locator("button.end")).to_be_hidden()

    chat.button("Ask the bot while I wait").click()
    expect(chat.panel).to_contain_text("You keep your place")
    expect(chat.page.locator("button.end")).to_be_visible()
    chat.say("Hello")
    expect(chat.messages.last).to_contain_text("What can I help you with?")
    assert (stored(shop, chat).queued_at, stored(shop, chat).email) == (place, "ada@example.com")

    chat.button("Close chat").click()
    agent_says(shop, chat, "This is Sam.")
    expect(chat.button("Open chat, 1 unread message")).to_be_visible()
    assert stored(shop, chat).seen_seq < stored(shop, chat).last_seq
    with chat.page.expect_response("**/seen"):
        chat.open()
    assert stored(shop, chat).seen_seq == stored(shop, chat).last_seq


def test_the_next_user_never_sees_the_conversation(shop, visit, site, secret):
    def load(attributes):
        embed(site, shop.url, attributes)
        chat.page.reload()
        chat.open()

    def starts_afresh(text):
        chat.say(text)
        expect(chat.messages).to_have_count(2)
        expect(chat.messages.first).to_have_text(text)

    ada, bob = (user_token(secret, name, email=f"{name}@example.com") for name in ("ada", "bob"))
    chat = visit()
    starts_afresh("Good morning")
    load(f'data-user-token="{ada}"')
    starts_afresh("Hello")
    assert stored(shop, chat).identity == {"id": "ada", "email": "ada@example.com"}
    assert "token" not in chat.page.evaluate("JSON.stringify(localStorage)")
    chat.say("x" * 8001)
    expect(chat.panel).to_contain_text("Not sent")
    load(f'data-user-token="{bob}"')
    starts_afresh("Hi")
    expect(chat.panel).not_to_contain_text("xxx")
    load("")
    starts_afresh("Hey")

    elsewhere = visit(attributes=f'data-user-token="{ada}"')
    expect(elsewhere.messages.first).to_have_text("Hello")


def test_signing_out_clears_every_tab_without_a_reload(shop, chat, site, secret):
    token = user_token(secret, 7)
    chat.page.evaluate(IDENTIFY, token)
    chat.hand_off()
    chat.page.evaluate(IDENTIFY, user_token(secret, 7, seconds=900))
    expect(chat.messages).to_have_count(2)
    embed(site, shop.url, f'data-user-token="{token}"', "/account")
    other = Chat(chat.page.context.new_page())
    other.page.goto(f"{site.url}/account")
    other.open()
    expect(other.messages).to_have_count(2)
    chat.input.fill("My address is")

    chat.page.evaluate(IDENTIFY, None)
    for tab in (chat, other):
        expect(tab.messages).to_have_count(0)
    expect(chat.input).to_have_value("")
    chat.page.evaluate(IDENTIFY, token)
    expect(chat.messages).to_have_count(2)

    # A site that swaps its pages in place runs the tag again, now for nobody.
    chat.page.add_script_tag(url=f"{shop.url}/widget.js")
    expect(chat.messages).to_have_count(0)
    expect(chat.page.locator("deskhand-chat")).to_have_count(1)
