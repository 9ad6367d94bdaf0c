"""deskhand evaluate."""

from pathlib import Path
from typing import Annotated

import typer


def evaluate(
    cases: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="Test questions, as JSON Lines.")],
    min_net: Annotated[float, typer.Option(help="Exit with 1 when right minus wrong, per 100, is below this.")] = 0,
) -> None:
    """Ask test questions of the current documents, and list the misses. Nothing is stored."""
    from rich.console import Console
    from rich.progress import track

    from bot.decision import Caller
    from bot.evaluation import figures, load_questions
    from bot.services import Services
    from bot.settings import load_settings

    questions, verdicts = load_questions(cases), []
    router, console = Services(load_settings()).router, Console(markup=False, highlight=False, soft_wrap=True)
    for each in track(questions, "Asking", console=console, transient=True):
        reply = router.decide(each.question, each.earlier, {}, Caller()).reply
        verdicts.append(verdict := each.judge(reply))
        if verdict in ("wrong", "offered", "missed"):
            console.print(f"{verdict:8} {each.question}", style="red" if verdict == "wrong" else "yellow")
            console.print(
                f"  wanted: {' | '.join(each.answers) or 'no answer'}\n  got:    {' '.join(reply.text.split())}"
            )
    scores = figures(questions, verdicts)
    console.print(f"Per 100 answerable questions: {', '.join(f'{name} {value}' for name, value in scores.items())}")
    if scores["net"] < min_net:
        console.print(f"Net is below {min_net:g}.", style="red")
        raise typer.Exit(1)
