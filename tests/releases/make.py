"""Makes this release's fixture: a small data folder, a backup of it, and what a test must know to use them.

    python -m tests.releases.make

Run it once for each release. A published release's folder never changes.
"""

import io
import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import httpx
from PIL import Image

from bot.backups.taking import snapshot, take
from bot.models.cache import ensure_prepared
from bot.models.runtime import Models
from bot.settings import Settings
from tests.support.product import serving
from tests.support.waiting import wait_for

PASSWORD = "a kettle of fish 42"
WARRANTY = (
    "# Warranty\n\nThe warranty on every kettle lasts {} months.\n\n## Descaling\n\nDescale with white vinegar.\n"
)
FAQ = "question,answer\nDo you sell gift cards?,Gift cards are sold at the café counter.\n"
PRODUCTS = "Name,SKU,Price,Capacity\nAlder kettle,AL-1,£49,1.7 l\nBirch toaster,BI-2,£35,\n"
FLOW = """\
title: Book a repair
examples: [I want to book a repair, book a repair please, can I send my kettle in for repair]
steps:
  - choose: Is it a kettle or a toaster?
    answers:
      Kettle: booked
      Toaster: booked
  - id: booked
    say: Your repair is booked.
"""
INTENTS = """\
text,intent
I would like to buy for my restaurant,wholesale
do you offer trade prices,wholesale
I write for a newspaper,press
who handles media enquiries,press
"""


def teach(shop):
    shop.upload("warranty.md", WARRANTY.format(12).encode())
    shop.upload("warranty.md", WARRANTY.format(37).encode())
    secret = {"file": ("margins.txt", b"Our margin on toasters is 61 percent.")}
    shop.finished(shop.admin.post("/documents", files=secret, data={"audience": "staff"}).json()["id"])
    for kind, rows in {"faqs": FAQ, "products": PRODUCTS, "intents": INTENTS}.items():
        shop.admin.post(f"/{kind}/import", files={"file": (f"{kind}.csv", rows.encode())}).raise_for_status()
    shop.admin.put("/flows/repair", json={"source": FLOW}).raise_for_status()
    shop.admin.post("/notices", json={"text": "Parcels are a day late.", "topics": ["parcel"]}).raise_for_status()
    shop.admin.put("/widget/origins", json={"origins": ["https://kettles.example"]}).raise_for_status()


def hire(shop):
    accounts = shop.services.accounts
    accounts.create_admin(accounts.new_setup_token(), "owner@example.com", PASSWORD)
    accounts.join(accounts.invite("agent@example.com", "agent", "owner@example.com")[1], PASSWORD)
    key = shop.admin.post("/keys", json={"name": "till", "role": "admin"}).raise_for_status().json()["key"]
    return {"email": "owner@example.com", "password": PASSWORD, "key": key}


def chat(shop):
    customers = {name: shop.customer() for name in ("answered", "with_agent", "in_flow")}
    answered, with_agent, in_flow = customers.values()
    answered.say("How long does the warranty last?")
    answered.say("Do you stock left-handed trombones? 🎺")
    httpx.post(f"{answered.url}/rating", json={"rating": 4}, headers=answered.headers).raise_for_status()
    Image.new("RGB", (8, 8), "red").save(picture := io.BytesIO(), "PNG")
    files = {"file": ("lid.png", picture.getvalue())}
    httpx.post(f"{with_agent.url}/pictures", files=files, headers=with_agent.headers, timeout=90).raise_for_status()
    for kind, text in {"replies": "A new lid is on its way.", "notes": "Second lid this year."}.items():
        shop.admin.post(f"/conversations/{with_agent.id}/{kind}", json={"text": text}).raise_for_status()
    in_flow.say("I want to book a repair")
    with shop.services.engine.connect() as connection:
        wait_for(lambda: connection.exec_driver_sql("SELECT count(*) FROM open_questions").scalar())
    return {
        name: {"id": each.id, "token": each.token, "said": [said["text"] for said in each.transcript()["messages"]]}
        for name, each in customers.items()
    }


def main():
    folder, settings = Path(__file__).parent / version("deskhand"), Settings()
    ensure_prepared(settings.models, settings.checkpoints)
    with tempfile.TemporaryDirectory() as scratch:
        with serving(Models.load(settings.models), data=scratch, database_url=None, redis_url=None) as shop:
            teach(shop)
            known = {"staff": hire(shop), "customers": chat(shop)}
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "data").mkdir(parents=True)
        with snapshot(shop.services.engine) as connection:
            take(connection, folder / "backup.deskhand")
        shop.services.engine.dispose()
        with closing(sqlite3.connect(Path(scratch) / "deskhand.db")) as database:
            # Most tables have a row or two, so small pages make the file much smaller.
            database.executescript("PRAGMA journal_mode=DELETE; PRAGMA page_size=512")
            database.execute("VACUUM INTO ?", [str(folder / "data" / "deskhand.db")])
    (folder / "known.json").write_text(json.dumps(known, indent=2) + "\n")


if __name__ == "__main__":
    main()
