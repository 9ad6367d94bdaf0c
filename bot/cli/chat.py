"""deskhand chat."""

import threading
from contextlib import suppress


def chat() -> None:
    """Talk to the bot in the terminal, as a customer would. Ctrl+D ends it."""
    from rich.console import Console
    from rich.markdown import Markdown

    from bot.reply import Reply
    from bot.services import Services
    from bot.settings import load_settings

    services, console = Services(load_settings()), Console(markup=False, highlight=False, emoji=False)
    conversation_id, _ = services.conversations.start("terminal")
    shown, showing, buttons = 0, threading.Lock(), list[str]()

    def show_news() -> None:
        nonlocal shown
        with showing:
            for message in services.conversations.messages(conversation_id, after=shown):
                shown = message.seq
                if message.role == "agent":
                    console.print(f"Agent: {message.text}\n", style="green")
                elif message.reply:
                    reply = Reply.model_validate(message.reply)
                    buttons[:] = [button.label for button in reply.buttons]
                    console.print(Markdown(reply.text))
                    for source in reply.sources if reply.kind == "answer" else ():
                        console.print(f"Source: {source.citation}", style="dim")
                    console.print("".join(f"  [{at}] {label}\n" for at, label in enumerate(buttons, 1)))

    def watch() -> None:  # An agent may answer from a server in another process.
        while not services.stopping.wait(1):
            show_news()

    threading.Thread(target=watch, daemon=True).start()
    console.print("Ask a question, or type a button's number. Ctrl+D ends the chat.\n", style="dim")
    with suppress(EOFError):
        while True:
            if not (text := console.input("> ").strip()):
                continue
            numbered = {str(at): label for at, label in enumerate(buttons, 1)}
            services.customer_says(conversation_id, numbered.get(text, text), None)
            show_news()
