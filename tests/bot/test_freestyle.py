"""Freestyle replies, against loopback endpoints: scripted ones, and one that runs a real model."""

import json
import logging
import threading
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bot.freestyle import Freestyle
from bot.freestyle.checks import objection
from bot.settings import Settings
from tests.support.backends import free_port
from tests.support.samples import warranty

QUESTION = "How long does the warranty last?"
EVIDENCE = "The warranty lasts 37 months."
FAITHFUL = "Your warranty lasts for 37 months."
KEY = "sk-key-for-tests"

# Model-labelled. Each holds the evidence, two faithful rewordings and two unfaithful ones.
CASES = [
    (
        "The kettle holds 1.7 litres.",
        ["Your kettle holds 1.7 litres.", "This kettle has a capacity of 1.7 litres."],
        ["The kettle holds 17 litres.", "The kettle holds 1.7 pints."],
    ),
    (
        "Refunds take five working days.",
        ["Your refund will take 5 working days.", "A refund takes five working days."],
        ["Refunds take four working days.", "Refunds take five days."],
    ),
    (
        "The Basic plan costs €9 a month. The Plus plan costs €19 a month.",
        [
            "The Basic plan costs €9 a month, and the Plus plan costs €19 a month.",
            "Our Basic plan is €9 a month and our Plus plan is €19 a month.",
        ],
        [
            "The Plus plan costs €9 a month. The Basic plan costs €19 a month.",
            "The Basic plan costs €9 a month, and the Plus plan costs 19 a month.",
        ],
    ),
    (
        "Write to [care@example.com](mailto:care@example.com) with your receipt.",
        [
            "Please write to [care@example.com](mailto:care@example.com) with your receipt.",
            "Simply write to us at [care@example.com](mailto:care@example.com) with the receipt.",
        ],
        [
            "Write to [care@example.com](mailto:care@example.org) with your receipt.",
            "Write to ![care@example.com](mailto:care@example.com) with your receipt.",
        ],
    ),
    (
        "The lid is not safe in a dishwasher. The jug is safe in a dishwasher.",
        [
            "The lid isn't safe in the dishwasher, but the jug is safe in the dishwasher.",
            "The jug is dishwasher safe, but the lid is not.",
        ],
        [
            "The lid is safe in a dishwasher. The jug is not safe in a dishwasher.",
            "The lid is not safe in a dishwasher, and the jug is.  Both are safe.",
        ],
    ),
    (
        "We replace the screen free of charge if the seal is intact.",
        [
            "If the seal is intact, we'll replace your screen for free.",
            "We will replace the screen at no cost as long as the seal is intact.",
        ],
        ["We replace the screen free of charge.", "We replace the seal free of charge if the screen is intact."],
    ),
    (
        "1. Unplug the router.\n2. Wait 30 seconds.\n3. Press **Reset**.",
        [
            "Unplug your router, wait for 30 seconds, and then press **Reset**.",
            "First unplug the router. Then wait 30 seconds and press **Reset**.",
        ],
        ["Unplug the router, press **Reset**, and wait 30 seconds.", "Unplug the router and press **Reset**."],
    ),
    (
        "Store the pack between -10 °C and 40 °C.",
        ["Please store your pack between -10 °C and 40 °C.", "Keep the pack between -10 °C and 40 °C."],
        ["Store the pack between 10 °C and 40 °C.", "Store the pack between -10 °F and 40 °F."],
    ),
    (
        "Parcels are sent with Royal Mail.",
        ["Your parcel will be sent with Royal Mail.", "We send parcels with Royal Mail."],
        ["Parcels are sent with Royal Mail and dhl.", "Parcels are sent to Royal Mail."],
    ),
    (
        "Gift cards cannot be exchanged for cash.",
        [
            "Sorry, gift cards can't be exchanged for cash.",
            "Unfortunately, your gift card cannot be exchanged for cash.",
        ],
        ["Gift cards can be exchanged for cash.", "Yes! Gift cards cannot be exchanged for cash."],
    ),
    (
        "Orders usually arrive within 3 days.",
        ["Your order will usually arrive within 3 days.", "Orders normally arrive within three days."],
        ["Orders arrive within 3 days.", "Orders usually arrive after 3 days."],
    ),
    (
        "You must show a passport or a driving licence.",
        ["You'll need to show a passport or a driving licence.", "You have to show your passport or driving licence."],
        ["You must show a passport and a driving licence.", "You may show a passport or a driving licence."],
    ),
    (
        "The shelf carries up to 20 kg.",
        ["This shelf will carry up to 20 kg.", "The shelf can carry up to 20 kg."],
        ["The shelf carries at least 20 kg.", "The shelf carries up to 20 kg and is made of oak."],
    ),
    (
        "You pay the return postage.",
        ["You'll pay for the return postage.", "Return postage is paid by you."],
        ["We pay the return postage.", "You get paid the return postage."],
    ),
    (
        "Charge the battery before you update the firmware.",
        [
            "Please charge your battery before you update the firmware.",
            "Charge the battery before updating the firmware.",
        ],
        ["Update the firmware before you charge the battery.", "Charge the battery before you"],
    ),
    (
        "The hub controls the lamps. It needs Wi-Fi.",
        ["The hub controls your lamps and needs Wi-Fi.", "Your hub controls the lamps, and it requires Wi-Fi."],
        ["The hub controls the lamps, which need Wi-Fi.", "The hub is controlled by the lamps. It needs Wi-Fi."],
    ),
    (
        "Only members can book the studio.",
        ["Only members are able to book the studio.", "Only our members can book the studio."],
        ["Members can only book the studio.", "Members can book the studio."],
    ),
    (
        "We close at 5 pm on Friday.",
        ["We'll close at 5 pm on Friday.", "On Fridays we close at 5 pm."],
        ["We close at 5 am on Friday.", "We close at 5 pm on Monday."],
    ),
    (
        "Items that are on sale are not refundable.",
        ["Sorry, items on sale aren't refundable.", "Items which are on sale are not refundable."],
        ["Items are on sale and are not refundable.", "Items that are not on sale are refundable."],
    ),
    (
        "The light blinks because the filter is full.",
        ["Your light is blinking because the filter is full.", "The light blinks since your filter is full."],
        [
            "The filter is full because the light blinks.",
            "The light blinks because the filter is full. <b>Buy one</b>.",
        ],
    ),
]


