"""The widget's side of the server: origins, signed-in customers, pictures and settings."""

import io

import httpx
import jwt
import pytest
from PIL import ExifTags, Image

from bot.errors import Refused
from bot.identity import customer_key, resume
from bot.pictures import LARGEST_PICTURE, as_jpeg
from bot.web.widget.origins import Origins
from dialogues.conversations import Conversations
from dialogues.customers import Customers
from tests.support import widget
from tests.support.widget import picture, user_token

shared_shop, shop = widget.shared_shop, widget.shop


def post(shop, path, token=None, origin=None, **request):
    headers = {"Authorization": token and f"Bearer {token}", "Origin": origin}
    headers = {name: value for name, value in headers.items() if value}
    return httpx.post(f"{shop.url}/api/v1/conversations{path}", headers=headers, timeout=60, **request)


def new_secret(shop):
    return shop.admin.post("/widget/identity-secret").json()["secret"]


@pytest.mark.parametrize(
    ("typed", "origin", "allowed"),
    [
        (" Shop.Example.com/contact ", "https://shop.example.com", True),
        ("https://bücher.example:443", "https://xn--bcher-kva.example", True),
        ("http://localhost:3000", "http://localhost:3000", True),
        ("http://localhost:3000", "http://localhost:30001", False),
        ("shop.example.com", "http://shop.example.com", False),
        ("shop.example.com", "https://shop.example.com.example.org", False),
        ("shop.example.com", "null", False),
        ("*.example.com", "https://eu.shop.example.com", True),
        ("*.example.com", "https://notexample.com", False),
    ],
)
def test_origins_are_compared_as_browsers_write_them(typed, origin, allowed):
    assert Origins(origins=[typed]).allow(origin) is allowed


def test_the_list_holds_for_other_sites_only(shop):
    other = "https://other.example.com"
    started = post(shop, "", origin=other, json={}).json()
    shop.admin.put("/widget/origins", json={"origins": ["shop.example.com"]}).raise_for_status()
    for origin in (None, shop.url, "https://shop.example.com"):
        assert post(shop, "", origin=origin, json={}).status_code == 201
    assert post(shop, "", origin=other, json={}).status_code == 403
    assert post(shop, f"/{started['id']}/messages", started["token"], other, json={"text": "Hi"}).status_code == 403
    assert httpx.get(f"{shop.url}/api/v1/search?q=hi", headers={"Origin": other}).status_code == 403


def test_bad_settings_are_refused_with_the_cause(shop):
    for subject, body, cause in [
        ("origins", {"origins": ["*"]}, "not a site's address"),
        ("origins", {"origins": ["ftp://example.com"]}, "not a site's address"),
        ("appearance", {"color": "red; top: 0"}, "color"),
        ("appearance", {"title": " "}, "title"),
        ("appearance", {"suggestions": list("abcdefg")}, "at most 6"),
        ("appearance", {"wording": {"nope": "x"}}, "no words named 'nope'"),
    ]:
        refusal = shop.admin.put(f"/widget/{subject}", json=body)
        assert (refusal.status_code, cause in refusal.json()["detail"]) == (422, True)


def test_a_change_gives_the_script_a_new_tag_and_cannot_blank_a_label(shop):
    tag = httpx.get(f"{shop.url}/widget.js").headers["ETag"]
    shop.admin.put("/widget/appearance", json={"title": "Acme", "wording": {"withBot": " "}}).raise_for_status()
    script = httpx.get(f"{shop.url}/widget.js", headers={"If-None-Match": tag}).text
    assert "Acme" in script
    assert "chatting with a bot" in script


def test_only_a_signed_and_current_token_identifies(shop):
    earlier, secret = new_secret(shop), new_secret(shop)
    for token, cause in [
        (user_token(earlier, "ada"), "Signature"),
        (user_token(secret, "ada", seconds=-120), "expired"),
        (user_token(secret, ""), "'sub'"),
        (user_token(secret, "ada", name="x" * 201), "200 characters"),
        (user_token(secret, "ada", seconds=None), "exp"),
        (jwt.encode({"sub": "ada", "exp": 2**32}, None, "none"), "alg"),
        ("ada", "not valid"),
    ]:
        for path in ("", "/resume"):
            refusal = post(shop, path, json={"user_token": token})
            assert (refusal.status_code, cause in refusal.json()["detail"]) == (403, True)


