"""The ready flows, against stand-ins that answer as Shopify and WooCommerce do."""

import base64

import pytest

from bot.flows import ready
from tests.flows.harness import Chat

SHOPIFY_ORDER = {
    "name": "#1001",
    "email": "Ada@example.com",
    "cancelledAt": None,
    "displayFulfillmentStatus": "FULFILLED",
    "fulfillments": [
        {"status": "CANCELLED", "trackingInfo": [{"url": "https://post.example/void"}]},
        {"status": "SUCCESS", "trackingInfo": [{"url": "https://post.example/t?id=1 (a)"}]},
    ],
}


def shopify(request):
    if request.path == "/admin/oauth/access_token":
        is_known = request.body == b"grant_type=client_credentials&client_id=ck&client_secret=cs"
        return (200, {"access_token": "shpat_1", "expires_in": 86399}) if is_known else (401, {})
    if (request.path, request.headers["X-Shopify-Access-Token"]) != ("/admin/api/2026-10/graphql.json", "shpat_1"):
        return 401, {"errors": "Invalid API key or access token"}
    is_like = request.json["variables"]["search"].startswith('name:"100')  # Its search is not exact.
    return 200, {"data": {"orders": {"nodes": [SHOPIFY_ORDER] if is_like else []}}}


def woocommerce(request):
    if request.headers["Authorization"] != f"Basic {base64.b64encode(b'ck:cs').decode()}":
        return 401, {"code": "woocommerce_rest_cannot_view"}
    if request.path != "/wp-json/wc/v3/orders/1001":
        return 404, {"code": "woocommerce_rest_shop_order_invalid_id"}
    return 200, {"number": "1001", "status": "processing", "billing": {"email": "ada@example.com"}}


@pytest.fixture(scope="module")
def services(new_services):
    return new_services(allow_private_addresses=True)


@pytest.fixture(params=[shopify, woocommerce])
def platform(request, services, remote):
    remote.answer, name = request.param, request.param.__name__
    services.flows.connections.save(name, remote.url, "ck:cs")
    services.flows.store.save({ready.ORDER_STATUS: ready.order_status(name)})
    return name


def test_the_number_and_the_email_show_the_order(services, platform):
    expected = {
        "shopify": "Order 1001 has been sent.\n\nYou can [track the parcel](https://post.example/t?id=1%20%28a%29).",
        "woocommerce": "We have order 1001, and are getting it ready.",
    }
    assert Chat(services).say("where is my order", "#1001", "ada@example.com") == expected[platform]
    assert Chat(services, email="ada@example.com").say("where is my order 1001") == expected[platform]


@pytest.mark.parametrize(("number", "email"), [("1001", "eve"), ("1002", "ada"), ("7777", "ada")])
def test_a_wrong_email_looks_the_same_as_no_such_order(services, platform, number, email):
    chat = Chat(services)
    said = chat.say("where is my order", number, f"{email}@example.com")
    assert said == f"I couldn't find order {number} under {email}@example.com. Would you like to try again?"
    assert "1001" in chat.say("yes", "1001 ada@example.com")
    assert chat.memory["flows"]["stack"] == []


@pytest.mark.parametrize("key", ["hunter2", "ck:hunter2"])
def test_a_wrong_key_goes_to_a_person_and_is_not_shown(services, platform, remote, key):
    services.flows.connections.save(platform, remote.url, key)
    chat = Chat(services)
    chat.say("where is my order 1001", "ada@example.com")
    assert "status 401" in chat.reason
    assert "hunter2" not in chat.reason + str(chat.memory)


@pytest.mark.parametrize("platform", [shopify], indirect=True)
@pytest.mark.parametrize(("key", "calls"), [("ck:cs", 3), ("shpat_1", 2)])
def test_shopify_takes_a_lasting_token_or_buys_one_once(services, platform, remote, key, calls):
    services.flows.connections.save(platform, remote.url, key)
    for chat in (Chat(services), Chat(services)):
        assert "has been sent" in chat.say("where is my order 1001", "ada@example.com")
        assert "shpat_1" not in str(chat.memory)
    assert len(remote.requests) == calls


@pytest.mark.parametrize("platform", [shopify], indirect=True)
def test_a_refunded_order_is_not_said_to_be_coming(services, platform, monkeypatch):
    monkeypatch.setitem(SHOPIFY_ORDER, "displayFinancialStatus", "REFUNDED")
    assert Chat(services).say("where is my order 1001", "ada@example.com") == "Order 1001 was refunded."


def test_a_private_address_is_not_called_by_default(new_services, remote):
    services = new_services()
    services.flows.connections.save("shopify", remote.url, "key")
    services.flows.store.save({ready.ORDER_STATUS: ready.order_status("shopify")})
    chat = Chat(services)
    chat.say("where is my order 1001", "ada@example.com")
    assert "private" in chat.reason
    assert remote.requests == []
