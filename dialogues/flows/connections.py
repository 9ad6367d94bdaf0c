"""The HTTP step, and the addresses and keys that it uses. A key leaves this module only toward its own address."""

import base64
import json
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import jmespath
from sqlalchemy import Engine, delete, insert, select

from dialogues.flows import templates
from dialogues.flows.errors import StepFailed
from dialogues.flows.format import Step
from dialogues.flows.tables import flow_connections

Send = Callable[[str, str, Mapping[str, str], bytes], tuple[int, bytes]]
"""Takes a method, an address, headers and a body. Gives a status and a body, or raises StepFailed."""


def read_json(content: bytes) -> Any:
    """Refuses what the database or a page could not hold: NaN, NUL and half of a surrogate pair."""
    try:
        value = json.loads(content)
        if b"\\u0000" not in json.dumps(value, allow_nan=False, ensure_ascii=False).encode():
            return value
    except (ValueError, RecursionError):
        pass
    raise StepFailed("the answer was not usable JSON")


@dataclass(frozen=True)
class Connections:
    engine: Engine
    send: Send
    _tokens: dict[tuple[str, str], tuple[str, float]] = field(default_factory=dict, repr=False)
    """By address and key, a Shopify token and when to renew it."""

    def addresses(self) -> dict[str, str]:
        query = select(flow_connections.c.name, flow_connections.c.address).order_by(flow_connections.c.name)
        with self.engine.connect() as connection:
            return {row.name: row.address for row in connection.execute(query)}

    def save(self, name: str, address: str, key: str) -> None:
        """Always both, so that nobody can point a key that they do not know at an address of their own."""
        with self.engine.begin() as connection:
            connection.execute(delete(flow_connections).where(flow_connections.c.name == name))
            connection.execute(insert(flow_connections), {"name": name, "address": address.rstrip("/"), "key": key})

    def delete(self, name: str) -> None:
        with self.engine.begin() as connection:
            connection.execute(delete(flow_connections).where(flow_connections.c.name == name))

    def call(self, step: Step, values: templates.Values, idempotency_key: str) -> dict[str, Any]:
        """The slots that the step keeps."""
        options, (method, path) = step.options, step.text.split(" ", 1)
        with self.engine.connect() as connection:
            stored = connection.execute(select(flow_connections).filter_by(name=options.connection)).first()
        if stored is None:
            raise StepFailed(f"no connection is named '{options.connection}', so nothing was sent")
        headers = {"Accept": "application/json", "Idempotency-Key": idempotency_key}
        headers |= self._auth(options.auth, stored.address, stored.key) if stored.key else {}
        body = b"" if options.body is None else json.dumps(templates.data(options.body, values)).encode()
        headers |= {"Content-Type": "application/json"} if body else {}
        status, content = self.send(method, stored.address + templates.address(path, values), headers, body)
        if status == 404 and method == "GET":
            read_json(content)  # An API's "no such thing" is JSON. A web page means a wrong address.
            return dict.fromkeys(options.keep)
        if not 200 <= status < 300:
            self._tokens.pop((stored.address, stored.key), None)  # It may have been revoked.
            raise StepFailed(f"the server answered with status {status}")
        answer = read_json(content) if options.keep else None
        try:
            return {name: jmespath.search(expression, answer) for name, expression in options.keep.items()}
        except (jmespath.exceptions.JMESPathError, TypeError):
            raise StepFailed("the answer did not have the shape that 'keep' expects") from None

    def _auth(self, scheme: str, address: str, key: str) -> dict[str, str]:
        if scheme == "basic":
            return {"Authorization": f"Basic {base64.b64encode(key.encode()).decode()}"}
        if scheme == "shopify":
            return {"X-Shopify-Access-Token": self._shopify_token(address, key) if ":" in key else key}
        return {"Authorization": f"Bearer {key}"} if scheme == "bearer" else {scheme: key}

    def _shopify_token(self, address: str, key: str) -> str:
        """Apps made since 2026 have no lasting token, only a client id and secret that buy one for a day."""
        token, renew_at = self._tokens.get((address, key), ("", 0))
        if time.time() < renew_at:
            return token
        client_id, _, secret = key.partition(":")
        form = urlencode({"grant_type": "client_credentials", "client_id": client_id, "client_secret": secret})
        headers = {"Accept": "application/json", "Content-Type": "application/x-www-form-urlencoded"}
        status, content = self.send("POST", f"{address}/admin/oauth/access_token", headers, form.encode())
        match read_json(content) if status == 200 else None:
            case {"access_token": str(token), "expires_in": int(seconds)} if re.fullmatch(r"[!-~]+", token):
                self._tokens[address, key] = token, time.time() + seconds / 2
                return token
        raise StepFailed(f"Shopify gave no token (status {status}); check the client id and secret")
