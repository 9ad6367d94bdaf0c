"""A card number is never stored, whichever way it comes in."""

import httpx
import pytest

from tests.channels.harness import Person, connected_shop
from tests.privacy.traces import traces
from tests.support.missing import missing

CARD, RASA_TOKEN = "4012 8888 8888 1881", "the-token-for-rasa-clients"
TYPED, MASKED = f"Use {CARD} 12/27 for order 10042", "Use [card] for order 10042"


def test_no_way_in_stores_a_card(models, tmp_path, monkeypatch):
    monkeypatch.setenv("DESKHAND_RASA_TOKEN", RASA_TOKEN)
    with connected_shop(models, tmp_path) as shop:
        shop.services.desk.set_mode("email", "live")
        people = [Person(shop, service) for service in shop.stand_ins.values()]
        for person in people:
            person.says(TYPED)
        mail = shop.stand_ins.get("email") or missing("Dovecot")
        writer = Person(shop, mail)
        letter = mail.text(writer.id, "x " * 5000 + TYPED, Subject=TYPED, From=f"{CARD} <{writer.id}@example.com>")
        letter.add_attachment(b"picture", "image", "png", filename=f"{CARD}.png")
        mail.post(letter)

        customer = shop.customer()
        page = {"page": f"https://example.com/{CARD}", "page_title": TYPED}
        for path, body in [("messages", {"text": TYPED, **page}), ("rating", {"rating": 1, "comment": TYPED})]:
            httpx.post(f"{customer.url}/{path}", json=body, headers=customer.headers, timeout=60).raise_for_status()
        for path in ("replies", "notes"):
            shop.admin.post(f"/conversations/{customer.id}/{path}", json={"text": TYPED}).raise_for_status()
        case = {"question": TYPED, "expect": "declines", "history": [{"role": "customer", "text": TYPED}]}
        shop.admin.post("/cases", json=case).raise_for_status()
        rasa = shop.admin.post(
            f"{shop.url}/webhooks/rest/webhook",
            json={"sender": "ada", "message": TYPED},
            headers={"Authorization": f"Bearer {RASA_TOKEN}"},
        )

        assert rasa.json()[0]["text"] == f"Re {MASKED}"
        assert [each["text"] for each in customer.transcript()["messages"]] == [MASKED, f"Re {MASKED}", MASKED]
        assert [person.texts(1) for person in people] == [[f"Re {MASKED}"]] * len(people)
        assert writer.receives(1)[0].body["Subject"] == f"Re: {MASKED}"
        # The write-ahead log still has each channel's event as it was first stored.
        assert "deskhand.db-wal" in traces(shop.services, '"text":"use [card]')
        assert traces(shop.services, "8888 1881", "8888%201881") == set()


@pytest.mark.parametrize("backend", [{}])
def test_an_order_number_that_a_flow_asks_for_is_kept_though_it_could_be_a_card(busy_shop):
    number, app = CARD.replace(" ", ""), busy_shop.services
    customer, person = busy_shop.customer(), Person(busy_shop, busy_shop.telegram)
    for text in (number, "where is my order", number, number):
        customer.say(text)
        person.asks(text)
    for chat in (customer.id, person.conversation):
        said = [each.text for each in app.conversations.messages(chat) if each.role == "customer"]
        assert said == ["[card]", "where is my order", number, "[card]"]
        assert number in app.flows.details(app.conversations.get(chat).memory)
