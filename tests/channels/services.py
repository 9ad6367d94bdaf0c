"""Stand-ins for the messaging services, on a loopback port, with the limits and errors that each one documents."""

import base64
import hashlib
import hmac
import itertools
import json
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode

import httpx

TOKEN, SECRET = "123:the-api-token", "the-signing-secret"
PUBLIC_URL = "https://help.example.com"
numbers = itertools.count(1000)


@dataclass
class Sent:
    text: str
    buttons: dict
    body: dict
    id: str
    at: float


def units(text):
    return len(text.encode("utf-16-le")) // 2


class Service(ThreadingHTTPServer):
    """`refuse` may name, for a customer, how a send fails: throttled, outage, blocked, late, expired or silence."""

    request_queue_size = 128
    seconds_between = 0

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.sent, self.calls, self.files, self.violations = defaultdict(list), [], {}, []
        self.refuse, self.retry_after = lambda customer: None, 1
        self.shop_url, self.client = None, httpx.Client(timeout=60)

    def environment(self):
        settings = {"TOKEN": TOKEN, "SECRET": SECRET, "API_URL": self.url, **self.more_settings}
        return {f"DESKHAND_{self.name.upper()}_{name}": value for name, value in settings.items()}

    more_settings = {}  # noqa: RUF012

    def post(self, event, secret=SECRET):
        """Calls the shop's webhook. Without a secret the call is not signed."""
        body, kind = self.encoded(event)
        headers = {"Content-Type": kind, **(self.signature(body, secret) if secret else {})}
        return self.client.post(f"{self.shop_url}/channels/{self.name}", content=body, headers=headers)

    def encoded(self, event):
        return json.dumps(event).encode(), "application/json"

    def says(self, customer, text):
        self.post(self.text(customer, text)).raise_for_status()

    def hosted(self, content):
        key = f"f{next(numbers)}"
        self.files[key] = content
        return key

    def answer(self, path, headers, body):
        if not self.is_signed_in(path, headers):
            return self.error("expired")
        if "/files/" in path:
            found = self.files[path.rpartition("/")[2]]
            return found if isinstance(found, tuple) else (200, {}, found)
        if not path.endswith(self.send_path):
            return 200, {}, self.other_call(path.rpartition("/")[2], body)
        customer, text, buttons = self.read(body)
        earlier = self.sent[customer]
        if not (text.strip() and self.allows(text, buttons, body)):
            self.violations.append(body)
            return self.error("invalid")
        if earlier and time.monotonic() - earlier[-1].at < 0.9 * self.seconds_between:
            self.violations.append("too fast")
            return self.error("throttled")
        if (refusal := self.refuse(customer)) and refusal != "silence" and not self.excuses(refusal, body):
            return (503, {}, b"<h1>Down</h1>") if refusal == "outage" else self.error(refusal)
        earlier.append(Sent(text, buttons, body, f"m{next(numbers)}", time.monotonic()))
        return None if refusal == "silence" else (200, {}, self.accepted(earlier[-1].id))

    def is_signed_in(self, path, headers):
        return headers["Authorization"] == f"Bearer {TOKEN}"

    def excuses(self, refusal, body):
        return False


