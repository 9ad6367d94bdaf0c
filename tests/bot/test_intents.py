import pytest

from bot.errors import Refused
from bot.intents.importing import read_examples

LESSONS = """text,intent
where is my parcel,track_order
"has it shipped, or not",track_order
when will my order arrive,track_order
I want to send this back,start_return
how do I return a jacket,start_return
let me speak to a human,talk_to_staff
get me a real person,talk_to_staff
"""


def classified(shop, text):
    return shop.admin.post("/intents/classify", json={"text": text}).raise_for_status().json()


def test_every_replica_learns_with_no_restart(start_shop, backend):
    shop, replica = start_shop(**backend), start_shop(**backend)
    assert shop.admin.post("/intents/import", files={"file": ("a.csv", LESSONS)}).json() == {
        "intents": 3,
        "examples": 7,
    }
    found = classified(replica, "my package hasn't turned up")
    assert (found["intent"], found["ranking"][0]["intent"], len(found["ranking"])) == ("track_order", "track_order", 10)
    assert classified(replica, "photosynthesis in deep sea algae")["intent"] is None


def test_a_taught_intent_wins_over_its_built_in_twin_but_people_are_still_reached(shop):
    assert classified(shop, "I want to talk to a human")["intent"] == "person"
    shop.admin.post("/intents/import", files={"file": ("a.csv", LESSONS)})
    assert classified(shop, "I want to talk to a human")["intent"] == "talk_to_staff"
    assert shop.ask("I want to talk to a human")["kind"] == "handoff"


def test_a_taught_intent_never_becomes_the_small_talk_of_the_same_name(shop):
    lessons = "text,intent\ncancel my order,cancel\nI need to cancel my order,cancel\n"
    shop.admin.post("/intents/import", files={"file": ("a.csv", lessons)}).raise_for_status()
    assert shop.ask("I need to cancel my order")["kind"] == "decline"


def test_an_admin_can_add_an_urgent_topic_and_undo_it(shop):
    urgent = shop.admin.get("/intents").json()["builtin/urgent"]
    urgent["keywords"].append("Batch 4471")
    assert shop.admin.put("/intents/builtin/urgent", json=urgent).status_code == 204
    customer = shop.customer()
    assert customer.say("what colour is batch 4471?")["kind"] == "handoff"
    assert shop.services.inbox.get(customer.id).urgent
    assert shop.ask("what colour is batch 44712?")["kind"] == "decline"
    shop.admin.delete("/intents/builtin/urgent")
    assert shop.ask("what colour is batch 4471?")["kind"] == "decline"


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + LESSONS,
        LESSONS.replace("\n", "\r\n\r\n"),
        "Our intents\n\n" + LESSONS.replace("text,intent", "Text, Intent"),
        LESSONS.replace(",", ";").replace("shipped;", "shipped,"),
    ],
    ids=["byte-order mark", "empty rows", "title and capitals", "semicolons"],
)
def test_a_file_as_people_save_it_teaches_the_same(saved):
    assert read_examples(saved.encode()) == read_examples(LESSONS.encode())


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a,b\n1,2", "header"), ("text,intent\nhi, there,greet", "Row 2"), ('text,intent\n"hi,greet\n', "quotation")],
)
def test_a_bad_file_names_the_cause(text, cause):
    with pytest.raises(Refused, match=cause):
        read_examples(text.encode())
