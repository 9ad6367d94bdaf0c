"""Every release's data, made by make.py, still opens whole and answers."""

import json
import shutil

import pytest

from bot.backups.restoring import restore
from bot.database import connect, database_url, open_database
from bot.settings import Settings
from tests.support.releases import RELEASES, contents

every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


@every_release
def test_its_data_folder_loses_no_row_and_no_file(release, tmp_path):
    settings = Settings(data=shutil.copytree(release / "data", tmp_path / "data"))
    before = contents(connect(database_url(settings)))
    after = contents(open_database(settings))
    assert {name for name, rows in before.items() if len(after.get(name, ())) < len(rows)} == set()
    for name in ("document_files", "attachments"):
        assert [row["content"] for row in after[name]] == [row["content"] for row in before[name]] != []


@every_release
@pytest.mark.parametrize("form", ["data folder", "backup, on PostgreSQL"])
def test_the_shop_carries_on_from_it(release, form, start_shop, tmp_path, request):
    backend = {}
    if form == "data folder":
        shutil.copytree(release / "data", tmp_path / "data")
    else:
        backend["database_url"] = request.getfixturevalue("postgres_url")
        with (release / "backup.deskhand").open("rb") as file:
            restore(file, Settings(data=tmp_path / "data", **backend))
    shop, known = start_shop(**backend), json.loads((release / "known.json").read_text())

    for question, fact in {
        "How long does the warranty last?": "37 months",
        "Can I buy a gift card?": "café counter",
        "How much is the Alder kettle?": "49",
    }.items():
        assert fact in shop.ask(question)["text"]
    assert "61" not in shop.customer().say("What is your margin on toasters?")["text"]
    assert shop.admin.post("/intents/classify", json={"text": "any trade prices?"}).json()["intent"] == "wholesale"
    assert shop.admin.get("/widget/origins").json()["origins"] == ["https://kettles.example"]

    assert [notice["text"] for notice in shop.admin.get("/notices").json()] == ["Parcels are a day late."]

    staff = known["staff"]
    assert shop.services.accounts.sign_in(staff["email"], staff["password"])
    assert len(shop.admin.get("/staff", headers={"Authorization": f"Bearer {staff['key']}"}).json()) == 2

    def as_customer(name, method, **options):
        customer = known["customers"][name]
        url, headers = f"/conversations/{customer['id']}/messages", {"Authorization": f"Bearer {customer['token']}"}
        return shop.admin.request(method, url, headers=headers, **options).raise_for_status().json()

    for name, customer in known["customers"].items():
        assert [said["text"] for said in as_customer(name, "GET")["messages"]] == customer["said"]
    assert [ticket.id for ticket in shop.services.inbox.search("trombones", 5)] == [
        known["customers"]["answered"]["id"]
    ]
    carried_on = as_customer("in_flow", "POST", json={"text": "Kettle", "client_id": "later"})
    assert carried_on["replies"][0]["text"] == "Your repair is booked."
