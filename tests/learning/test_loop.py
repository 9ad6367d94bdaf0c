"""From a question that the bot could not answer to the next customer's answer, through the API."""

import httpx
import pytest
from sqlalchemy import delete, func, select
from typer.testing import CliRunner

from bot.cli import app as command_line
from bot.learning.tables import cases, gaps, groups
from bot.web.access import SIGN_IN_COOKIE
from dialogues.tables import conversations
from knowledge_base.faq.entries import Entry
from tests.support.waiting import wait_for

WARRANTY = "How long is the frame warranty?"


@pytest.fixture(autouse=True)
def _forget(shop):
    yield
    with shop.services.engine.begin() as connection:
        for table in (conversations, cases):
            connection.execute(delete(table))
    for path in ("/faqs", "/blocks"):
        for each in shop.admin.get(path).json():
            shop.admin.delete(f"{path}/{each['id']}").raise_for_status()


def chat(shop, *texts):
    customer = shop.customer()
    customer.replies = [customer.say(text) for text in texts]
    return customer


def gathered(shop, **params):
    def is_done():
        shop.services.learning.gatherer.run()
        with shop.services.engine.connect() as connection:
            return not connection.scalar(select(func.count(conversations.c.to_learn_at)))

    wait_for(is_done)
    return shop.admin.get("/learning/groups", params=params).raise_for_status().json()


def test_the_next_customer_gets_the_agents_answer(any_shop):
    shop = any_shop
    first = chat(shop, "Hello", "Do you offer gift wrapping?", "Talk to a person")
    chat(shop, "Can you gift wrap my order?")
    chat(shop, "Is there parking near the shop?")
    for text in ("One moment.", "Hi Olivia, we wrap any order for £3. Tick the box at checkout.\nThanks, Marcus"):
        shop.admin.post(f"/conversations/{first.id}/replies", json={"text": text}).raise_for_status()

    # Nothing calls the job here: the server's own sweep does.
    wait_for(lambda: [each["count"] for each in shop.admin.get("/learning/groups").json()] == [2, 1])
    wrapping, parking = gathered(shop)
    assert (wrapping["declined"], wrapping["handed_off"]) == (2, 1)
    (draft,) = shop.admin.get(f"/learning/groups/{wrapping['id']}").json()["drafts"]
    assert draft["question"] == "Do you offer gift wrapping?"
    assert draft["answer"] == "We wrap any order for £3. Tick the box at checkout."
    assert shop.ask(draft["question"])["kind"] == "decline"

    body = {"questions": [draft["question"]], "answer": draft["answer"]}
    assert shop.admin.post(f"/learning/groups/{wrapping['id']}/faq", json=body).json()["case"]["passed"]
    assert shop.customer().say("Hi, do you do gift wrapping?")["text"] == draft["answer"]
    shop.admin.post(f"/conversations/{first.id}/replies", json={"text": "Anything else?"})
    assert gathered(shop) == [parking]

    marked = [shop.admin.post(f"/conversations/{first.id}/messages/2/wrong").json() for _ in range(2)]
    assert marked[0]["id"] == marked[1]["id"]
    assert "gift wrap" in shop.admin.get(f"{shop.url}/console/tests").text

    with shop.services.engine.begin() as connection:
        connection.execute(delete(conversations))
    shop.services.learning.gatherer.forget_empty_groups()
    with shop.services.engine.connect() as connection:
        assert [connection.scalar(select(func.count()).select_from(each)) for each in (gaps, groups, cases)] == [
            0,
            0,
            1,
        ]


@pytest.mark.parametrize(
    ("texts", "wanted"),
    [
        ([WARRANTY, "thanks", "I want to speak to a human"], [WARRANTY]),
        (["Do you sell kayaks?", "yes"], ["Do you sell kayaks?"]),
        (["human please", "hello?", "My saddle squeaks"], ["My saddle squeaks"]),
        (["I want to talk to a real person about my saddle"], ["my saddle"]),
        (["hi", "human please"], []),
    ],
)
def test_a_handoff_is_filed_under_what_the_customer_wanted(shop, texts, wanted):
    chat(shop, *texts)
    assert [(each["wordings"], each["handed_off"]) for each in gathered(shop)] == [([each], 1) for each in wanted]


