"""The `deskhand` command. Each command imports what it needs when it runs, so that --help is quick."""

import sys

import typer

from bot.cli import add, chat, evaluate, import_rasa, reset_password, serve
from bot.errors import DESKHAND_ERRORS

app = typer.Typer(
    help="A customer-service chatbot that answers from your documents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (serve.serve, serve.demo, add.add, chat.chat, evaluate.evaluate, import_rasa.import_rasa):
    app.command()(command)
app.command()(reset_password.reset_password)


def main() -> None:
    try:
        app()
    except DESKHAND_ERRORS as error:
        sys.exit(f"Error: {error}")