def test_a_signed_in_customer_resumes_their_own_conversation(shop):
    secret = new_secret(shop)
    ada, bob = (
        post(shop, "", json={"user_token": user_token(secret, name, email="old@example.com")}).json()
        for name in ("ada", "bob")
    )
    assert post(shop, "/resume", json={"user_token": user_token(secret, "cy")}).json() is None
    resumed = post(shop, "/resume", json={"user_token": user_token(secret, "ada", email="new@example.com")}).json()
    conversation = shop.services.conversations.get(resumed["id"])
    assert (conversation.id, conversation.email) == (ada["id"], "new@example.com")
    assert conversation.identity == {"id": "ada", "email": "new@example.com"}

    def status(token):
        return post(shop, f"/{ada['id']}/seen", token, json={"seq": 0}).status_code

    assert [status(token) for token in (resumed["token"], bob["token"], user_token(secret, "bob"))] == [204, 401, 401]
    assert post(shop, "/resume", json={"user_token": resumed["token"]}).status_code == 403
    new_secret(shop)
    assert status(resumed["token"]) == 401


def test_resuming_keeps_an_address_that_the_customer_typed(engine):
    conversations, ada = Conversations(engine), {"id": "ada"}
    conversations.start("web", customer_key(ada), ada)
    latest, _ = conversations.start("web", customer_key(ada), ada)
    assert resume(engine, {**ada, "email": "site@example.com"}) == latest
    assert conversations.get(latest).email == "site@example.com"
    Customers(engine).leave_email(latest, "typed@example.com")
    resume(engine, ada)
    assert (conversations.get(latest).email, conversations.get(latest).identity) == ("typed@example.com", ada)


def test_a_picture_is_stored_once_and_served_to_its_conversation_and_staff(shop):
    owner, other = shop.customer(), shop.customer()
    upload = {"files": {"file": ("a.bmp", picture(size=(900, 900), compress_level=0))}, "data": {"client_id": "1"}}
    for _ in range(2):
        assert post(shop, f"/{owner.id}/pictures", owner.token, **upload).json() == {"seq": 1}
    [picture_id] = [each for message in owner.transcript()["messages"] for each in message["pictures"]]
    url = f"{owner.url}/pictures/{picture_id}"
    assert httpx.get(url, headers=owner.headers).headers["Content-Type"] == "image/jpeg"
    assert shop.admin.get(url).status_code == 200
    assert [httpx.get(url, headers=headers).status_code for headers in ({}, other.headers)] == [401, 401]
    assert httpx.get(f"{other.url}/pictures/{picture_id}", headers=other.headers).status_code == 404


@pytest.mark.parametrize(
    ("kind", "mode", "color", "seen"),
    [
        ("JPEG", "CMYK", (0, 255, 255, 0), (255, 0, 0)),
        ("PNG", "RGBA", (0, 0, 0, 0), (255, 255, 255)),
        ("PNG", "I;16", 0x8000, (128, 128, 128)),
        ("GIF", "RGB", "blue", (0, 0, 255)),
        ("WEBP", "RGB", "blue", (0, 0, 255)),
    ],
)
def test_pictures_keep_their_colours(kind, mode, color, seen):
    redrawn = Image.open(io.BytesIO(as_jpeg(picture(kind, mode=mode, color=color))))
    assert redrawn.getpixel((5, 5)) == pytest.approx(seen, abs=4)


def test_a_photo_is_turned_upright_and_loses_its_place():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    redrawn = Image.open(io.BytesIO(as_jpeg(picture("JPEG", (3000, 1500), exif=exif))))
    assert (redrawn.size, dict(redrawn.getexif())) == ((1024, 2048), {})


def test_other_files_are_refused():
    for content, cause in [
        (b"", "not a picture"),
        (b"GIF89a<script></script>", "not a picture"),
        (picture("JPEG", (400, 400))[:900], "damaged"),
        (picture(size=(8000, 8000), mode="1", color=0), "megapixels"),
        (bytes(LARGEST_PICTURE + 1), "10 MB"),
    ]:
        with pytest.raises(Refused, match=cause):
            as_jpeg(content)