class _Handler(BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", -1

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        body = json.loads(raw) if "json" in (self.headers["Content-Type"] or "") else dict(parse_qsl(raw))
        self.server.calls.append((self.path, self.headers, body))
        if (answer := self.server.answer(self.path, self.headers, body)) is None:
            self.close_connection = True
            return
        status, headers, content = answer
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class Telegram(Service):
    name, send_path, seconds_between = "telegram", "/sendMessage", 1

    def __init__(self):
        super().__init__()
        self.updates, self.pollers = [], threading.Semaphore(1)

    def signature(self, body, secret):
        return {"X-Telegram-Bot-Api-Secret-Token": secret}

    def update(self, customer, kind="message", chat="private", **content):
        sender = {"id": int(customer), "is_bot": False, "first_name": "Ada"}
        message = {"message_id": 1, "from": sender, "chat": {"id": int(customer), "type": chat}, **content}
        return {"update_id": next(numbers), kind: message}

    def text(self, customer, text):
        return self.update(customer, text=text)

    def press(self, customer, token, label):
        press = {"id": str(next(numbers)), "from": {"id": int(customer)}, "data": token}
        return {"update_id": next(numbers), "callback_query": press}

    def file(self, customer, key):
        return self.update(customer, photo=[{"file_id": "thumbnail"}, {"file_id": key}])

    def noise(self, customer):
        return [
            self.update(customer, "edited_message", text="edited"),
            self.update(customer, "my_chat_member"),
            self.update(customer, sticker={"file_id": "s"}),
            self.update(customer, chat="group", text="chatter"),
        ]

    def is_signed_in(self, path, headers):
        return f"/bot{TOKEN}/" in path

    def read(self, body):
        rows = body.get("reply_markup", {}).get("inline_keyboard", [])
        return str(body["chat_id"]), body["text"], {each["callback_data"]: each["text"] for row in rows for each in row}

    def allows(self, text, buttons, body):
        return units(text) <= 4096 and all(len(token.encode()) <= 64 for token in buttons) and "parse_mode" not in body

    def accepted(self, key):
        return {"ok": True, "result": {"message_id": 1}}

    def error(self, kind):
        status, said = {
            "throttled": (429, "Too Many Requests"),
            "blocked": (403, "Forbidden: bot was blocked by the user"),
            "expired": (401, "Unauthorized"),
        }.get(kind, (400, f"Bad Request: /bot{TOKEN}/sendMessage"))
        wait = {"parameters": {"retry_after": self.retry_after}} if kind == "throttled" else {}
        return status, {}, {"ok": False, "error_code": status, "description": said, **wait}

    def other_call(self, method, body):
        if method != "getUpdates":
            return {"ok": True, "result": {"username": "shop", "file_path": f"files/{body.get('file_id')}"}}
        if not self.pollers.acquire(blocking=False):
            self.violations.append("two pollers")
            return {"ok": False, "error_code": 409, "description": "Conflict"}
        while self.updates and self.updates[0]["update_id"] < body.get("offset", 0):
            self.updates.pop(0)
        time.sleep(0 if self.updates else 0.2)
        self.pollers.release()
        return {"ok": True, "result": self.updates[:100]}


class Slack(Service):
    name, send_path, seconds_between = "slack", "/chat.postMessage", 1
    clock = staticmethod(time.time)

    def signature(self, body, secret):
        stamp = str(int(self.clock()))
        digest = hmac.new(secret.encode(), b"v0:" + stamp.encode() + b":" + body, hashlib.sha256).hexdigest()
        return {"X-Slack-Request-Timestamp": stamp, "X-Slack-Signature": f"v0={digest}"}

    def encoded(self, event):
        if isinstance(event, dict) and event.get("type") == "block_actions":
            return urlencode({"payload": json.dumps(event)}).encode(), "application/x-www-form-urlencoded"
        return super().encoded(event)

    def event(self, customer, **content):
        event = {"type": "message", "channel": f"D{customer}", "channel_type": "im", "user": f"U{customer}"}
        event |= {"ts": f"{next(numbers)}.1", **content}
        return {"type": "event_callback", "event_id": f"Ev{next(numbers)}", "event": event}

    def text(self, customer, text):
        return self.event(customer, text=text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))

    def press(self, customer, token, label):
        who = {"user": {"id": f"U{customer}"}, "channel": {"id": f"D{customer}"}}
        return {"type": "block_actions", **who, "actions": [{"value": token, "action_ts": f"{next(numbers)}.2"}]}

    def file(self, customer, key):
        files = [{"name": "photo.png", "url_private_download": f"{self.url}/files/{key}"}]
        return self.event(customer, subtype="file_share", text="", files=files)

    def noise(self, customer):
        return [
            self.event(customer, subtype="message_changed", message={"text": "edited"}),
            self.event(customer, bot_id="B1", text="an echo"),
            self.event(customer, type="reaction_added"),
            self.event(customer, channel=f"C{customer}", channel_type="channel", text="chatter"),
        ]

    def read(self, body):
        buttons = body["blocks"][-1]["elements"] if "blocks" in body else []
        text = body["text"].replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        return body["channel"][1:], text, {each["value"]: each["text"]["text"] for each in buttons}

    def allows(self, text, buttons, body):
        pings = "<" in body["text"] or '"mrkdwn"' in json.dumps(body.get("blocks"))
        return (
            len(text) <= 3000 and len(buttons) <= 25 and all(len(each) <= 75 for each in buttons.values()) and not pings
        )

    def accepted(self, key):
        return {"ok": True, "ts": key}

    def error(self, kind):
        if kind == "throttled":
            return 429, {"Retry-After": self.retry_after}, {"ok": False, "error": "ratelimited"}
        return (
            200,
            {},
            {"ok": False, "error": {"expired": "token_expired", "blocked": "restricted_action"}.get(kind, kind)},
        )

    def other_call(self, method, body):
        return {"ok": True, "team": "Shop", "user": "shop"}


