"""Schemathesis against a running shop. docs/operations.md says how to run it longer, and on every operation."""

import os
import re
import socket
from itertools import product

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.support.product import ADMIN_TOKEN
from tests.support.website import serving_website

EXAMPLES, SEED = int(os.environ.get("FUZZ_EXAMPLES", 2)), int(os.environ.get("FUZZ_SEED", 1))
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
# These make the server connect to an address in the request, so they run only where nothing else can be reached.
TAKES_AN_ADDRESS = re.compile(r"(POST|PUT|PATCH) /api/v1/(sites|products/feeds|connections|flows|desk/(mail|alerts))")
IS_CUT_OFF = "FUZZ_EXAMPLES" in os.environ and [name for _, name in socket.if_nameindex()] == ["lo"]
NEVER_ENDS = "GET /api/v1/conversations/{conversation_id}/events"
HALF_AN_EMOJI = "a\ud83db"
AWKWARD = {"string": ["a\0b", HALF_AN_EMOJI], "integer": [2**31, 2**63], "number": [1e308], "boolean": [True]}
STOCK = {
    "entry_id": ("/faqs", {"questions": ["When do you open?"], "answer": "At nine."}),
    "notice_id": ("/notices", {"text": "Deliveries are late.", "topics": ["delivery"], "ends_at": "2100-01-01T00:00Z"}),
    "case_id": ("/cases", {"question": "When do you open?", "text": "nine"}),
    "key_id": ("/keys", {"name": "Till", "role": "agent"}),
    "invitation_id": ("/invitations", {"email": "bob@example.com", "role": "agent"}),
}


@pytest.fixture
def website():
    with serving_website() as website:
        yield website


def stock(shop, website):
    """Real ids for the path parameters, so that requests get past "not found"."""
    fetched = {"site_id": ("/sites", {"url": website.url}), "feed_id": ("/products/feeds", {"url": website.url})}
    accounts, things = shop.services.accounts, STOCK | (fetched if IS_CUT_OFF else {})
    accounts.create_admin(accounts.new_setup_token(), "ada@example.com", "a long password")
    shop.admin.post("/products/import", files={"file": ("p.csv", "name,price\nTrail bike,500\n")}).raise_for_status()
    ids = {
        name: shop.admin.post(path, json=body).raise_for_status().json()["id"] for name, (path, body) in things.items()
    }
    ids["document_id"] = shop.post_file("returns.md", "# Returns\n\nWithin 30 days.").json()["id"]
    return ids | {"seq": 2, "at": 0} | dict.fromkeys(["product_id", "staff_id", "version_id", "group_id"], 1)


def is_tried(operation):
    return operation.label != NEVER_ENDS and (IS_CUT_OFF or not TAKES_AN_ADDRESS.match(operation.label))


def generated(operation, mode):
    cases, quiet = [], list(HealthCheck)

    @seed(SEED)
    @settings(max_examples=EXAMPLES, phases=[Phase.generate], database=None, deadline=None, suppress_health_check=quiet)
    @given(operation.as_strategy(generation_mode=mode))
    def collect(case):
        cases.append(case)

    collect()
    return cases


def awkward_forms(shape, value, named):
    """The value, with each field that its JSON Schema allows set in turn to something awkward."""
    shape = named[shape["$ref"].rpartition("/")[2]] if "$ref" in shape else shape
    for option in shape.get("anyOf", []):
        yield from awkward_forms(option, value, named)
    for key, inner in shape.get("properties", {}).items():
        others = value if isinstance(value, dict) else {}
        yield from (others | {key: each} for each in awkward_forms(inner, others.get(key), named))
    if "items" in shape:
        yield from ([each] for each in awkward_forms(shape["items"], value[0] if value else None, named))
    yield from AWKWARD.get(shape.get("type"), [])


def cases_of(operation, ids):
    """Valid requests about things that exist, the last of them with each awkward value, and invalid ones."""
    valid = generated(operation, GenerationMode.POSITIVE)
    for case in valid:
        case.path_parameters = {name: ids.get(name, value) for name, value in (case.path_parameters or {}).items()}
    yield from valid
    parts = {name: getattr(valid[-1], name) for name in ("path_parameters", "query", "body", "media_type")}
    described, named = operation.definition.raw, operation.schema.raw_schema["components"]["schemas"]
    for parameter in described.get("parameters", []):
        part, shape = "query" if parameter["in"] == "query" else "path_parameters", parameter["schema"]
        for form in awkward_forms({"properties": {parameter["name"]: shape}}, parts[part], named):
            if form[parameter["name"]] != HALF_AN_EMOJI:  # An address cannot spell it.
                yield operation.Case(**parts | {part: form})
    if body := described.get("requestBody", {}).get("content", {}).get("application/json"):
        for form in awkward_forms(body["schema"], parts["body"], named):
            yield operation.Case(**parts | {"body": form, "media_type": "application/json"})
    if IS_CUT_OFF and described.keys() & {"parameters", "requestBody"}:
        yield from generated(operation, GenerationMode.NEGATIVE)


def problem_in(case, response):
    try:
        case.validate_response(response, checks=CHECKS)
    except FailureGroup as group:
        return f"{group.exceptions[0].title}: {[case.path_parameters, case.query, case.body]!r:.500}"
    return None


# PostgreSQL refuses more values than SQLite does, so the short run has it alone.
@pytest.mark.parametrize("backend", ["postgresql+redis", *["sqlite"] * IS_CUT_OFF], indirect=True)
def test_no_request_crashes_the_server_or_gets_an_undescribed_answer(start_shop, backend, website):
    shop = start_shop(rasa_token=ADMIN_TOKEN, allow_private_addresses=IS_CUT_OFF, **backend)
    schema, ids = schemathesis.openapi.from_url(f"{shop.url}/openapi.json"), stock(shop, website)
    operations = [each.ok() for each in schema.get_all_operations()]
    problems, succeeded = {}, set()
    with requests.Session() as session:
        for operation in sorted(filter(is_tried, operations), key=lambda each: each.method == "delete"):
            tokens = [ADMIN_TOKEN]
            if operation.path.startswith(("/api/v1/conversations", "/api/v1/search")):
                ids["conversation_id"], token = shop.services.conversations.start("web")
                shop.services.customer_says(ids["conversation_id"], "When do you open?", None)
                tokens.insert(0, token)
            for case, token in product(cases_of(operation, ids), tokens):
                response = case.call(session=session, headers={"Authorization": f"Bearer {token}"}, timeout=120)
                if problem := problem_in(case, response):
                    problems.setdefault(operation.label, problem)
                elif response.status_code < 300:
                    succeeded.add(operation.label)
    assert problems == {}
    assert len(succeeded) > len(operations) / 2


def test_unstorable_text_is_named_but_a_pages_title_never_costs_the_message(shop):
    customer, as_json = shop.customer(), {"Content-Type": "application/json"}
    refused = shop.admin.put("/widget/origins", content=rb'{"origins": ["a\ud83d"]}', headers=as_json)
    assert refused.json()["detail"].startswith("origins: Remove the broken character")
    assert shop.admin.get("/audit?actor=%00").json() == {"detail": "actor: Remove the NUL character."}
    message = rb'{"text": "Talk to a person", "page": "https://shop.example.com/", "page_title": "Bikes \ud83d"}'
    assert shop.admin.post(f"{customer.url}/messages", content=message, headers=as_json).status_code == 200