def test_an_agents_reply_to_a_later_question_is_no_draft_for_an_earlier_one(shop):
    customer = chat(shop, "Do you sell kayaks?", "Is there parking near the shop?")
    shop.admin.post(f"/conversations/{customer.id}/replies", json={"text": "Yes, behind it."}).raise_for_status()
    drafts = [shop.admin.get(f"/learning/groups/{each['id']}").json()["drafts"][0] for each in gathered(shop)]
    assert {each["question"]: each["answer"] for each in drafts} == {
        "Do you sell kayaks?": "",
        "Is there parking near the shop?": "Yes, behind it.",
    }


def test_a_thumb_counts_until_it_is_taken_back(shop):
    customer = chat(shop, WARRANTY)
    assert gathered(shop) == []
    shop.services.desk.customers.thumb(customer.id, 2, -1)
    assert [(each["wordings"], each["thumbed_down"]) for each in gathered(shop)] == [([WARRANTY], 1)]
    shop.services.desk.customers.thumb(customer.id, 2, None)
    assert gathered(shop) == []


def test_a_dismissed_group_keeps_collecting_out_of_sight(shop):
    chat(shop, "What is for breakfast today?")
    (group,) = gathered(shop)
    shop.admin.patch(f"/learning/groups/{group['id']}", json={"dismissed": True}).raise_for_status()
    chat(shop, "What do we have for breakfast?")
    assert (gathered(shop), gathered(shop, dismissed=True)[0]["count"]) == ([], 2)


def test_only_an_admin_publishes_and_never_with_a_mask(shop):
    customer = chat(shop, "I'm Priya Raman, can you engrave a bell for priya@example.com?")
    (group,) = gathered(shop)
    assert group["wordings"] == ["I'm [name], can you engrave a bell for [e-mail]?"]
    path, good = f"/learning/groups/{group['id']}", {"questions": ["Do you engrave bells?"], "answer": "We do."}
    for bad in ({"questions": group["wordings"]}, {"answer": "We do, [name]."}):
        assert "still has [name]" in shop.admin.post(f"{path}/faq", json=good | bad).json()["detail"]
    assert shop.admin.post(f"{path}/intent", json={"questions": group["wordings"], "intent": "x"}).status_code == 422

    reply = f"/conversations/{customer.id}/messages/2"
    with httpx.Client(base_url=f"{shop.url}/api/v1", cookies={SIGN_IN_COOKIE: shop.sign_ins["agent"]}) as agent:
        for each in (f"{path}/faq", f"{path}/intent", f"{reply}/correction", f"{reply}/sources/0/block"):
            assert agent.post(each, json=good).status_code == 403
        assert agent.post(f"{reply}/wrong").json()["question"] == group["wordings"][0]
    assert shop.admin.get("/faqs").json() == []

    examples = {"questions": good["questions"], "intent": "engraving"}
    assert shop.admin.post(f"{path}/intent", json=examples).json()["case"]["passed"]
    assert (
        shop.admin.post("/intents/classify", json={"text": "Can a bell be engraved?"}).json()["intent"] == "engraving"
    )
    assert shop.admin.post(f"{path}/intent", json=examples).status_code == 404


