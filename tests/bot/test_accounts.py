import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from bot.accounts import INVITATION_SECONDS, Accounts
from bot.cli import app
from bot.database import open_database
from bot.errors import NotSignedIn, Refused
from bot.settings import Settings
from bot.tables import api_keys, invitations

PASSWORD = "a long password"


@pytest.fixture
def accounts(engine):
    accounts = Accounts(engine)
    accounts.create_admin(accounts.new_setup_token(), "ada@example.com", PASSWORD)
    return accounts


def hired(accounts, email, role):
    sign_in = accounts.join(accounts.invite(email, role, "ada@example.com")[1], PASSWORD)
    return accounts.signed_in_as(sign_in), sign_in


def test_only_the_latest_invitation_works_and_only_once(accounts, monkeypatch):
    _, replaced = accounts.invite("bob@example.com", "admin", "ada@example.com")
    _, latest = accounts.invite(" Bob@Example.com", "agent", "ada@example.com")
    _, late = accounts.invite("cy@example.com", "agent", "ada@example.com")
    invitation, withdrawn = accounts.invite("di@example.com", "agent", "ada@example.com")
    accounts.withdraw(invitation.id)
    with pytest.raises(Refused, match="at least 10"):
        accounts.join(latest, "short")
    assert accounts.signed_in_as(accounts.join(latest, PASSWORD)).role == "agent"
    for token in (replaced, latest, withdrawn, ""):
        with pytest.raises(NotSignedIn):
            accounts.join(token, PASSWORD)
    with pytest.raises(Refused, match="has an account"):
        accounts.invite("bob@example.com", "admin", "ada@example.com")

    next_week = time.time() + INVITATION_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: next_week)
    with pytest.raises(NotSignedIn):
        accounts.join(late, PASSWORD)


def test_deactivation_ends_every_way_in(accounts, engine):
    bob, sign_in = hired(accounts, "bob@example.com", "admin")
    _, key = accounts.keys.add("Bob's", "admin", bob.email)
    _, kept = accounts.keys.add("Ada's", "admin", "ada@example.com")
    _, link = accounts.invite("bob@elsewhere.example", "admin", bob.email)
    with engine.connect() as connection:
        stored = str([connection.execute(select(table)).all() for table in (api_keys, invitations)])
    assert key not in stored and link not in stored

    accounts.change(bob.id, active=False)
    with pytest.raises(NotSignedIn):
        accounts.sign_in(bob.email, PASSWORD)
    assert (accounts.keys.find(key), accounts.open_invitations()) == (None, [])
    assert accounts.keys.find(kept).name == "Ada's"

    accounts.change(bob.id, active=True)
    assert accounts.signed_in_as(sign_in) is None
    assert accounts.signed_in_as(accounts.sign_in(bob.email, PASSWORD)) == bob


def test_one_admin_remains_when_all_step_down_at_once(accounts):
    for name in ("bob", "cy", "di"):
        hired(accounts, f"{name}@example.com", "admin")

    def step_down(account):
        with suppress(Refused):
            accounts.change(account.id, **({"role": "agent"} if account.id % 2 else {"active": False}))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(step_down, accounts.all()))
    assert [account.role for account in accounts.active()].count("admin") == 1


def test_the_command_line_resets_a_password(tmp_path):
    accounts = Accounts(open_database(Settings(data=tmp_path)))
    sign_in = accounts.create_admin(accounts.new_setup_token(), "ada@example.com", PASSWORD)

    def reset(email):
        typed = "another password\n" * 2
        return CliRunner().invoke(app, ["reset-password", email], typed, {"DESKHAND_DATA": str(tmp_path)})

    assert "no account" in str(reset("eve@example.com").exception)
    assert "is changed" in reset("Ada@example.com").output
    assert accounts.signed_in_as(sign_in) is None
    assert accounts.sign_in("ada@example.com", "another password")
    assert [(change.actor, change.target) for change in accounts.audit.page(9)] == [("command line", "ada@example.com")]