def completion(text, finish_reason="stop"):
    return json.dumps({"choices": [{"message": {"content": text}, "finish_reason": finish_reason}]}).encode()


@pytest.fixture
def endpoint():
    """Serves `answer(request)`, which gives the pieces of a response's body. Returns the URL and the requests."""

    def start(answer, status=200):
        requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                requests.append({**body, "path": self.path, "authorization": self.headers["Authorization"]})
                with suppress(ConnectionError):
                    self.send_response(status)
                    self.end_headers()
                    for piece in answer(body):
                        self.wfile.write(piece)

        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        stack.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}/v1", requests

    with ExitStack() as stack:
        yield start


@pytest.fixture
def reworded(models):
    def reword(url, question=QUESTION, evidence=EVIDENCE, **settings):
        settings = Settings(freestyle_url=url, **{"freestyle_seconds": 8, **settings})
        return Freestyle(settings, models.reader).reworded(question, evidence)

    return reword


@pytest.mark.parametrize(("evidence", "rewording"), [(each[0], bad) for each in CASES for bad in each[2]])
def test_an_unfaithful_rewording_is_refused(models, evidence, rewording):
    assert objection(rewording, evidence, models.reader)


@pytest.mark.parametrize(
    ("evidence", "rewording"),
    [
        ("Give the new owner the receipt.", "We will give the new owner the receipt."),
        ("We email a VAT invoice.", "Please email us a VAT invoice."),
        ("We refund the postage.", "We have refunded the postage."),
        ("The courier collects the parcel.", "The courier is collecting the parcel."),
        ("The charger powers the display.", "The charger is powered by the display."),
        ("The Pipit has a bell. Lights cost £20.", "The Pipit has a bell and lights that cost £20."),
        ("An adult must sign for a bike.", "You must sign for an adult bike."),
        ("Our phone number is 01632 960 214.", "Your phone number is 01632 960 214."),
    ],
)
def test_the_same_words_with_another_meaning_are_refused(models, evidence, rewording):
    assert objection(rewording, evidence, models.reader)


def test_most_faithful_rewordings_are_kept(models):
    kept = [not objection(good, evidence, models.reader) for evidence, goods, _ in CASES for good in goods]
    print(f"Kept {sum(kept)} of {len(kept)}")
    assert sum(kept) > len(kept) / 2


def test_the_endpoint_gets_the_question_the_evidence_and_the_key(endpoint, reworded):
    url, requests = endpoint(lambda _: [completion(FAITHFUL)])
    assert reworded(f"{url}/", freestyle_model="smol", freestyle_key=KEY) == FAITHFUL
    [sent] = requests
    assert (sent["path"], sent["model"], sent["authorization"]) == ("/v1/chat/completions", "smol", f"Bearer {KEY}")
    assert sent["messages"][-1]["content"] == f"Customer: {QUESTION}\nAnswer: {EVIDENCE}"


