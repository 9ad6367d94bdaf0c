import os

import pytest


def missing(what):
    """A user's machine may lack a program. CI installs them all, so there a skip would hide a failure."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not installed, and CI must run every test.")
    pytest.skip(f"{what} is not installed.")
