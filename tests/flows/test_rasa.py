"""Importing a Rasa project, and serving it to Rasa's clients."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.errors import Refused
from bot.rasa.importing import read_project
from tests.support.product import serving

PROJECT = Path(__file__).parent / "project"
TOKEN = "a-token-for-rasa-clients"


@pytest.fixture(scope="module")
def shop(models, actions, tmp_path_factory):
    data = tmp_path_factory.mktemp("rasa")
    with serving(models, data=data, action_url=actions.url, rasa_token=TOKEN) as shop:
        result = CliRunner().invoke(app, ["import-rasa", str(PROJECT)], env={"DESKHAND_DATA": str(data)})
        assert result.exit_code == 0
        assert "data/rules.yml:32: 'rival' goes another way than data/rules.yml:20" in result.output
        yield shop


def send(shop, sender, *messages):
    for message in messages:
        body = {"sender": sender, "message": message}
        answer = httpx.post(f"{shop.url}/webhooks/rest/webhook?token={TOKEN}", json=body, timeout=90)
    return answer.raise_for_status().json()


def test_what_is_left_behind_is_listed_by_file_and_line():
    assert [(note.file, note.line) for note in read_project(PROJECT).notes] == [
        ("data/nlu.yml", 3),  # A role.
        ("data/nlu.yml", 8),  # No dash.
        ("data/rules.yml", 32),  # A conflict.
        ("data/rules.yml", 36),  # A checkpoint.
        ("domain.yml", 26),  # A custom payload.
    ]


@pytest.mark.parametrize(
    "content", [b"nlu: [", b"\x80\x00\x81", b"rules: [3, {steps: 4}]\nforms: {a: 1}\nnlu: [intent: []]"]
)
def test_a_broken_file_costs_only_itself(tmp_path, content):
    shutil.copytree(PROJECT, tmp_path, dirs_exist_ok=True)
    (tmp_path / "broken.yml").write_bytes(content)
    imported = read_project(tmp_path)
    assert imported.flows == read_project(PROJECT).flows
    assert "broken.yml" in {note.file for note in imported.notes}


def test_a_last_choice_that_is_no_yes_or_no_does_not_stand_for_a_confirmation(tmp_path):
    (tmp_path / "all.yml").write_text("""
nlu: [{intent: buy, examples: "- buy one"}]
actions: [action_buy]
forms: {buy_form: {required_slots: [speed]}}
slots: {speed: {mappings: [{type: from_intent, intent: fast, value: 1}, {type: from_intent, intent: slow, value: 2}]}}
responses: {utter_ask_speed: [{text: "How fast?"}]}
rules: [{rule: buy, steps: [{intent: buy}, {action: buy_form}, {action: action_buy}]}]
""")
    assert "Shall I go ahead" in read_project(tmp_path).flows["rasa_buy"]


def test_a_folder_without_a_project_is_refused(tmp_path):
    with pytest.raises(Refused, match="no Rasa"):
        read_project(tmp_path)


def test_a_form_runs_to_its_action_with_synonyms_patterns_and_a_confirmation(shop):
    assert send(shop, "a", "I'd like a pizza with prosciutto please") == [
        {"recipient_id": "a", "text": "Your voucher?"}
    ]
    [question] = send(shop, "a", "it is V123")
    assert question["text"].endswith("- Topping: HAM\n- Voucher: V123")
    assert send(shop, "a", question["buttons"][0]["payload"])[0]["text"] == "Charge number 1."


def test_stories_that_branch_become_one_flow(shop):
    assert send(shop, "b", "I want to leave a review", "yep")[0]["text"] == "Glad 😀"
    assert send(shop, "b", "let me rate my meal", "not really")[0]["text"] == "Sorry to hear it."


def test_a_response_is_chosen_by_its_condition(shop):
    assert send(shop, "c", "when does the kitchen open?")[0]["text"] == "We open at 12:30."


def test_a_new_senders_burst_is_one_conversation_and_a_persons_reply_reaches_it(shop):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda text: send(shop, "d", text), ["hi", "hello", "thanks"]))
    send(shop, "d", "human please")
    [ticket] = shop.services.inbox.page("waiting", 10)
    assert sum(each.role == "customer" for each in shop.services.conversations.messages(ticket.id)) == 4
    shop.admin.post(f"/conversations/{ticket.id}/replies", json={"text": "Sam here."}).raise_for_status()
    assert send(shop, "d", "anyone?") == [{"recipient_id": "d", "text": "Sam here."}]
    assert send(shop, "d", "hi Sam") == []


def test_parse_gives_the_intent_and_entities(shop):
    parsed = httpx.post(f"{shop.url}/model/parse?token={TOKEN}", json={"text": "a Sweet Corn pizza, V123"}).json()
    assert parsed["intent"] == parsed["intent_ranking"][0]
    assert parsed["intent"]["name"] == "order_pizza"
    assert parsed["entities"] == [
        {"entity": "topping", "value": "sweet corn", "start": 2, "end": 12},
        {"entity": "voucher", "value": "V123", "start": 20, "end": 24},
    ]


@pytest.mark.parametrize("path", ["/model/parse", "/webhooks/rest/webhook?token=wrong"])
def test_the_routes_need_the_token(shop, path):
    assert httpx.post(shop.url + path, json={"text": "hi", "sender": "e", "message": "hi"}).status_code == 401
