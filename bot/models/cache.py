"""The folder of prepared models, shared by every data folder and process of one user."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from bot.errors import BadSetting, ModelsUnavailable
from bot.models.specs import SPECS, ModelSpec


def ensure_prepared(cache: Path, checkpoints: Path | None, wanted: Sequence[ModelSpec] = SPECS) -> None:
    """Downloads and converts whatever is missing. Of several processes, one does it and the rest wait."""

    def missing() -> list[str]:
        return [spec.role for spec in wanted if not (cache / spec.tag).is_dir()]

    if not missing():
        return
    try:
        cache.mkdir(parents=True, exist_ok=True)
        lock = FileLock(cache / "prepare.lock").acquire()
    except OSError as error:
        raise BadSetting(f"Cannot write to the models' folder. Check DESKHAND_MODELS. ({error})") from None
    with lock:
        if not (roles := missing()):
            return
        # -P: a folder named "bot" in the working directory must not stand in for this package.
        command = [sys.executable, "-P", "-m", "bot.models.preparation", cache, checkpoints or "", *roles]
        status = subprocess.run(command, check=False).returncode
    if status:
        cause = "Preparing was killed; it needs 4 GB of free memory." if status < 0 else "The cause is shown above."
        raise ModelsUnavailable(f"The models are not ready. {cause} Running the command again carries on from here.")
