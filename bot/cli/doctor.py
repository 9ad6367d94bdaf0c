"""deskhand doctor."""

import typer

COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


def doctor() -> None:
    """Check the installation, and say what to do about each problem. It changes nothing."""
    from bot.operations.doctor import examine

    levels = []
    for topic, finding in examine():
        levels.append(finding.level)
        typer.echo(f"{typer.style(f'{finding.level:4}', fg=COLOURS[finding.level])}  {topic:14} {finding.text}")
    typer.echo(f"\nFailures: {levels.count('fail')}. Warnings: {levels.count('warn')}.")
    raise typer.Exit(int("fail" in levels))