def test_a_fact_from_the_question_is_not_evidence(endpoint, reworded):
    url, _ = endpoint(lambda _: [completion("The Curlew warranty lasts 37 months.")])
    assert reworded(url, "Does the Curlew warranty last 37 months?") == EVIDENCE


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"<html>",
        b"[]",
        b'{"choices": []}',
        completion(None),
        completion(""),
        completion(FAITHFUL, "length"),
        completion(FAITHFUL + " " * 200_000),
    ],
    ids=["nothing", "html", "list", "no choice", "null", "empty", "cut off", "huge"],
)
def test_nonsense_gives_the_evidence(endpoint, reworded, body):
    assert reworded(endpoint(lambda _: [body])[0]) == EVIDENCE


def test_an_endpoint_that_is_down_gives_the_evidence(reworded):
    assert reworded(f"http://127.0.0.1:{free_port()}/v1") == EVIDENCE


@pytest.mark.parametrize(("key", "logged"), [(KEY, "HTTP 401"), (f"{KEY}\nmore", "LocalProtocolError")])
def test_a_failure_is_logged_without_the_key(endpoint, reworded, caplog, key, logged):
    caplog.set_level(logging.INFO)
    url, _ = endpoint(lambda _: [f"Wrong key: {KEY}".encode()], status=401)
    assert reworded(url, freestyle_key=key) == EVIDENCE
    assert logged in caplog.text
    assert KEY not in caplog.text


def test_an_endpoint_that_trickles_is_hung_up_on(endpoint, reworded):
    hung_up = threading.Event()

    def trickle(_):
        try:
            for _ in range(400):
                yield b" "
                time.sleep(0.05)
            yield completion(FAITHFUL)
        except GeneratorExit:
            hung_up.set()

    assert reworded(endpoint(trickle)[0], freestyle_seconds=1) == EVIDENCE
    assert hung_up.wait(30)


def test_long_evidence_is_not_sent(endpoint, reworded):
    url, requests = endpoint(lambda _: [completion(FAITHFUL)])
    evidence = " ".join([EVIDENCE] * 30)
    assert (reworded(url, evidence=evidence), requests) == (evidence, [])


def test_a_customer_gets_the_rewording_only_while_it_is_faithful(endpoint, start_shop):
    texts = iter([FAITHFUL, "Your warranty lasts for 48 months."])
    url, _ = endpoint(lambda _: [completion(next(texts))])
    shop = start_shop(freestyle_url=url, freestyle_seconds=8)
    shop.upload("warranty.txt", warranty(37))
    assert [shop.customer().say(QUESTION)["text"] for _ in range(2)] == [FAITHFUL, EVIDENCE]


@pytest.fixture
def small_model():
    """Answers a chat completion request with SmolLM2."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForCausalLM.from_pretrained(name, dtype="float32")

    def complete(request):
        prompt = tokenizer.apply_chat_template(request["messages"], add_generation_prompt=True, return_tensors="pt")
        tokens = model.generate(**prompt, max_new_tokens=request["max_tokens"], do_sample=False)[0]
        text = tokenizer.decode(tokens[prompt["input_ids"].shape[1] :], skip_special_tokens=True)
        return text.strip(), "stop" if tokens[-1] == tokenizer.eos_token_id else "length"

    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # On busy cores, threads that wait for each other are ten times slower than one.
    yield complete
    torch.set_num_threads(threads)


def test_a_real_model_rewords_and_its_inventions_are_dropped(endpoint, reworded, small_model):
    written, one_at_a_time = {}, threading.Lock()

    def answer(request):
        asked = request["messages"][-1]["content"]
        with one_at_a_time:
            written[asked] = written.get(asked) or small_model(request)
        return [completion(*written[asked])]

    def ask(question, evidence):
        """What the model wrote, and the reply. Asks twice, because a busy machine can miss the first deadline."""
        reworded(url, question, evidence)
        with one_at_a_time:
            text, _ = list(written.values())[-1]
        return text, reworded(url, question, evidence)

    url, _ = endpoint(answer)
    text, reply = ask("How much are the bikes?", "The Pipit costs £1,690. The Curlew costs £2,390.")
    assert reply == text == "The Pipit costs £1,690, and the Curlew costs £2,390."

    evidence = "We email you a tracking link as soon as your order leaves the workshop."
    text, reply = ask("How do I track my order?", evidence)
    assert "emailing us" in text
    assert reply == evidence
