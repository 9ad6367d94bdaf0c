"""The setup link, signing in, and who may see the console."""

import httpx
import pytest

from bot.web.access import SIGN_IN_COOKIE

ADMIN = {"email": "ada@example.com", "password": "a long password"}
PRIVATE_PATHS = [
    "",
    "/documents",
    "/documents/table",
    "/inbox",
    "/inbox/queue?state=waiting",
    "/inbox/waiting",
    "/conversations/any",
    "/conversations/any/news",
]


@pytest.fixture
def visitor(shop):
    with httpx.Client(base_url=shop.url, timeout=90) as client:
        yield client


@pytest.fixture
def token(shop):
    return shop.services.accounts.new_setup_token()


@pytest.fixture
def admin(visitor, token):
    assert visitor.post("/console/setup", data={"token": token, **ADMIN}).status_code == 303
    return visitor


def test_the_setup_link_creates_the_admin_once(visitor, token):
    assert "open the link that the server printed" in visitor.get("/console/sign-in").text
    assert "Create admin" in visitor.get("/console/setup", params={"token": token}).text

    landed = visitor.post("/console/setup", data={"token": token, **ADMIN}, follow_redirects=True)
    assert landed.url.path == "/console/documents"
    assert ADMIN["email"] in landed.text

    assert "has been used" in visitor.get("/console/setup", params={"token": token}).text
    again = visitor.post("/console/setup", data={**ADMIN, "token": token, "email": "eve@example.com"})
    assert (again.status_code, "has been used" in again.text) == (401, True)


@pytest.mark.parametrize("wrong", [{}, {"token": "wrong"}])
def test_a_wrong_link_creates_nobody(shop, visitor, token, wrong):
    for response in (
        visitor.get("/console/setup", params=wrong),
        visitor.post("/console/setup", data={**wrong, **ADMIN}),
    ):
        assert (response.status_code, "wrong or has expired" in response.text) == (401, True)
    assert not shop.services.accounts.any_exist()


def test_a_short_password_keeps_the_link_and_the_address(visitor, token):
    refused = visitor.post("/console/setup", data={**ADMIN, "token": token, "password": "short"})
    assert refused.status_code == 422
    assert "Choose a password of at least 10" in refused.text
    assert ADMIN["email"] in refused.text
    assert visitor.post("/console/setup", data={"token": token, **ADMIN}).status_code == 303


@pytest.mark.parametrize("public_url", [None, "https://help.example.com"])
def test_the_cookie_is_guarded(start_shop, public_url):
    shop = start_shop(public_url=public_url)
    form = {"token": shop.services.accounts.new_setup_token(), **ADMIN}
    cookie = httpx.post(f"{shop.url}/console/setup", data=form, timeout=90).headers["set-cookie"]
    attributes = set(cookie.lower().split("; "))
    assert {"httponly", "samesite=lax"} <= attributes
    assert ("secure" in attributes) == bool(public_url)


def test_signing_out_ends_the_sign_in_and_the_password_starts_another(admin):
    old_cookie = {"Cookie": f"{SIGN_IN_COOKIE}={admin.cookies[SIGN_IN_COOKIE]}"}
    assert admin.get("/console/sign-out").status_code == 405
    admin.post("/console/sign-out")
    assert admin.get("/console/inbox", headers=old_cookie).status_code == 303

    wrong = admin.post("/console/sign-in", data={**ADMIN, "password": "not the password"})
    assert (wrong.status_code, "password is wrong" in wrong.text) == (401, True)
    assert SIGN_IN_COOKIE not in admin.cookies

    admin.post("/console/sign-in", data=ADMIN)
    assert admin.get("/console/inbox").status_code == 200


def test_repeated_attempts_are_refused_even_with_the_right_password(admin):
    for _ in range(10):
        admin.post("/console/sign-in", data={**ADMIN, "password": "a guess"})
    refused = admin.post("/console/sign-in", data=ADMIN)
    assert (refused.status_code, "Try again in" in refused.text) == (429, True)


def test_strangers_and_customers_are_sent_to_sign_in(shop, visitor):
    for headers in ({}, {"Cookie": f"{SIGN_IN_COOKIE}=made-up"}, shop.customer().headers):
        for path in PRIVATE_PATHS:
            page = visitor.get(f"/console{path}", headers=headers)
            assert (page.status_code, page.headers["location"]) == (303, "/console/sign-in")
            part = visitor.get(f"/console{path}", headers={**headers, "HX-Request": "true"})
            assert (part.text, part.headers["hx-redirect"]) == ("", "/console/sign-in")


def test_another_site_cannot_post(admin):
    for headers in ({"Origin": "https://elsewhere.example"}, {"Sec-Fetch-Site": "same-site"}):
        for path in ("setup", "sign-in", "sign-out"):
            assert admin.post(f"/console/{path}", data=ADMIN, headers=headers).status_code == 403
    assert admin.get("/console/inbox").status_code == 200


def test_every_page_forbids_inline_code_framing_and_referrers(admin):
    for path in ("/setup?token=wrong", "/sign-in", *PRIVATE_PATHS):
        headers = admin.get(f"/console{path}").headers
        policy = headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert (headers["referrer-policy"], headers["cache-control"]) == ("same-origin", "no-store")


def test_a_wrong_address_gets_a_page_that_says_so(admin):
    for path in ("/conversations/unknown", "/inbox?state=lost", "/documents?page=0"):
        response = admin.get(f"/console{path}")
        assert (response.status_code, "Go to the console" in response.text) == (404, True)
