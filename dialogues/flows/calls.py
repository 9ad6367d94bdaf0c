"""One conversation's way out: to the action server and to connections, through the ledger."""

import hashlib
import json
from dataclasses import dataclass
from functools import partial
from typing import Any

from dialogues.flows.actions import ActionServer, Request, Result
from dialogues.flows.connections import Connections
from dialogues.flows.format import Step
from dialogues.flows.ledger import once
from dialogues.flows.templates import Values


@dataclass(frozen=True)
class Calls:
    """Calls with the same `cause` are one call."""

    server: ActionServer
    connections: Connections
    conversation_id: str
    channel: str

    def action(self, request: Request, cause: Any) -> Result:
        key = self._key(request.action, cause)
        call = partial(self.server.call, request, self.conversation_id, self.channel, key)
        return Result.model_validate(once(self.connections.engine, self.conversation_id, key, call))

    def http(self, step: Step, values: Values, cause: Any) -> dict[str, Any]:
        key = self._key(step.text, cause)
        call = partial(self.connections.call, step, values, key)
        return dict(once(self.connections.engine, self.conversation_id, key, call))

    def _key(self, name: str, cause: Any) -> str:
        return hashlib.sha256(json.dumps([self.conversation_id, name, cause], sort_keys=True).encode()).hexdigest()[:32]
