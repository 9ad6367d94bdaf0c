import re

import httpx
from fastapi.routing import iter_route_contexts

from bot.web.access import SIGN_IN_COOKIE

ADMINS = {"admin"}
STAFF = {"agent", *ADMINS}
EVERYONE = {"stranger", "forger", "another customer", "customer", *STAFF}
CONVERSATION = "/api/v1/conversations/{}"
# A new route needs a place here. Each pattern matches "METHOD /path", and the first that fits decides.
WHO_MAY = {
    r"GET /(livez|readyz|healthz|openapi.json|widget.js|console/static/{}|api/v1/search)": EVERYONE,
    r"POST /api/v1/conversations(/resume)?": EVERYONE,
    r"(GET|POST) /console/(setup|join|sign-in)": "checks its own secret",
    r"(GET|POST) /channels/{}": "checks its own secret",
    r"POST /console/sign-out": "checks its own secret",
    r"(GET|POST) /(webhooks/rest/(webhook)?|model/parse)": set(),
    rf"GET {CONVERSATION}/(messages|events|pictures/{{}})": {"customer", *STAFF},
    rf"POST {CONVERSATION}/(messages|messages/{{}}/thumb|email|end|pictures|rating|seen)": {"customer", *ADMINS},
    rf"GET {CONVERSATION}/(files/{{}}|messages/{{}}/suggestion|undelivered)": STAFF,
    rf"POST {CONVERSATION}/(replies|notes|transfers|transitions|messages/{{}}/(retry|wrong))": STAFF,
    rf"(POST|PUT|DELETE) {CONVERSATION}/(block|drafts/{{}}(/approval)?)": STAFF,
    rf"POST {CONVERSATION}/messages/{{}}/(correction|sources/{{}}/block)": ADMINS,
    r"GET /api/v1/(conversations|learning/groups(/{})?)|POST /api/v1/(ask|playground)": STAFF,
    r"PUT /api/v1/desk/availability": STAFF,
    r"GET /console(/(inbox|conversations|learning|playground)(/.*)?)?|POST /console/playground": STAFF,
    r"\w+ /(api/v1|console)/(documents|sites|faqs?|products|notices|flows|connections|intents|read)(/.*)?": ADMINS,
    r"\w+ /(api/v1|console)/(learning|cases|tests|blocks|phrases|widget|appearance|channels|desk)(/.*)?": ADMINS,
    r"\w+ /(api/v1|console)/(analytics|go-live|staff|invitations|keys|audit|privacy)(/.*)?": ADMINS,
    r"GET /(metrics|(api/v1|console)/alerts)": ADMINS,
}


def is_let_in(client, method, path, headers):
    """The request has no body and names nothing that exists, so being let in often means a 404 or a 422."""
    client.cookies.clear()
    with client.stream(method, path, headers=headers) as response:
        assert response.status_code < 500, (method, path)
        if path.startswith("/console"):
            assert "default-src 'none'" in response.headers["content-security-policy"], path
        return response.status_code not in (401, 403) and response.headers.get("location") != "/console/sign-in"


def test_every_route_admits_those_who_may_and_nobody_else(start_shop):
    shop = start_shop(rasa_token="a token that nobody sends")
    accounts, conversations = shop.services.accounts, shop.services.conversations
    admin = accounts.create_admin(accounts.new_setup_token(), "ada@example.com", "a long password")
    agent = accounts.join(accounts.invite("bob@example.com", "agent", "ada@example.com")[1], "a long password")
    callers = {
        "stranger": {},
        "forger": {"Authorization": "Bearer deskhand_wrong"},
        "another customer": shop.customer().headers,
        "agent": {"Cookie": f"{SIGN_IN_COOKIE}={agent}"},
        "admin": {"Cookie": f"{SIGN_IN_COOKIE}={admin}"},
    }
    routes = [
        (method, each.path) for each in iter_route_contexts(shop.app.routes) for method in each.methods - {"HEAD"}
    ]
    assert len(routes) > 150

    with httpx.Client(base_url=shop.url, timeout=90) as client:
        for method, template in routes:
            route = f"{method} {re.sub(r'{.*?}', '{}', template)}"
            allowed = next((who for pattern, who in WHO_MAY.items() if re.fullmatch(pattern, route)), None)
            assert allowed is not None, f"Say in WHO_MAY who may use {route}"
            if allowed == "checks its own secret":
                continue
            id, token = conversations.start("web")
            callers["customer"] = {"Authorization": f"Bearer {token}"}
            path = re.sub(r"{.*?}", "999", template.replace("{conversation_id}", id).replace("{path:path}", "logo.svg"))
            admitted = {who for who, headers in callers.items() if is_let_in(client, method, path, headers)}
            assert admitted == allowed, route
            if method != "GET" and allowed != EVERYONE:
                assert not is_let_in(client, method, path, {**callers["admin"], "Sec-Fetch-Site": "cross-site"}), route


def test_a_stranger_is_refused_before_the_upload_is_parsed(shop):
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    assert httpx.post(f"{shop.url}/api/v1/documents", content=b"not a form", headers=headers).status_code == 401


def test_a_flood_of_messages_is_slowed_but_the_admin_token_is_spared(shop):
    customer = shop.customer()
    customer.say("Talk to a person")
    with httpx.Client(headers=customer.headers) as client:
        responses = [client.post(f"{customer.url}/messages", json={"text": "hello?"}) for _ in range(130)]
    assert {response.status_code for response in responses[:30]} == {200}
    refused = next(response for response in responses if response.status_code == 429)
    assert int(refused.headers["Retry-After"]) >= 1
    assert shop.admin.post(f"/conversations/{customer.id}/messages", json={"text": "hello?"}).status_code == 200
