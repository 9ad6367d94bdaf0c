"""The widget in Chromium, on a page from another origin. A test file imports the fixtures that it needs."""

import io
import time

import jwt
import pytest
from PIL import Image
from playwright.sync_api import expect

from bot.reply import Reply
from dialogues.conversations import Outcome
from tests.support.product import serving
from tests.support.website import serving_website

HOST_PAGE = """<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Host</title>
<style>* {{ color: #b00 !important; font-size: 40px !important; letter-spacing: 9px !important }}
button, :empty {{ display: none !important }}</style>
<h1>A shop</h1><script src="{url}/widget.js" async {attributes}></script>
"""
# It allows the widget's script and its calls, and nothing else: no image, font or frame, from anywhere.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src {url}; connect-src {url}"


class Chat:
    def __init__(self, page):
        self.page = page
        self.panel = page.get_by_role("dialog")
        self.input = page.get_by_role("textbox", name="Message")
        self.messages = page.get_by_role("log").locator(".bubble")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def open(self):
        self.page.get_by_role("button", name="Open chat").click()

    def say(self, text):
        self.input.fill(text)
        self.input.press("Enter")

    def hand_off(self):
        self.page.locator(".composer").get_by_role("button", name="Talk to a person").click()
        expect(self.panel).to_contain_text("Waiting for a person")
        expect(self.messages).to_have_count(2)

    @property
    def id(self):
        return self.page.evaluate("JSON.parse(Object.values(localStorage)[0]).id")


@pytest.fixture(scope="module")
def shared_shop(models, tmp_path_factory):
    with serving(models, data=tmp_path_factory.mktemp("widget")) as shop:
        yield shop


@pytest.fixture
def shop(shared_shop):
    """One server for the whole file, with the widget's settings put back after each test."""
    yield shared_shop
    for subject in ("appearance", "origins"):
        shared_shop.admin.put(f"/widget/{subject}", json={}).raise_for_status()


@pytest.fixture
def site():
    with serving_website() as site:
        yield site


def embed(site, url, attributes="", path="/"):
    headers = {"Content-Security-Policy": POLICY.format(url=url), "Content-Type": "text/html; charset=utf-8"}
    site.pages[path] = (200, headers, HOST_PAGE.format(url=url, attributes=attributes))


@pytest.fixture
def visit(shop, new_page, site):
    """Opens the chat on a host page, and fails the test if the script throws or breaks the page's policy."""
    errors = []

    def visit(url=shop.url, attributes='data-title="Acme" data-suggestions="Hello | Hi"', **options):
        embed(site, url, attributes)
        chat = Chat(new_page(**options))
        chat.page.on("pageerror", lambda error: errors.append(error))
        chat.page.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
        chat.page.goto(site.url)
        chat.open()
        return chat

    yield visit
    assert errors == []


@pytest.fixture
def chat(visit):
    return visit()


def user_token(secret, sub, seconds=600, **claims):
    expiry = {"exp": int(time.time()) + seconds} if seconds else {}
    return jwt.encode({"sub": sub, **expiry, **claims}, jwt.Key.load(secret, "HS256"), "HS256")


def picture(kind="PNG", size=(60, 40), mode="RGB", color="#008000", **options):
    output = io.BytesIO()
    Image.new(mode, size, color).save(output, kind, **options)
    return output.getvalue()


def agent_says(shop, chat, text):
    shop.admin.post(f"/conversations/{chat.id}/replies", json={"text": text}).raise_for_status()


def bot_says(shop, chat, text, **fields):
    """Stores a turn with a chosen reply, for shapes that no question is sure to produce."""
    chat.say("Hello")
    expect(chat.messages).to_have_count(2)
    conversations, conversation_id = shop.services.conversations, chat.id
    reply = Reply(**{"kind": "chat", "text": text, "confidence": 1, "route": "test", **fields})
    conversations.receive(conversation_id, "Go on", None)
    seen, message = conversations.get(conversation_id), conversations.next_pending(conversation_id)
    conversations.finish_turn(seen, message, Outcome(seen.memory, [reply.model_dump()]), lambda _: True)
    shop.services.events.publish(conversation_id)
    expect(chat.messages).to_have_count(4)
    return chat.messages.last
