"""How soon documents answer and are ready, what that does to the chat, and how a large library behaves."""

import json
import time
from pathlib import Path
from statistics import fmean, median

import typer

from benchmarks.server import Server, running
from knowledge_base.documents.formats import reader_for

app = typer.Typer()


@app.command()
def rates(sets: list[Path]) -> None:
    """Words a second, from the first upload to a newly started server. Each of SETS is a folder with docs/."""
    for folder in sets:
        files = sorted((folder / "docs").iterdir())
        words = sum(len(block.text.split()) for path in files for block in reader_for(path.name)(path.read_bytes()))
        with running() as server:
            began = time.perf_counter()
            server.wait_for(documents := server.upload(files), only_to_answer=True)
            answering = time.perf_counter() - began
            server.wait_for(documents)
            ready = time.perf_counter() - began
        speeds = {"to_answer": round(words / answering), "to_ready": round(words / ready)}
        print(json.dumps({"set": folder.name, "words": words, "answers_after_s": round(answering, 1), **speeds}))


@app.command()
def chat(asked: Path, added: Path, limit: int = 40) -> None:
    """Asks one set's questions, first at rest and then while another set's documents are being embedded."""
    with running() as server:
        server.add(asked / "docs")
        idle = _ask(server, asked / "cases.jsonl", limit)
        server.wait_for(server.upload(sorted((added / "docs").iterdir())), only_to_answer=True)
        print(json.dumps({"idle_ms": idle["ms"], "busy_ms": _ask(server, asked / "cases.jsonl", limit)["ms"]}))


@app.command()
def large(pages: Path, cases: Path, data: Path, until_ready: bool = False) -> None:
    """Uploads what DATA lacks of PAGES, restarts, and asks CASES, which name the right `document`."""
    with running(data) as server:
        began = time.perf_counter()
        server.wait_for(server.upload(sorted(pages.iterdir())), only_to_answer=not until_ready)
        figures = {"upload_s": round(time.perf_counter() - began), "upload_peak_mb": server.peak_megabytes()}
    with running(data) as server:
        asked = _ask(server, cases, None)
        print(
            json.dumps({**figures, "start_s": round(server.start_seconds, 1), **asked, "mb": server.peak_megabytes()})
        )


def _ask(server: Server, path: Path, limit: int | None) -> dict[str, float]:
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()][:limit]
    asked = [server.post("/ask", json={"question": case["question"], "history": case["history"]}) for case in cases]
    cited = [[source["document"] for source in reply["sources"][:3]] for reply, _ in asked]
    found = [case.get("document") in names for case, names in zip(cases, cited, strict=True)]
    return {"ms": round(median(took for _, took in asked)), "right_page": round(100 * fmean(found))}


if __name__ == "__main__":
    app()
