"""Usage: python -m bot.models.preparation CACHE CHECKPOINTS ROLE...  (CHECKPOINTS is empty for the hub)"""

import logging
import shutil
import sys
import warnings
from pathlib import Path

import onnx
import transformers
from huggingface_hub import hf_hub_download
from rich.console import Console

from bot.errors import ModelsUnavailable
from bot.models.preparation.export import export
from bot.models.specs import (
    CHECKPOINT_FILES,
    EMBEDDER,
    GRAPH_FILE,
    SPECS,
    TOKENIZER_FILE,
    WEIGHTS,
    ModelSpec,
    record_vector_space,
)

console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)


def fetch(name: str, checkpoints: Path | None) -> Path:
    if checkpoints:
        folder = checkpoints / name
        if missing := [file for file in CHECKPOINT_FILES if not (folder / file).is_file()]:
            raise ModelsUnavailable(f"{folder} lacks {', '.join(missing)}. Copy them from the model {name}.")
        return folder
    try:
        # The hub's client shows progress, resumes, and puts a file in place only when it is whole.
        files = [Path(hf_hub_download(name, file)) for file in CHECKPOINT_FILES]
    except Exception as error:  # It raises its own errors, its HTTP library's and the system's.
        raise ModelsUnavailable(
            f"Could not download {name}: {str(error).strip().splitlines()[0]}\n"
            "Check the connection to huggingface.co and the free disk space, then run the same command again. "
            "On a machine without internet access, set DESKHAND_CHECKPOINTS."
        ) from error
    return files[0].parent


def prepare(spec: ModelSpec, cache: Path, checkpoints: Path | None) -> None:
    """The model's folder appears whole or not at all."""
    checkpoint = fetch(spec.checkpoint, checkpoints) if spec.checkpoint else WEIGHTS
    draft = cache / f"{spec.tag}.partial"
    draft.mkdir(exist_ok=True)
    try:
        if spec == EMBEDDER:
            record_vector_space(checkpoint, draft)
        with console.status(f"Converting the {spec.role} for this CPU"):
            onnx.save(export(spec, checkpoint), draft / GRAPH_FILE, save_as_external_data=True, location="weights")
        if spec.checkpoint:
            shutil.copyfile(checkpoint / TOKENIZER_FILE, draft / TOKENIZER_FILE)
        draft.rename(cache / spec.tag)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def main(cache: str, checkpoints: str, *roles: str) -> None:
    # The exporter's warnings are about its own internals; nothing a user can act on.
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    transformers.logging.disable_progress_bar()
    for leftover in Path(cache).glob("*.partial"):
        shutil.rmtree(leftover)
    try:
        for number, spec in enumerate((spec for spec in SPECS if spec.role in roles), 1):
            console.print(f"Preparing model {number} of {len(roles)}: {spec.checkpoint or spec.role}")
            prepare(spec, Path(cache), Path(checkpoints) if checkpoints else None)
    except (ModelsUnavailable, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run the same command again to carry on; finished models are kept.")


if __name__ == "__main__":
    main(*sys.argv[1:])