def test_a_blocked_passage_is_never_said_again_until_it_is_unblocked(shop):
    customer, earlier = chat(shop, WARRANTY), chat(shop, "Does the warranty cover scratches on the mudguards?")
    offered = earlier.replies[0]
    assert "37 months" in customer.replies[0]["text"]
    assert (offered["kind"], offered["buttons"][0]["label"]) == ("decline", "Warranty")

    reply = f"/conversations/{customer.id}/messages/2"
    assert shop.admin.post(f"{reply}/wrong").json()["passed"] is False
    assert shop.admin.post(f"{reply}/sources/0/block").json()["case"]["passed"]
    assert "37 months" not in str([shop.ask(WARRANTY), earlier.say("Warranty")])

    shop.upload("policies.md", shop.policies.replace(b"receipt.", b"receipt. Tyres are not covered by the warranty."))
    copy = shop.upload("copy.txt", b"The frame warranty lasts 37 months. Claims need the receipt.")
    tyres = shop.ask("Are tyres covered by the warranty?")
    assert "Tyres are not covered" in str(tyres)
    assert "37 months" not in str([tyres, shop.ask(WARRANTY)])

    shop.admin.delete(f"/documents/{copy['id']}")
    shop.admin.delete(f"/blocks/{shop.admin.get('/blocks').json()[0]['id']}").raise_for_status()
    assert "37 months" in shop.ask(WARRANTY)["text"]


def test_a_correction_wins_and_its_case_runs_from_the_command_line(shop, monkeypatch):
    def evaluate():
        result = CliRunner().invoke(command_line, ["evaluate"])
        return result.exit_code, result.stdout

    monkeypatch.setattr("bot.services.Services", lambda _: shop.services)
    reply = f"/conversations/{chat(shop, WARRANTY).id}/messages/2"
    shop.admin.post(f"{reply}/wrong").raise_for_status()
    status, output = evaluate()
    assert (status, "wanted: Does not say The frame warranty" in output) == (1, True)

    body = {"questions": [WARRANTY], "answer": "The frame warranty lasts 24 months."}
    entry = shop.admin.post(f"{reply}/correction", json=body).json()["entry_id"]
    assert "already answers" in shop.admin.post(f"{reply}/correction", json=body).json()["detail"]
    body |= {"answer": "The frame warranty lasts 25 months.", "replaces": entry}
    assert shop.admin.post(f"{reply}/correction", json=body).json()["entry_id"] == entry
    assert shop.customer().say(WARRANTY)["text"] == body["answer"]
    assert evaluate()[0] == 0
    assert "1 of 1 test cases passed" in evaluate()[1]

    shop.admin.delete(f"/faqs/{entry}")
    assert evaluate()[0] == 1


def test_a_correction_does_not_publish_a_staff_only_entry(shop):
    entry = Entry(("What is the trade discount?",), "Forty per cent.", "staff", "https://intranet.example/margins")
    id = shop.services.faq.store.add(entry)
    body = {"questions": list(entry.questions), "answer": "Ask us.", "replaces": id}
    response = shop.admin.post(f"/conversations/{chat(shop, 'hello').id}/messages/2/correction", json=body)
    assert "for staff only" in response.json()["detail"]
    assert shop.services.faq.store.get(id) == entry


def test_bad_requests_are_explained(shop):
    messages = f"/conversations/{chat(shop, 'hello').id}/messages"
    for path, body, status in [
        (f"{messages}/1/wrong", None, 404),
        (f"{messages}/9/wrong", None, 404),
        ("/conversations/none/messages/2/wrong", None, 404),
        (f"{messages}/2/sources/0/block", None, 422),
        (f"{messages}/2/correction", {"questions": ["Why?"], "answer": " "}, 422),
        (f"{messages}/2/correction", {"questions": ["Why?"], "answer": "So.", "replaces": 99}, 404),
        ("/cases", {"question": "Why?", "expect": "avoids"}, 422),
        ("/cases", {"question": "Why?", "text": "\0"}, 422),
        ("/cases/99/run", None, 404),
        ("/playground", {"text": "Why?", "state": {"memory": {"offers": [1]}}}, 422),
    ]:
        response = shop.admin.post(path, json=body)
        assert (path, response.status_code, bool(response.json()["detail"])) == (path, status, True)
