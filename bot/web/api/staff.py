"""Admins: accounts, invitations, API keys and the audit log."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from bot.accounts import Account, Invitation
from bot.api_keys import ApiKey, StaffRole
from bot.audit import Change
from bot.web.access import STAFF_ONLY, App, Id, Staff, public_url
from bot.web.api.fields import PageSize, Position, RowNumber

PRINTABLE = r"^[^\x00-\x1f\x7f-\x9f]*$"
Actor = Annotated[str, Query(max_length=254, pattern=PRINTABLE)]
router = APIRouter(tags=["staff"], dependencies=[STAFF_ONLY])


class AccountChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    role: StaffRole | None = None
    active: bool | None = None


class NewInvitation(BaseModel):
    email: str = Field(max_length=300)
    role: StaffRole = "agent"


class NewKey(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    name: str = Field(min_length=1, max_length=60, pattern=PRINTABLE)
    role: StaffRole = "agent"


@dataclass(frozen=True)
class InvitationLink(Invitation):
    link: str


@dataclass(frozen=True)
class SecretKey(ApiKey):
    key: str


@router.get("/staff")
def list_staff(app: App) -> list[Account]:
    return app.accounts.all()


@router.patch("/staff/{staff_id}")
def change_account(staff_id: RowNumber, body: AccountChange, request: Request, app: App, by: Staff) -> Account:
    """Deactivating ends the account's sessions and puts its conversations back in the queue."""
    account = app.accounts.change(staff_id, body.role, body.active)
    if not account.active:
        app.desk.release(account.email, by)
    request.state.changed = f"{account.email}: {account.role if account.active else 'deactivated'}"
    return account


@router.get("/invitations")
def list_invitations(app: App) -> list[Invitation]:
    return app.accounts.open_invitations()


@router.post("/invitations", status_code=201)
def invite(body: NewInvitation, request: Request, app: App, by: Staff) -> InvitationLink:
    """`link` works once, for a week, and cannot be read again."""
    invitation, token = app.accounts.invite(body.email, body.role, by)
    request.state.changed = f"{invitation.email}: {invitation.role}"
    return InvitationLink(**vars(invitation), link=f"{public_url(request)}/console/join?token={token}")


@router.delete("/invitations/{invitation_id}", status_code=204)
def withdraw_invitation(invitation_id: Id, request: Request, app: App) -> None:
    request.state.changed = app.accounts.withdraw(invitation_id)


@router.get("/keys")
def list_keys(app: App) -> list[ApiKey]:
    return app.accounts.keys.all()


@router.post("/keys", status_code=201)
def create_key(body: NewKey, request: Request, app: App, by: Staff) -> SecretKey:
    """`key` cannot be read again. Send it as `Authorization: Bearer KEY`."""
    key, secret = app.accounts.keys.add(body.name, body.role, by)
    request.state.changed = f"{key.name}: {key.role}"
    return SecretKey(**vars(key), key=secret)


@router.delete("/keys/{key_id}", status_code=204)
def revoke_key(key_id: Id, request: Request, app: App) -> None:
    request.state.changed = app.accounts.keys.revoke(key_id).name


@router.get("/audit")
def audit_log(app: App, actor: Actor = "", limit: PageSize = 100, offset: Position = 0) -> list[Change]:
    """Newest first."""
    return app.accounts.audit.page(limit, offset, actor)
