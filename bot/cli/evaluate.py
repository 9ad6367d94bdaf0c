"""deskhand evaluate."""

from pathlib import Path
from typing import Annotated

import typer


def evaluate(
    cases: Annotated[
        Path | None,
        typer.Argument(
            exists=True,
            dir_okay=False,
            help="Questions (.jsonl) or conversations (.yaml). With no file, the console's test cases.",
        ),
    ] = None,
    min_net: Annotated[float, typer.Option(help="Exit with 1 when right minus wrong, per 100, is below this.")] = 0,
    allow_changes: Annotated[bool, typer.Option(help="Let conversations run the steps that need confirming.")] = False,
) -> None:
    """Run test questions or conversations against the current shop, and list the misses. No transcript is stored."""
    if cases is None:
        is_good = _run_stored()
    else:
        is_good = _play(cases, allow_changes) if cases.suffix.lower() in (".yaml", ".yml") else _ask(cases, min_net)
    if not is_good:
        raise typer.Exit(1)


def _run_stored() -> bool:
    from rich.console import Console
    from rich.progress import track

    from bot.errors import Refused
    from bot.services import Services
    from bot.settings import load_settings

    cases = Services(load_settings()).learning.cases
    if not (stored := cases.page()):
        raise Refused("The shop has no test cases. Add some at /console/tests, or name a file of questions.")
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    results = [cases.run(case.id) for case in track(stored, "Asking", console=console, transient=True)]
    for case in (each for each in results if not each.passed):
        console.print(f"failed   {case.question}", style="red")
        console.print(
            f"  wanted: {case.wanted} {' '.join(case.text.split())}\n  got:    {' '.join((case.got or '').split())}"
        )
    console.print(f"{sum(bool(case.passed) for case in results)} of {len(results)} test cases passed.")
    return all(case.passed for case in results)


def _play(cases: Path, allow_changes: bool) -> bool:
    from rich.console import Console

    from bot.flows.conversation_tests import play, read_scripts
    from bot.services import Services
    from bot.settings import load_settings
    from knowledge_base.documents.text import decoded

    scripts, passed = read_scripts(decoded(cases.read_bytes())), 0
    router = Services(load_settings()).router
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    for script in scripts:
        if failure := play(router, script, allow_changes):
            console.print(f"failed   {script.name}: {'; '.join(failure.faults)}", style="red")
            console.print(f"  customer: {failure.customer}\n  bot:      {failure.said}")
        else:
            console.print(f"passed   {script.name}")
            passed += 1
    console.print(f"{passed} of {len(scripts)} conversations passed.")
    return passed == len(scripts)


def _ask(cases: Path, min_net: float) -> bool:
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
    return scores["net"] >= min_net
