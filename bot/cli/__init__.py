"""The `deskhand` command. Each command imports what it needs when it runs, so that --help is quick."""

import gc
import sys

import typer

from bot.cli import add, backup, chat, doctor, evaluate, import_rasa, reset_password, serve
from bot.errors import DESKHAND_ERRORS
from bot.memory import share_arenas

app = typer.Typer(
    help="A customer-service chatbot that answers from your documents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    # Importing Rich to draw the help would double its time.
    rich_markup_mode=None,
    context_settings={"max_content_width": 120},
)
for command in (
    serve.serve,
    serve.worker,
    serve.demo,
    add.add,
    chat.chat,
    evaluate.evaluate,
    import_rasa.import_rasa,
    backup.backup,
    backup.restore,
    doctor.doctor,
    reset_password.reset_password,
):
    app.command(short_help=str(command.__doc__).partition(". ")[0].removesuffix("."))(command)


def main() -> None:
    # At Python's 700, the collector takes a tenth of a start, and a quarter of a catalogue's import.
    gc.set_threshold(5_000)
    share_arenas()
    try:
        app()
    except DESKHAND_ERRORS as error:
        sys.exit(f"Error: {error}")
    except Exception as error:
        from bot.outages import outage_of
        from dialogues.outages import OUTAGES

        if not isinstance(error, OUTAGES):
            raise
        sys.exit(f"Error: {outage_of(error).detail}")
