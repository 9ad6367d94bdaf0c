"""Waits out a database that is briefly away, where giving up would repeat something that a customer sees."""

from sqlalchemy import Engine, Executable
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

OUTAGES = (OperationalError, PoolTimeout)
"""The database is away, busy or full. None is the fault of the work at hand."""
PATIENCE_SECONDS = 60


@retry(
    retry=retry_if_exception_type(OUTAGES), wait=wait_fixed(0.2), stop=stop_after_delay(PATIENCE_SECONDS), reraise=True
)
def record(engine: Engine, *statements: Executable) -> None:
    """Notes what has been done in the outside world. The statements must be safe to run twice."""
    with engine.begin() as connection:
        for statement in statements:
            connection.execute(statement)
