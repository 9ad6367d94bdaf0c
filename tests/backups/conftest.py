import io
import shutil

import pytest

from bot.backups.restoring import restore
from bot.database import open_database
from bot.settings import Settings
from tests.support.releases import RELEASES, small_shop


@pytest.fixture
def settings(backend, tmp_path):
    """Those of a stopped shop that has some of everything, on each database."""
    if backend:
        settings = Settings(data=tmp_path / "data", **backend)
        restore(io.BytesIO((RELEASES[-1] / "backup.deskhand").read_bytes()), settings)
    else:
        open_database(settings := small_shop(tmp_path / "data")).dispose()
        # Once the schema has moved on from the fixture's, that took a backup.
        shutil.rmtree(settings.data / "backups", ignore_errors=True)
    return settings
