"""deskhand reset-password."""

from typing import Annotated

import typer


def reset_password(email: Annotated[str, typer.Argument(help="The account's e-mail address.")]) -> None:
    """Set a staff account's password, and end its sessions."""
    from bot.accounts import Accounts
    from bot.database import open_database
    from bot.settings import load_settings

    accounts = Accounts(open_database(load_settings()))
    # Never an option, which would leave it in the shell's history.
    password = typer.prompt("New password", hide_input=True, confirmation_prompt=True)
    account = accounts.reset_password(email, password)
    accounts.audit.record("command line", "reset password", account.email)
    print(f"The password for {account.email} is changed.")
    if not account.active:
        print("The account is deactivated. An admin can reactivate it on the Staff page.")
