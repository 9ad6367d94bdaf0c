"""The Deskhand application."""

import os

# These libraries report usage to their makers unless told otherwise before they load. Subprocesses inherit this.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
