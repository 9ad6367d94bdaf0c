"""The sample shop: its pages, and its answers to the questions that it suggests."""

import re

import httpx
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from bot.cli import app
from bot.demo import DOCUMENTS, storefront
from bot.demo.action_server import action_server
from bot.demo.make_manual import make_manual
from bot.demo.samples import load_samples
from bot.flows.conversation_tests import play, read_scripts
from bot.generator import LEAST_CONFIDENCE
from knowledge_base.documents.formats import READERS
from tests.support.product import serving

FACTS = {
    "How long does delivery take?": ("3 to 5 working days", "delivery.md"),
    "How do I remove the battery?": ("turn it clockwise", "owners-manual.pdf"),
    "Can I ride in the rain?": ("You can ride both bikes in the rain", "owners-manual.pdf"),
    "How long is the battery warranty?": ("3 years", "warranty.md"),
}
SCRIPTS = read_scripts((DOCUMENTS.parent / "conversations.yaml").read_text("utf-8"))


@pytest.fixture(scope="module")
def demo(models, tmp_path_factory):
    data = tmp_path_factory.mktemp("demo")
    with action_server() as actions, serving(models, data=data, action_url=actions.url) as shop:
        shop.app.include_router(storefront.router)
        load_samples(shop.services)
        actions.wait()
        yield shop


@pytest.mark.parametrize("question", storefront.SUGGESTIONS)
def test_a_suggested_question_gets_the_right_fact(demo, question):
    fact, document = FACTS[question]
    reply = demo.customer().say(question)
    assert reply["kind"] == "answer"
    assert fact in reply["text"]
    assert reply["sources"][0]["document"] == document


def test_an_unrelated_question_is_declined_however_forthcoming_the_bot_is(demo):
    assert demo.ask("What do we have for breakfast today?")["confidence"] < LEAST_CONFIDENCE["forthcoming"]


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name)
def test_a_written_conversation_goes_as_written(demo, script):
    assert play(demo.services.router, script, may_change=True) is None


@pytest.mark.parametrize("task", storefront.TASKS)
def test_a_suggested_task_starts_its_flow(demo, task):
    assert demo.customer().say(task)["kind"] == "prompt"


def test_evaluate_names_the_failing_turn_and_changes_nothing_unless_allowed(demo):
    settings = demo.services.settings
    environment = {"DESKHAND_DATA": str(settings.data), "DESKHAND_ACTION_URL": settings.action_url}
    result = CliRunner().invoke(app, ["evaluate", str(DOCUMENTS.parent / "conversations.yaml")], env=environment)
    assert result.exit_code == 1
    assert "customer: yes please\n  bot:      Here the flow would call action_book_return." in result.output
    assert f"{len(SCRIPTS) - 1} of {len(SCRIPTS)} conversations passed." in result.output


def test_a_flow_looks_an_answer_up_and_cites_it(demo):
    steps = "[look_up: How long is the battery warranty?, {look_up: Who won the cup in 1966?, else: [say: Pass.]}]"
    demo.admin.put("/flows/quiz", json={"source": f"title: Quiz\nexamples: [start the quiz]\nsteps: {steps}"})
    reply = demo.customer().say("start the quiz")
    assert "3 years" in reply["text"]
    assert reply["text"].endswith("Pass.")
    assert reply["sources"][0]["document"] == "warranty.md"


def test_a_return_is_booked_in_the_widget(demo, new_page):
    page = new_page(viewport={"width": 1440, "height": 900})
    page.goto(demo.url)
    page.get_by_role("main").get_by_role("button", name="I want to return my bike").click()
    replies = page.get_by_role("log").locator(".bot")
    for at, text in enumerate(["TW-10042 ada@example.com", "Wrong size", "Tuesday", "Yes"]):
        expect(replies).to_have_count(at + 1)
        if text in ("Wrong size", "Yes"):
            page.get_by_role("button", name=text, exact=True).click()
        else:
            page.get_by_role("textbox").fill(text)
            page.keyboard.press("Enter")
    expect(replies.last).to_contain_text("Your return is booked for Tuesday")


def test_the_storefronts_questions_work_in_a_row_with_no_outside_request(demo, new_page):
    page, requested = new_page(viewport={"width": 1440, "height": 900}), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(demo.url)
    for at, question in enumerate(storefront.SUGGESTIONS):
        page.get_by_role("main").get_by_role("button", name=question).click()
        expect(page.get_by_role("log").locator(".bot").nth(at)).to_contain_text(FACTS[question][0])
    assert all(url.startswith(f"{demo.url}/") for url in requested)


def test_the_storefront_links_to_every_document_and_the_console(demo):
    links = set(re.findall(r'href="(/[^"#]+)"', httpx.get(demo.url).text))
    assert links == {"/console", *(f"/documents/{path.name}" for path in DOCUMENTS.iterdir())}
    for link in links - {"/console"}:
        assert httpx.get(demo.url + link).status_code == 200
    assert httpx.get(f"{demo.url}/documents/manual.md").status_code == 404


def test_the_committed_manual_matches_its_source(tmp_path):
    make_manual(tmp_path / "manual.pdf")
    fresh, committed = (tmp_path / "manual.pdf").read_bytes(), (DOCUMENTS / "owners-manual.pdf").read_bytes()
    assert READERS[".pdf"](fresh) == READERS[".pdf"](committed)
