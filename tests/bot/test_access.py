import re

import httpx

OPEN_TO_ALL = {("post", "/api/v1/conversations")}
OPEN_TO_ITS_CUSTOMER = {("get", "messages"), ("post", "messages"), ("get", "events")}


def test_every_api_route_refuses_strangers_and_other_customers(shop):
    owner, other = shop.customer(), shop.customer()
    paths = httpx.get(f"{shop.url}/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths if path.startswith("/api/") for method in paths[path]]
    assert len(routes) > 15
    for method, path in set(routes) - OPEN_TO_ALL:
        url = shop.url + re.sub(r"\{\w+\}", "1", path.replace("{conversation_id}", owner.id))
        outsiders = [{}, {"Authorization": "Bearer wrong"}, other.headers]
        if (method, path.rsplit("/", 1)[1]) not in OPEN_TO_ITS_CUSTOMER:
            outsiders.append(owner.headers)
        for headers in outsiders:
            assert httpx.request(method, url, headers=headers).status_code == 401, (method, path)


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
