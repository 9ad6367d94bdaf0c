"""Signed-in customers. The shop's site vouches for one with a JWT, signed with a secret that it shares with us."""

import secrets
import time

import jwt
from pydantic import BaseModel
from sqlalchemy import Engine, case, select, update

from bot.errors import Forbidden
from bot.preferences import Preferences
from dialogues.tables import conversations

ALGORITHM = "HS256"
CLOCK_SKEW_SECONDS = 60
PASS_SECONDS = 12 * 3600
LONGEST_CLAIM = 200
_REGISTERED_CLAIMS = {"sub", "iss", "aud", "exp", "nbf", "iat", "jti"}


class _Signing(BaseModel):
    secret: str = ""


class Identities:
    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences

    @property
    def is_set_up(self) -> bool:
        return bool(self._secret())

    def new_secret(self) -> str:
        """Everything signed with the earlier one stops working."""
        signing = _Signing(secret=secrets.token_hex(32))
        self._preferences.set("identity", signing)
        return signing.secret

    def verified(self, user_token: str) -> dict[str, str]:
        """The token's subject as `id`, with the site's own claims, such as `email` and `name`."""
        try:
            claims = jwt.decode(
                user_token,
                self._key(),
                [ALGORITHM],
                {"require": ["sub", "exp"], "verify_sub": False},  # Many sites number their users.
                leeway=CLOCK_SKEW_SECONDS,
            )
        except jwt.ExpiredSignatureError:
            raise Forbidden("Your sign-in has expired. Reload the page.") from None
        except jwt.InvalidTokenError as error:
            raise Forbidden(f"The site's user token is not valid: {error}.") from None
        own = {name: value for name, value in claims.items() if name not in _REGISTERED_CLAIMS} | {"id": claims["sub"]}
        identity = {name: str(value) for name, value in own.items() if type(value) in (str, int) and value != ""}
        if "id" not in identity or any(len(value) > LONGEST_CLAIM or "\0" in value for value in identity.values()):
            raise Forbidden(f"The site's user token needs a 'sub', and claims of at most {LONGEST_CLAIM} characters.")
        return identity

    def pass_for(self, conversation_id: str) -> str:
        """A conversation's token that expires, so that none has to be kept in a signed-in customer's browser."""
        return jwt.encode({"aud": conversation_id, "exp": int(time.time()) + PASS_SECONDS}, self._key(), ALGORITHM)

    def opens(self, conversation_id: str, token: str) -> bool:
        try:
            jwt.decode(token, self._key(), [ALGORITHM], {"require": ["exp"]}, audience=conversation_id)
        except (Forbidden, jwt.InvalidTokenError):
            return False
        return True

    def _key(self) -> jwt.Key:
        if not (secret := self._secret()):
            raise Forbidden("This chat cannot check who is signed in. Make an identity secret at /console/appearance.")
        return jwt.Key.load(secret, ALGORITHM)

    def _secret(self) -> str:
        return self._preferences.get("identity", _Signing).secret


def customer_key(identity: dict[str, str]) -> str:
    return f"site:{identity['id']}"


def resume(engine: Engine, identity: dict[str, str]) -> str | None:
    """This customer's latest conversation, brought up to date with what the site says of them now."""
    row = conversations.c
    latest = select(row.id, row.identity).filter_by(customer=customer_key(identity)).order_by(row.created_at.desc())
    with engine.connect() as connection:
        found = connection.execute(latest.limit(1)).first()
    if found and found.identity != identity:
        # An address that the customer typed is kept.
        email = case((row.email == found.identity.get("email"), identity.get("email")), else_=row.email)
        change = update(conversations).values(identity=identity, name=identity.get("name"), email=email)
        with engine.begin() as connection:
            connection.execute(change.filter_by(id=found.id))
    return found.id if found else None
