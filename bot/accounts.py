"""Staff accounts and their sign-ins. There is no default password: a one-time link makes the first admin."""

import re
import time

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import Connection, Engine, delete, insert, select

from bot.errors import NotSignedIn, Refused
from bot.tables import setup_links, sign_ins, staff
from dialogues.tokens import hashed, new_token

SETUP_LINK_SECONDS = 24 * 3600
SIGN_IN_SECONDS = 14 * 24 * 3600
SHORTEST_PASSWORD = 10
EMAIL = re.compile(r"[^@\s\0]{1,64}@[^@\s\0]{1,189}")
# OWASP's recommended cost. The library's default takes 64 MB for each attempt.
HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


class Accounts:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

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
        email = email.strip().lower()
        if not EMAIL.fullmatch(email):
            raise Refused("Enter an e-mail address, such as you@example.com.")
        if len(password) < SHORTEST_PASSWORD:
            raise Refused(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
        row = {
            "email": email,
            "password_hash": HASHER.hash(password),
            "role": "admin",
            "created_at": time.time(),
        }
        with self._engine.begin() as connection:
            # Of two requests at once, only one deletes the links.
            used = connection.scalars(delete(setup_links).returning(setup_links.c.token_hash))
            _check_setup(connection, setup_token, list(used))
            return _new_sign_in(connection, connection.execute(insert(staff).returning(staff.c.id), row).scalar_one())

    def sign_in(self, email: str, password: str) -> str:
        """Returns a sign-in token."""
        email = email.strip().lower()
        with self._engine.connect() as connection:
            query = select(staff.c.id, staff.c.password_hash).where(staff.c.email == email)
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

    def signed_in_as(self, token: str) -> str | None:
        """The e-mail address of whoever holds that sign-in token."""
        valid = (sign_ins.c.token_hash == hashed(token), sign_ins.c.expires_at > time.time())
        with self._engine.connect() as connection:
            return connection.scalar(select(staff.c.email).join(sign_ins).where(*valid))

    def sign_out(self, token: str) -> None:
        with self._engine.begin() as connection:
            connection.execute(delete(sign_ins).where(sign_ins.c.token_hash == hashed(token)))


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
