"""Runs the real server while everything around it fails. Its log goes to stderr, and a report to stdout.

A program of its own, so that it and all that it starts can be put in a network namespace.
"""

import fcntl
import json
import os
import socket
import sqlite3
import struct
import subprocess
import sys
from contextlib import ExitStack, closing
from io import BytesIO
from pathlib import Path

import httpx
from PIL import Image, ImageDraw

from bot.demo.action_server import action_server
from tests.channels.services import Telegram, standing_in
from tests.flows.harness import stand_in
from tests.support.waiting import wait_for

WORD, SECRET = "zqxjvw", "zqxjvw-is-also-in-each-secret"
FLOW = "title: Engrave\nexamples: [engrave my bike]\nslots: {words: {type: text, ask: 'Which words?'}}\nsteps: "
FLOW += "[{ask: words}, {action: action_engrave, confirm: no}]"
SET_FLAGS, UP = 0x8914, 1


def scan():
    picture = Image.new("L", (900, 200), "white")
    ImageDraw.Draw(picture).text((40, 70), "The warranty lasts 37 months.", font_size=40)
    picture.save(output := BytesIO(), "PDF", resolution=150)
    return output.getvalue()


def visit(client, telegram, remote, data):
    def say(*texts):
        path = f"/api/v1/conversations/{client.post('/api/v1/conversations').json()['id']}/messages"
        return [client.post(path, json={"text": text, "page": f"https://{WORD}.example"}) for text in texts][-1]

    def call(method, path, **body):
        return client.request(method, f"/api/v1{path}", **body).raise_for_status()

    document = call("POST", "/documents", files={"file": ("scan.pdf", scan())}).json()["id"]
    call("POST", "/documents", files={"file": ("broken.docx", f"PK\3\4 {WORD}".encode())})
    remote.answer = lambda _: (500, WORD.encode())
    call("PUT", "/desk/alerts", json={"webhook": f"{remote.url}/{SECRET}"})
    call("PUT", "/flows/engrave", json={"source": FLOW})
    assert say("engrave my bike", WORD).json()["state"] == "waiting"
    wait_for(lambda: remote.requests)

    # Its refusal quotes the address that was called, with the bot's token in it.
    refusal = {"ok": False, "description": f"Cannot send {WORD} to /bot{SECRET}/sendMessage"}
    telegram.answer, telegram.shop_url = lambda *_: (400, {}, refusal), str(client.base_url)
    telegram.post(telegram.text("7", f"hello {WORD}"), SECRET).raise_for_status()
    wait_for(lambda: telegram.calls)

    client.post(f"/webhooks/rest/webhook?token={SECRET}", json={"sender": WORD, "message": {WORD: WORD}})
    client.post("/console/sign-in", data={"email": f"{WORD}@example.com", "password": SECRET})
    client.get(f"/console/setup?token={SECRET}")
    client.get(f"/{WORD}?q={WORD}")
    client.post("/api/v1/faqs/import", content=WORD, headers={"Content-Type": f"multipart/form-data; boundary={WORD}"})
    with socket.create_connection((client.base_url.host, client.base_url.port)) as raw:
        raw.sendall(f"{WORD} {WORD}\r\n\r\n".encode())
        raw.recv(100)

    wait_for(lambda: call("GET", f"/documents/{document}").json()["status"] == "ready", 300)
    answer = say("How long does the warranty last?").json()["replies"][0]["text"]
    with closing(sqlite3.connect(data / "deskhand.db", timeout=30)) as database:
        database.execute(f"CREATE TRIGGER fails BEFORE INSERT ON messages BEGIN SELECT RAISE(ABORT, '{WORD}'); END")
    assert say(WORD).status_code == 500
    return answer


def unreachable():
    """How often anything in this namespace has tried an address beyond it, or a name server that is not there."""
    lines = [line.split()[1:] for line in Path("/proc/net/snmp").read_text().splitlines()]
    counts = {"Ip6OutNoRoutes": 0, "Udp6NoPorts": 0}
    for names, values in zip(lines[::2], lines[1::2], strict=True):
        counts.update(zip(names, values, strict=True))
    if (ipv6 := Path("/proc/net/snmp6")).exists():
        counts.update(map(str.split, ipv6.read_text().splitlines()))
    return sum(int(counts[name]) for name in ("OutNoRoutes", "NoPorts", "Ip6OutNoRoutes", "Udp6NoPorts"))


def main(data, is_isolated):
    if is_isolated:
        with socket.socket() as any_socket:
            fcntl.ioctl(any_socket, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
    with ExitStack() as stack:
        actions = stack.enter_context(action_server("tests.privacy.failing_actions"))
        telegram, remote = stack.enter_context(standing_in(Telegram)), stack.enter_context(stand_in())
        settings = dict.fromkeys(["ADMIN_TOKEN", "RASA_TOKEN", "ACTION_TOKEN", "TELEGRAM_SECRET"], SECRET)
        settings |= {"TELEGRAM_TOKEN": f"1:{SECRET}", "TELEGRAM_API_URL": telegram.url, "ACTION_URL": actions.url}
        settings |= {"DATA": str(data), "LOG_LEVEL": "debug", "ALLOW_PRIVATE_ADDRESSES": "true"}
        # Importing `bot` has turned telemetry off here. The server must do so for itself.
        environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
        environment |= {f"DESKHAND_{name}": value for name, value in settings.items()}
        command = [Path(sys.executable).with_name("deskhand"), "serve", "--port", "0"]
        server = stack.enter_context(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True))
        try:
            url = server.stdout.readline().split()[-1]
            actions.wait()
            with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {SECRET}"}, timeout=90) as client:
                answer = visit(client, telegram, remote, data)
        finally:
            server.terminate()
            print(server.communicate()[0], file=sys.stderr)
    print(json.dumps({"answer": answer, "unreachable": unreachable() if is_isolated else None}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), "isolated" in sys.argv)
