"""The widget in Chromium, on a page from another origin."""

import socket
import threading
import time
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

import httpx
import pytest
from playwright.sync_api import expect

from bot.reply import Button
from tests.support import widget
from tests.support.widget import Chat, agent_says, bot_says

shared_shop, shop, site, visit, chat = widget.shared_shop, widget.shop, widget.site, widget.visit, widget.chat
WARRANTY = b"# Warranty\n\n## Battery\n\nThe battery is covered for 24 months.\n"
QUESTION = "How long is the battery covered?"
MARKUP = '<img src=x onerror="document.title=1"> <b>bold</b> **stars** [link](https://example.com)'


@contextmanager
def running(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


class Cable(ThreadingTCPServer):
    """Relays TCP to the shop. Chromium's offline mode would leave an open stream running."""

    daemon_threads = True

    def __init__(self, shop):
        super().__init__(("127.0.0.1", 0), Relay)
        self.target, self.plugged, self.ends = ("127.0.0.1", httpx.URL(shop.url).port), True, []

    def unplug(self):
        self.plugged = False
        for end in self.ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


class Relay(BaseRequestHandler):
    def handle(self):
        self.server.ends.append(self.request)
        if self.server.plugged:
            with socket.create_connection(self.server.target) as shop:
                threading.Thread(target=self.copy, args=(shop, self.request), daemon=True).start()
                self.copy(self.request, shop)

    def copy(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def cable(shop):
    cable = Cable(shop)
    with running(cable) as cable.url:
        yield cable
        cable.unplug()


def test_the_script_is_small_and_cached(shop):
    url = f"{shop.url}/widget.js"
    zipped = httpx.get(url, headers={"Accept-Encoding": "gzip, br"})
    assert zipped.headers["Content-Encoding"] == "gzip"
    assert zipped.num_bytes_downloaded <= 15_000
    for accepted in ("identity", "gzip;q=0"):
        plain = httpx.get(url, headers={"Accept-Encoding": accepted})
        assert "Content-Encoding" not in plain.headers
        assert plain.content == zipped.content
    assert httpx.get(url, headers={"If-None-Match": zipped.headers["ETag"]}).status_code == 304


def test_an_answer_cites_its_source_and_survives_a_reload(shop, chat):
    shop.upload("warranty.md", WARRANTY)
    expect(chat.panel).to_contain_text("chatting with a bot")
    assert chat.page.evaluate("localStorage.length") == 0
    chat.say(QUESTION)
    expect(chat.messages).to_contain_text([QUESTION, "24 months"])
    quote = chat.messages.last.locator("blockquote")
    expect(quote).to_be_hidden()
    chat.messages.last.get_by_text("warranty.md").click()
    expect(quote).to_be_visible()
    expect(quote).to_have_text("The battery is covered for 24 months.")

    chat.page.reload()
    chat.open()
    expect(chat.messages).to_contain_text([QUESTION, "24 months"])
    expect(chat.messages).to_have_count(2)
    expect(chat.messages.last).to_have_css("letter-spacing", "normal")
    expect(chat.messages.last).to_have_css("font-size", "15px")


def test_a_button_sends_its_label_and_goes_away(shop, chat):
    expect(chat.page.locator(".choices button")).to_have_text(["Hello", "Hi"])
    bot_says(shop, chat, "Which one?", buttons=[Button(label="The red one"), Button(label="The blue one")])
    chat.button("The blue one").click()
    expect(chat.messages.nth(4)).to_have_text("The blue one")
    expect(chat.button("The red one")).to_have_count(0)
    expect(chat.input).to_be_focused()


def test_an_agents_reply_arrives_live_and_counts_as_unread(shop, chat):
    chat.hand_off()
    expect(chat.messages.first).to_have_text("Talk to a person")
    agent_says(shop, chat, "Hello, this is Sam.")
    expect(chat.messages.last).to_have_text("Hello, this is Sam.")
    expect(chat.panel).to_contain_text("You are talking to a person")

    chat.button("Close chat").click()
    agent_says(shop, chat, "Are you there?")
    expect(chat.button("Open chat, 1 unread message")).to_be_visible()
    chat.page.reload()
    chat.button("Open chat, 1 unread message").click()
    expect(chat.messages).to_have_count(4)
    expect(chat.page.locator(".badge")).to_be_hidden()


def test_two_tabs_share_one_conversation(chat):
    other = Chat(chat.page.context.new_page())
    other.page.goto(chat.page.url)
    other.open()
    other.hand_off()
    chat.say("Anyone there?")
    for tab in (chat, other):
        expect(tab.messages).to_have_count(3)
        expect(tab.messages.last).to_have_text("Anyone there?")


def test_markup_from_people_stays_text(shop, chat):
    chat.hand_off()
    chat.say(MARKUP)
    expect(chat.messages).to_have_count(3)
    agent_says(shop, chat, MARKUP)
    for message in (chat.messages.nth(2), chat.messages.nth(3)):
        expect(message).to_have_text(MARKUP)
        expect(message.locator("img, b, strong, a")).to_have_count(0)


def test_the_bots_markdown_is_drawn_and_nothing_else_is(shop, chat):
    lines = [
        r"2\. Not a list, \*\*not bold\*\*, <i>not a tag</i>, C:\\temp",
        "",
        "3. **Unplug** it",
        "    - see [the **guide**](https://example.com/a_(b))",
        "7. Write to [us](mailto:a@example.com), not [them](javascript:void(0))",
    ]
    reply = bot_says(shop, chat, "\n".join(lines))
    expect(reply.locator("p").first).to_have_text(r"2. Not a list, **not bold**, <i>not a tag</i>, C:\temp")
    assert reply.locator("ol > li").evaluate_all("items => items.map(item => item.value)") == [3, 7]
    expect(reply.locator("ol > li > ul > li")).to_have_text("see the guide")
    expect(reply.locator("strong")).to_have_text(["Unplug", "guide"])
    addresses = reply.locator("a").evaluate_all("links => links.map(link => link.href)")
    assert addresses == ["https://example.com/a_(b)", "mailto:a@example.com"]
    expect(reply.locator("li").last).to_have_text("Write to us, not them")


def test_a_reply_sent_while_the_connection_is_down_appears_once(shop, visit, cable):
    chat = visit(cable.url)
    chat.hand_off()
    cable.unplug()
    expect(chat.panel).to_contain_text("Reconnecting")
    agent_says(shop, chat, "While you were away")
    cable.plugged = True
    expect(chat.messages.last).to_have_text("While you were away")
    agent_says(shop, chat, "And now")
    expect(chat.messages.last).to_have_text("And now")
    expect(chat.messages).to_have_count(4)
    expect(chat.panel).not_to_contain_text("Reconnecting")


def test_a_hidden_tab_holds_no_stream_and_catches_up(shop, chat):
    chat.hand_off()
    hide = """hidden => {
        Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    with chat.page.expect_event("requestfailed", lambda request: "/events" in request.url):
        chat.page.evaluate(hide, True)
    agent_says(shop, chat, "Welcome back")
    with chat.page.expect_request("**/events?after=2"):
        chat.page.evaluate(hide, False)
    expect(chat.messages.last).to_have_text("Welcome back")


def test_a_send_is_retried_with_the_same_id_after_the_asked_wait(chat):
    sends = []

    def busy_once(route):
        sends.append((route.request.post_data_json, time.monotonic()))
        if len(sends) > 1:
            route.continue_()
        else:
            cors = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "Retry-After"}
            route.fulfill(status=429, json={"detail": "Too fast."}, headers={"Retry-After": "3", **cors})

    chat.page.route("**/messages", busy_once)
    chat.say("Hello")
    expect(chat.panel).to_contain_text("Too fast. Retrying")
    expect(chat.messages).to_have_count(2)
    (first, refused_at), (second, retried_at) = sends
    assert first == second
    assert retried_at - refused_at >= 3


def test_a_failed_send_says_why_and_keeps_the_text(visit, cable):
    chat = visit(cable.url)
    cable.unplug()
    chat.say("Hello")
    expect(chat.page.locator(".failed").get_by_role("alert")).to_contain_text("Check your connection")
    cable.plugged = True
    chat.page.reload()
    chat.open()
    chat.button("Try again").click()
    expect(chat.messages).to_have_count(2)
    expect(chat.messages.first).to_have_text("Hello")

    chat.say("x" * 8001)
    expect(chat.page.locator(".failed").get_by_role("alert")).to_contain_text("8000 characters")
    chat.button("Edit").click()
    expect(chat.input).to_have_value("x" * 8001)


def test_a_forgotten_token_starts_a_fresh_conversation(chat):
    chat.hand_off()
    old = chat.id
    chat.page.evaluate("""() => {
        const [[key, saved]] = Object.entries(localStorage);
        localStorage[key] = JSON.stringify({ ...JSON.parse(saved), token: "forgotten" });
    }""")
    chat.page.reload()
    chat.open()
    chat.say("Hello")
    expect(chat.messages.first).to_have_text("Hello")
    assert chat.id != old


def test_enter_sends_nothing_while_an_input_method_is_composing(chat):
    keyboard = chat.page.context.new_cdp_session(chat.page)
    keyboard.send("Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    keyboard.send("Input.insertText", {"text": "日本"})
    # Safari's order: the composition ends, and then its Enter arrives.
    chat.input.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    expect(chat.input).to_have_value("日本")
    chat.input.press("Enter")
    expect(chat.messages.first).to_have_text("日本")


def test_it_fills_a_phone_and_works_by_keyboard(visit):
    chat = visit(viewport={"width": 390, "height": 780}, reduced_motion="reduce")
    assert chat.panel.bounding_box() == {"x": 0, "y": 0, "width": 390, "height": 780}
    keyboard = chat.page.keyboard
    keyboard.press("Escape")
    expect(chat.button("Open chat")).to_be_focused()
    keyboard.press("Enter")
    keyboard.type("Hello")
    keyboard.press("Enter")
    expect(chat.messages.first).to_have_text("Hello")