class Meta(Service):
    send_path, more_settings = "/messages", {"VERIFY_TOKEN": "the-verify-token", "PHONE_NUMBER_ID": "77"}

    def signature(self, body, secret):
        return {"X-Hub-Signature-256": "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}

    def error(self, kind):
        code, subcode = {"expired": (190, 463), **self.codes}.get(kind, (100, 0))
        headers = {"Retry-After": self.retry_after} if kind == "throttled" else {}
        return 400, headers, {"error": {"message": f"Refused for {TOKEN}", "code": code, "error_subcode": subcode}}

    def other_call(self, method, body):
        return {"name": "shop", "verified_name": "shop", "url": f"{self.url}/files/{method}"}


class WhatsApp(Meta):
    name, codes = "whatsapp", {"throttled": (130429, 0), "blocked": (131026, 0), "late": (131047, 0)}

    def change(self, number="77", **value):
        change = {"field": "messages", "value": {"metadata": {"phone_number_id": number}, **value}}
        return {"object": "whatsapp_business_account", "entry": [{"id": "1", "changes": [change]}]}

    def message(self, customer, kind, content, number="77"):
        message = {"id": f"wamid.{next(numbers)}", "from": customer, "type": kind, kind: content}
        return self.change(number, contacts=[{"wa_id": customer, "profile": {"name": "Ada"}}], messages=[message])

    def text(self, customer, text):
        return self.message(customer, "text", {"body": text})

    def press(self, customer, token, label):
        return self.message(customer, "interactive", {"button_reply": {"id": token, "title": label}})

    def file(self, customer, key):
        return self.message(customer, "image", {"id": key, "mime_type": "image/png"})

    def bounce(self, key):
        return self.change(statuses=[{"id": key, "status": "failed", "errors": [{"code": 131047}]}])

    def noise(self, customer):
        return [
            self.message(customer, "edit", {"original_message_id": "wamid.1"}),
            self.message(customer, "sticker", {"id": "s"}),
            self.message(customer, "reaction", {"emoji": "👍"}),
            self.message(customer, "text", {"body": "for another number"}, number="78"),
            self.change(statuses=[{"id": "wamid.1", "status": "read", "recipient_id": customer}]),
            self.change(messages=[None, {"type": "text", "text": 5}]),
        ]

    def read(self, body):
        customer = body.get("to") or body["recipient"]
        if body["type"] == "text":
            return customer, body["text"]["body"], {}
        action = body["interactive"]["action"]
        rows = [each["reply"] for each in action["buttons"]] if "buttons" in action else action["sections"][0]["rows"]
        return customer, body["interactive"]["body"]["text"], {row["id"]: row["title"] for row in rows}

    def allows(self, text, buttons, body):
        most, longest = (3, 20) if body.get("interactive", {}).get("type") == "button" else (10, 24)
        fit = len(buttons) <= most and all(len(label) <= longest for label in buttons.values())
        return fit and len(text) <= (1024 if buttons else 4096) and body.get("to", "0").isdigit()

    def accepted(self, key):
        return {"messages": [{"id": key}]}


class Messenger(Meta):
    name, object = "messenger", "page"
    codes = {"throttled": (613, 0), "blocked": (551, 1545041), "late": (10, 2018278)}  # noqa: RUF012

    def item(self, customer, **content):
        return {"object": self.object, "entry": [{"id": "1", "messaging": [{"sender": {"id": customer}, **content}]}]}

    def message(self, customer, **content):
        return self.item(customer, message={"mid": f"mid.{next(numbers)}", **content})

    def text(self, customer, text):
        return self.message(customer, text=text)

    def press(self, customer, token, label):
        return self.message(customer, text=label[:5], quick_reply={"payload": token})

    def file(self, customer, key):
        return self.message(customer, attachments=[{"type": "image", "payload": {"url": f"{self.url}/files/{key}"}}])

    def noise(self, customer):
        return [
            self.message(customer, is_echo=True, text="an echo"),
            self.message(customer, attachments=[{"type": "image", "payload": {"url": self.url, "sticker_id": 1}}]),
            self.item(customer, message_edit={"mid": "mid.1", "text": "edited"}),
            self.item(customer, read={"watermark": 1}),
            {"object": self.object, "entry": [{"id": "1"}]},
        ]

    def is_signed_in(self, path, headers):
        return "/files/" in path or super().is_signed_in(path, headers)

    def read(self, body):
        buttons = {each["payload"]: each["title"] for each in body["message"].get("quick_replies", [])}
        return body["recipient"]["id"], body["message"]["text"], buttons

    def allows(self, text, buttons, body):
        return units(text) <= 2000 and len(buttons) <= 13 and all(len(label) <= 20 for label in buttons.values())

    def excuses(self, refusal, body):
        return refusal == "late" and body.get("tag") == "HUMAN_AGENT"

    def accepted(self, key):
        return {"message_id": key}


class Instagram(Messenger):
    name = object = "instagram"

    def allows(self, text, buttons, body):
        return len(text.encode()) <= 1000 and super().allows(text, buttons, body)


class Twilio(Service):
    name, send_path = "twilio", "/Accounts/AC1/Messages.json"
    more_settings = {"ACCOUNT": "AC1", "NUMBER": "+15550100"}  # noqa: RUF012

    def encoded(self, event):
        return urlencode(event if isinstance(event, dict) else {}).encode(), "application/x-www-form-urlencoded"

    def signature(self, body, secret):
        fields = sorted(parse_qsl(body.decode(), keep_blank_values=True))
        signed = f"{PUBLIC_URL}/channels/twilio" + "".join(itertools.chain(*fields))
        digest = hmac.new((TOKEN if secret == SECRET else secret).encode(), signed.encode(), hashlib.sha1).digest()
        return {"X-Twilio-Signature": base64.b64encode(digest).decode()}

    def text(self, customer, text, **more):
        body = text.encode(errors="replace").decode()
        return {"MessageSid": f"SM{next(numbers)}", "From": f"+{customer}", "To": "+15550100", "Body": body, **more}

    def file(self, customer, key):
        return self.text(customer, "", NumMedia=1, MediaUrl0=f"{self.url}/files/{key}", MediaContentType0="image/png")

    def bounce(self, key):
        return {"MessageSid": key, "MessageStatus": "undelivered", "ErrorCode": "30003"}

    def noise(self, customer):
        receipt = {"MessageSid": "SM1", "MessageStatus": "delivered", "From": "+15550100", "To": f"+{customer}"}
        return [receipt, self.text(customer, "Stop"), self.text(customer, "HELP", OptOutType="HELP")]

    def is_signed_in(self, path, headers):
        return headers["Authorization"] == "Basic " + base64.b64encode(f"AC1:{TOKEN}".encode()).decode()

    def read(self, body):
        return body["To"][1:], body["Body"], {}

    def allows(self, text, buttons, body):
        return units(text) <= 1600 and body["From"] == "+15550100"

    def accepted(self, key):
        return {"sid": key, "status": "queued", "error_code": None}

    def error(self, kind):
        status, code = {"throttled": (429, 20429), "blocked": (400, 21610), "expired": (401, 20003)}.get(kind, (400, 1))
        headers = {"Retry-After": self.retry_after} if kind == "throttled" else {}
        return status, headers, {"code": code, "message": kind, "status": status}

    def other_call(self, method, body):
        return {"friendly_name": "shop"}


KINDS = [Telegram, Slack, WhatsApp, Messenger, Instagram, Twilio]


@contextmanager
def standing_in(kind):
    with kind() as service, service.client:
        threading.Thread(target=service.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield service
        finally:
            service.shutdown()
