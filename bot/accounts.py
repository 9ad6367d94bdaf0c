"""Staff accounts and their sign-ins. There is no default password: a one-time link makes the first admin."""

import re
import time
from dataclasses import dataclass
from uuid import uuid4

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import Connection, Engine, delete, insert, select, update

from bot.api_keys import ApiKeys, StaffRole
from bot.audit import AuditLog
from bot.errors import NotSignedIn, Refused
from bot.tables import api_keys, invitations, setup_links, sign_ins, staff
from dialogues.tokens import hashed, new_token
from knowledge_base.errors import NotFound

SETUP_LINK_SECONDS = 24 * 3600
INVITATION_SECONDS = 7 * 24 * 3600
SIGN_IN_SECONDS = 14 * 24 * 3600
SHORTEST_PASSWORD = 10
EMAIL = re.compile(r"[^@\s\0]{1,64}@[^@\s\0]{1,189}")
# OWASP's recommended cost. The library's default takes 64 MB for each attempt.
HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
ACCOUNT = (staff.c.id, staff.c.email, staff.c.role, staff.c.active)
INVITATION = (invitations.c.id, invitations.c.email, invitations.c.role, invitations.c.expires_at)
DEAD_INVITATION = "This invitation has been used, withdrawn or has expired. Sign in, or ask an admin for a new one."


@dataclass(frozen=True)
class Account:
    id: int
    email: str
    role: StaffRole
    active: bool


@dataclass(frozen=True)
class Invitation:
    id: str
    email: str
    role: StaffRole
    expires_at: float


