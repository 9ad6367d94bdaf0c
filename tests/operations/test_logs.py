import errno
import json
import logging

import pytest

from bot import logs

SECRET = "the customer's own words"
log = logging.getLogger("bot.somewhere")


@pytest.fixture
def lines(caplog):
    caplog.handler.setFormatter(logs.Lines(as_json=True))
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


def fail_twice():
    try:
        raise OSError(errno.ENOSPC, SECRET)
    except OSError as error:
        raise ValueError(SECRET) from error


def test_an_exception_is_logged_by_its_type_code_and_place(lines):
    with pytest.raises(ValueError, match=SECRET) as caught:
        fail_twice()
    with logs.about(request="r1"), logs.about(conversation="c1"):
        log.error("Job %s failed: %s", 7, caught.value, exc_info=caught.value)
    log.warning("Later")
    first, second = lines()
    assert first["message"] == "Job 7 failed: ValueError from OSError 28"
    assert (first["level"], first["request"], first["conversation"]) == ("error", "r1", "c1")
    assert any("test_logs.py" in frame and "fail_twice" in frame for frame in first["trace"])
    assert SECRET not in str(first)
    assert "request" not in second


def test_a_library_is_never_quoted(lines):
    logging.getLogger("imapclient").warning(f"LOGIN {SECRET}")
    logging.getLogger("uvicorn.error").error("Bad request: %s", SECRET)
    assert [line["logger"] for line in lines()] == ["imapclient", "uvicorn.error"]
    assert SECRET not in str(lines())


def test_a_terminal_gets_plain_lines(caplog):
    caplog.handler.setFormatter(logs.Lines(as_json=False))
    log.warning("Turn", extra={"fields": {"route": "faq", "total_ms": 8.5}})
    assert caplog.text.endswith(" warning Turn  route=faq total_ms=8.5\n")
