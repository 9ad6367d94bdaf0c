"""Makes each call at most once, however often its turn is run."""

import time
from collections.abc import Callable
from typing import Any

from sqlalchemy import Engine, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from dialogues.flows.errors import StepFailed
from dialogues.flows.tables import flow_calls
from dialogues.outages import record

CALL_SECONDS = 8
# Longer than a flow waits for its customer.
KEPT_SECONDS = 3 * 24 * 3600


def once(engine: Engine, conversation_id: str, key: str, call: Callable[[], Any]) -> Any:
    this, now = flow_calls.c.key == key, time.time()
    try:
        with engine.begin() as connection:
            connection.execute(insert(flow_calls), {"key": key, "conversation_id": conversation_id, "created_at": now})
            connection.execute(delete(flow_calls).where(flow_calls.c.created_at < now - KEPT_SECONDS))
    except IntegrityError:
        result = _awaited(engine, key)
    else:
        try:
            result = {"value": call()}
        except StepFailed as error:
            result = {"error": str(error)}
        record(engine, update(flow_calls).where(this).values(result=result))
    if "error" in result:
        raise StepFailed(result["error"])
    return result["value"]


def _awaited(engine: Engine, key: str) -> dict[str, Any]:
    """Another process may be making the call at this moment, or may have died making it."""
    while True:
        with engine.connect() as connection:
            row = connection.execute(select(flow_calls).where(flow_calls.c.key == key)).one()
        if row.result or time.time() > row.created_at + CALL_SECONDS + 1:
            return row.result or {"error": "it was interrupted"}
        time.sleep(0.1)