class Accounts:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.keys = ApiKeys(engine)
        self.audit = AuditLog(engine)

    def all(self) -> list[Account]:
        query = select(*ACCOUNT).order_by(staff.c.active.desc(), staff.c.email)
        with self._engine.connect() as connection:
            return [Account(*row) for row in connection.execute(query)]

    def active(self) -> list[Account]:
        return [account for account in self.all() if account.active]

    def any_exist(self) -> bool:
        with self._engine.connect() as connection:
            return _any_staff(connection)

    def new_setup_token(self) -> str:
        token = new_token()
        with self._engine.begin() as connection:
            connection.execute(
                insert(setup_links).values(token_hash=hashed(token), expires_at=time.time() + SETUP_LINK_SECONDS)
            )
        return token

    def check_setup_token(self, token: str) -> None:
        with self._engine.connect() as connection:
            live = connection.scalars(select(setup_links.c.token_hash).where(setup_links.c.expires_at > time.time()))
            _check_setup(connection, token, list(live))

    def create_admin(self, setup_token: str, email: str, password: str) -> str:
        """Uses up the link, and returns a sign-in token."""
        self.check_setup_token(setup_token)
        email, password_hash = _checked_email(email), _hashed_password(password)
        with self._engine.begin() as connection:
            # Of two requests at once, only one deletes the links.
            used = connection.scalars(delete(setup_links).returning(setup_links.c.token_hash))
            _check_setup(connection, setup_token, list(used))
            return _new_sign_in(connection, _new_account(connection, email, password_hash, "admin"))

    def invite(self, email: str, role: StaffRole, made_by: str) -> tuple[Invitation, str]:
        """Also returns the link's token. An earlier link for that address stops working."""
        now, token = time.time(), new_token()
        invitation = Invitation(uuid4().hex, _checked_email(email), role, now + INVITATION_SECONDS)
        with self._engine.begin() as connection:
            replaced = (invitations.c.email == invitation.email) | (invitations.c.expires_at < now)
            connection.execute(delete(invitations).where(replaced))
            if connection.scalar(select(staff.c.id).filter_by(email=invitation.email)):
                raise Refused(f"{invitation.email} has an account already. Change or reactivate it instead.")
            connection.execute(
                insert(invitations).values(**vars(invitation), token_hash=hashed(token), made_by=made_by)
            )
        return invitation, token

    def open_invitations(self, token: str | None = None) -> list[Invitation]:
        """All of them, or the one with that token."""
        query = select(*INVITATION).where(invitations.c.expires_at > time.time()).order_by(invitations.c.email)
        with self._engine.connect() as connection:
            rows = connection.execute(query if token is None else query.filter_by(token_hash=hashed(token)))
            return [Invitation(*row) for row in rows]

    def invitation(self, token: str) -> Invitation:
        if found := self.open_invitations(token):
            return found[0]
        raise NotSignedIn(DEAD_INVITATION)

    def withdraw(self, invitation_id: str) -> str:
        """Returns the address that was invited."""
        with self._engine.begin() as connection:
            email = connection.scalar(delete(invitations).filter_by(id=invitation_id).returning(invitations.c.email))
        if email is None:
            raise NotFound("There is no such invitation. It may have been used or withdrawn already.")
        return str(email)

    def join(self, token: str, password: str) -> str:
        """Uses up the invitation, and returns a sign-in token."""
        invited, password_hash = self.invitation(token), _hashed_password(password)
        with self._engine.begin() as connection:
            used = delete(invitations).filter_by(email=invited.email).returning(invitations.c.id)
            if invited.id not in connection.scalars(used).all():
                raise NotSignedIn(DEAD_INVITATION)
            return _new_sign_in(connection, _new_account(connection, invited.email, password_hash, invited.role))

    def change(self, staff_id: int, role: StaffRole | None = None, active: bool | None = None) -> Account:
        """Whoever stops being an active admin loses the keys and invitations that they made, having seen them."""
        admins = select(staff.c.id).filter_by(role="admin", active=True).order_by(staff.c.id)
        values = {"role": role or staff.c.role, "active": staff.c.active if active is None else active}
        with self._engine.begin() as connection:
            # Two admins who remove each other at once must take turns.
            connection.execute(admins.with_for_update()).all()
            row = connection.execute(update(staff).filter_by(id=staff_id).values(values).returning(*ACCOUNT)).first()
            if row is None:
                raise NotFound("There is no such account. Reload the list of staff.")
            account, remaining = Account(*row), connection.scalars(admins).all()
            if not remaining:
                raise Refused("This is the last admin. Make someone else an admin first.")
            if account.id not in remaining:
                for table in (api_keys, invitations):
                    connection.execute(delete(table).filter_by(made_by=account.email))
            if not account.active:
                connection.execute(delete(sign_ins).filter_by(staff_id=staff_id))
        return account

    def reset_password(self, email: str, password: str) -> Account:
        """Ends the account's sessions too."""
        reset = update(staff).filter_by(email=_checked_email(email)).values(password_hash=_hashed_password(password))
        with self._engine.begin() as connection:
            row = connection.execute(reset.returning(*ACCOUNT)).first()
            if row is None:
                raise NotFound(f"There is no account for {email}. Check the address, and DESKHAND_DATA.")
            connection.execute(delete(sign_ins).filter_by(staff_id=row.id))
        return Account(*row)

    def sign_in(self, email: str, password: str) -> str:
        """Returns a sign-in token."""
        email = email.strip().lower()
        with self._engine.connect() as connection:
            query = select(staff.c.id, staff.c.password_hash).filter_by(email=email, active=True)
            account = connection.execute(query).first() if EMAIL.fullmatch(email) else None
        wrong = NotSignedIn("The e-mail address or the password is wrong.")
        if account is None:
            HASHER.hash(password)  # As slow as a check, so that timing does not tell who has an account.
            raise wrong
        try:
            HASHER.verify(account.password_hash, password)
        except VerificationError:
            raise wrong from None
        with self._engine.begin() as connection:
            return _new_sign_in(connection, account.id)

    def signed_in_as(self, token: str) -> Account | None:
        valid = (sign_ins.c.token_hash == hashed(token), sign_ins.c.expires_at > time.time(), staff.c.active)
        with self._engine.connect() as connection:
            row = connection.execute(select(*ACCOUNT).join(sign_ins).where(*valid)).first()
        return Account(*row) if row else None

    def sign_out(self, token: str) -> None:
        with self._engine.begin() as connection:
            connection.execute(delete(sign_ins).where(sign_ins.c.token_hash == hashed(token)))


def _checked_email(email: str) -> str:
    email = email.strip().lower()
    if not (EMAIL.fullmatch(email) and email.isprintable()):
        raise Refused("Enter an e-mail address, such as you@example.com.")
    return email


def _hashed_password(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise Refused(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
    return HASHER.hash(password)


def _new_account(connection: Connection, email: str, password_hash: str, role: StaffRole) -> int:
    row = {"email": email, "password_hash": password_hash, "role": role, "created_at": time.time()}
    return int(connection.execute(insert(staff).returning(staff.c.id), row).scalar_one())


def _any_staff(connection: Connection) -> bool:
    return connection.scalar(select(staff.c.id).limit(1)) is not None


def _check_setup(connection: Connection, token: str, valid_hashes: list[str]) -> None:
    if _any_staff(connection):
        raise NotSignedIn("This link has been used: the admin already exists. Sign in instead.")
    if hashed(token) not in valid_hashes:
        raise NotSignedIn("This link is wrong or has expired. Restart Deskhand, and it prints a new one.")


def _new_sign_in(connection: Connection, staff_id: int) -> str:
    token, now = new_token(), time.time()
    connection.execute(delete(sign_ins).where(sign_ins.c.expires_at < now))
    connection.execute(
        insert(sign_ins).values(token_hash=hashed(token), staff_id=staff_id, expires_at=now + SIGN_IN_SECONDS)
    )
    return token
