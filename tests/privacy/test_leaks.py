"""What leaves the process: its log and its connections."""

import json
import logging
import os
import re
import shutil
import subprocess
import sys
import threading
import warnings
from functools import partial
from types import SimpleNamespace

import pytest

from bot.settings import Settings
from knowledge_base.child import Child
from tests.privacy.bad_day import WORD

ISOLATED = ["unshare", "--user", "--map-root-user", "--net"]


@pytest.fixture(scope="module")
def bad_day(models, tmp_path_factory):
    home, data = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("data")
    can_isolate = shutil.which("unshare") and subprocess.run([*ISOLATED, "true"], check=False).returncode == 0
    command = [sys.executable, "-m", "tests.privacy.bad_day", data]
    environment = {name: value for name, value in os.environ.items() if not re.match("XDG_|HF_", name)}
    environment |= {"HOME": str(home), "DESKHAND_MODELS": str(Settings().models)}
    command = [*ISOLATED, *command, "isolated"] if can_isolate else command
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return SimpleNamespace(log=done.stderr, home=home, **json.loads(done.stdout))


def test_the_log_tells_of_each_failure_without_a_word_or_a_secret(bad_day):
    for failure in ("ValueError", "IntegrityError", "Could not deliver", "was not sent", "Invalid HTTP request"):
        assert failure in bad_day.log
    assert [line for line in bad_day.log.splitlines() if WORD in line] == []


def test_no_library_keeps_a_device_id_or_events_to_send(bad_day):
    assert [path for path in bad_day.home.rglob("*") if path.is_file()] == []


def test_it_starts_reads_a_scan_and_answers_without_trying_the_network(bad_day):
    assert "37 months" in bad_day.answer
    if bad_day.unreachable is None:
        pytest.skip("This system does not allow a network namespace.")
    assert bad_day.unreachable == 0


def test_a_subprocess_that_crashes_quotes_nothing(capfd, caplog):
    # Subprocesses cannot import this file, so the work is built from the standard library.
    for work in (int, logging.warning, warnings.warn):
        child = Child(partial(partial, work), threading.Event())
        with pytest.raises(ChildProcessError):
            list(child(WORD))
    assert "ValueError" in caplog.text
    assert WORD not in caplog.text + capfd.readouterr().err
