"""From an empty data folder to a person's reply, with nothing but two browsers."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from bot.demo import DOCUMENTS

MANUAL = DOCUMENTS / "owners-manual.pdf"


@pytest.fixture
def website(tmp_path):
    """The shop's own site, on another origin: its front page's file, and its address."""
    folder = tmp_path / "website"
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield folder / "index.html", f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def say(box, text):
    box.fill(text)
    box.press("Enter")


def test_from_the_setup_link_to_an_agents_reply(shop, new_page, website):
    admin, customer = new_page(), new_page()
    for page in (admin, customer):
        page.set_default_timeout(60_000)

    admin.goto(f"{shop.url}/console/setup?token={shop.services.accounts.new_setup_token()}")
    admin.get_by_label("E-mail address").fill("ada@example.com")
    admin.get_by_label("Password").fill("a long password")
    admin.get_by_role("button", name="Create admin").click()
    admin.wait_for_url("**/console/documents")
    admin.get_by_label("Choose files").set_input_files(MANUAL)
    expect(admin.get_by_role("row").filter(has_text=MANUAL.name)).to_contain_text("Ready", timeout=180_000)

    front_page, address = website
    snippet = admin.get_by_role("code").inner_text()
    front_page.write_text(f"<!doctype html><title>Bikes</title><h1>Bikes</h1>{snippet}")
    admin.get_by_role("link", name="Inbox").click()
    expect(admin.get_by_text("Nobody is waiting")).to_be_visible()

    customer.goto(address)
    customer.get_by_role("button", name="Open chat").click()
    question, chat = customer.get_by_role("textbox", name="Message"), customer.get_by_role("log")
    say(question, "Where is the frame number?")
    expect(chat).to_contain_text("stamped under the frame")
    expect(chat.locator("summary")).to_contain_text(MANUAL.name)
    expect(chat.locator("summary")).to_contain_text("page")
    say(question, "What does it start with?")
    expect(chat.locator(".bot .text").nth(1)).to_contain_text("starts with TW")
    say(question, "I want to talk to a person")
    expect(customer.get_by_text("Waiting for a person")).to_be_visible()

    admin.get_by_role("link", name="I want to talk to a person").click()
    admin.wait_for_url("**/console/conversations/*")
    transcript = admin.get_by_role("log")
    expect(transcript).to_contain_text("stamped under the frame")
    expect(transcript.locator("summary").first).to_contain_text(MANUAL.name)
    say(admin.get_by_label("Reply"), "Hello, this is Ada. How can I help?")
    expect(chat).to_contain_text("Hello, this is Ada. How can I help?")

    say(question, "My frame number has worn away.")
    expect(transcript).to_contain_text("My frame number has worn away.")
