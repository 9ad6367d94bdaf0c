"""The checks of `deskhand doctor`. They only read: nothing is created, migrated, downloaded or sent."""

import difflib
import os
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urljoin, urlsplit

from redis import Redis, RedisError
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from bot import schema
from bot.channels.hub import CHANNELS, settings_of, variables_of
from bot.database import cause_of, connect, database_url
from bot.desk import mail
from bot.errors import DESKHAND_ERRORS
from bot.models.specs import GRAPH_FILE, SPECS
from bot.operations.alerts import Alerts
from bot.operations.backlog import backlog
from bot.preferences import Preferences
from bot.settings import Settings, load_settings
from dialogues.errands import Errands
from knowledge_base.fetching import Fetcher, FetchFailed

MEGABYTE = 2**20
TOO_LITTLE_SPACE, LITTLE_SPACE = 100 * MEGABYTE, 1024 * MEGABYTE
PATIENCE_SECONDS = 5
# Retries of a delivery last 17 minutes, and a large library takes long to embed.
STUCK_SECONDS = {"turns": 120, "channel_events": 300, "deliveries": 1200, "errands": 600}
SLOW_SECONDS = 3600


class Finding(NamedTuple):
    level: Literal["ok", "warn", "fail"]
    text: str


Findings = Iterator[Finding]
ok, warn, fail = partial(Finding, "ok"), partial(Finding, "warn"), partial(Finding, "fail")


def examine() -> Iterator[tuple[str, Finding]]:
    """Each finding with its topic, as soon as it is made."""
    yield from _run("settings", _variables)
    try:
        settings = load_settings()
    except DESKHAND_ERRORS:
        return
    for topic, check in (("data folder", _data_folder), ("models", _models), ("Redis", _redis)):
        yield from _run(topic, partial(check, settings))
    database = list(_run("database", partial(_database, settings)))
    yield from database
    yield from _run("public URL", partial(_public_url, settings))
    yield from _run("action server", partial(_action_server, settings))
    for name in CHANNELS:
        yield from _run(name, partial(_channel, name))
    if all(finding.level == "ok" for _, finding in database):
        engine = connect(database_url(settings))
        yield from _run("mail", partial(_mail, engine, settings))
        yield from _run("work", partial(_work, engine))
        engine.dispose()


def _run(topic: str, check: Callable[[], Findings]) -> Iterator[tuple[str, Finding]]:
    try:
        for finding in check():
            yield topic, finding
    except (*DESKHAND_ERRORS, OSError) as error:
        yield from ((topic, fail(line)) for line in str(error).splitlines())
    except DBAPIError as error:
        said = cause_of(error)
        yield topic, fail(f"Check that the database runs, and DESKHAND_DATABASE_URL or DESKHAND_DATA. It said: {said}")


def _variables() -> Findings:
    known = [f"DESKHAND_{name.upper()}" for name in Settings.model_fields]
    known += [name for kind in CHANNELS.values() for name, _, _ in variables_of(kind)]
    for name in sorted(os.environ):
        if name.startswith("DESKHAND_") and name not in known:
            nearest = difflib.get_close_matches(name, known, 1, cutoff=0)[0]
            yield warn(f"{name} is not a setting, so it is ignored. Did you mean {nearest}?")
    load_settings()
    yield ok("They are valid.")


def _data_folder(settings: Settings) -> Findings:
    there = _nearest_existing(settings.data)
    if not (there.is_dir() and os.access(there, os.W_OK | os.X_OK)):
        yield fail(f"{there} is not a folder that this user can write to. Change that, or DESKHAND_DATA.")
        return
    free = shutil.disk_usage(there).free
    text = f"{settings.data} has {free // MEGABYTE:,} MB free."
    if free >= LITTLE_SPACE:
        yield ok(text)
    else:
        yield (fail if free < TOO_LITTLE_SPACE else warn)(f"{text} Make room: a full disk refuses every message.")


def _models(settings: Settings) -> Findings:
    folders = [settings.models / spec.tag for spec in SPECS]
    if damaged := [each for each in folders if each.is_dir() and not (each / GRAPH_FILE).is_file()]:
        yield fail(f"{damaged[0]} is incomplete. Delete it, and the next start prepares it again.")
    elif all(each.is_dir() for each in folders):
        yield ok(f"All are prepared, in {settings.models}.")
    elif not os.access(_nearest_existing(settings.models), os.W_OK):
        yield fail(f"Some are missing, and {settings.models} cannot be written to. Check DESKHAND_MODELS.")
    else:
        yield warn("Some are not prepared. The next start does that, from the network or DESKHAND_CHECKPOINTS.")


def _redis(settings: Settings) -> Findings:
    if settings.redis_url is None:
        yield ok("Not used. Set DESKHAND_REDIS_URL to run more than one process.")
        return
    patience = {"socket_timeout": PATIENCE_SECONDS, "socket_connect_timeout": PATIENCE_SECONDS}
    try:
        with Redis.from_url(settings.redis_url.get_secret_value(), **patience) as redis:
            redis.ping()
    except (RedisError, ValueError) as error:
        yield fail(f"Check that Redis runs, and DESKHAND_REDIS_URL. It said: {error}")
    else:
        yield ok("It answers.")


def _database(settings: Settings) -> Findings:
    url, revision = database_url(settings), None
    if url.get_backend_name() != "sqlite" or Path(url.database or "").exists():
        engine = connect(url)
        with engine.connect() as connection:
            revision = schema.revision_of(connection)
        engine.dispose()
    where, latest = url.set(query={}), schema.head()
    if revision is None:
        yield warn(f"There is no shop at {where} yet. `deskhand serve` makes one.")
    elif revision == latest:
        yield ok(f"{where} is at the latest schema, {latest}.")
    elif revision in schema.revisions():
        yield warn(f"Its schema is {revision}. The next start takes a backup, and migrates it to {latest}.")
    else:
        yield fail(f"Its schema, {revision}, is from a later Deskhand. Upgrade this one, or restore a backup.")


def _public_url(settings: Settings) -> Findings:
    if not (url := settings.public_url):
        yield warn("Not set. Links in e-mails and the channels' webhooks need DESKHAND_PUBLIC_URL.")
    elif problem := _unhealthy(url, "/healthz"):
        yield fail(f"{problem} Check that `deskhand serve` runs, and the proxy, DNS and certificate for {url}.")
    elif not url.startswith("https:"):
        yield warn(f"{url} answers, but sign-ins and chats travel unencrypted. Put an https proxy in front.")
    else:
        yield ok(f"{url} answers.")


def _action_server(settings: Settings) -> Findings:
    if not settings.action_url:
        yield ok("Not used. Flows with custom actions need DESKHAND_ACTION_URL.")
    elif problem := _unhealthy(settings.action_url, "health"):
        yield fail(f"{problem} Check that the rasa-sdk server runs, and DESKHAND_ACTION_URL.")
    else:
        yield ok("It answers.")


def _channel(name: str) -> Findings:
    kind = CHANNELS[name]
    if settings := settings_of(kind):
        try:
            yield ok(kind(settings).try_credentials())
        except DESKHAND_ERRORS as error:
            yield fail(f"{error} Check the DESKHAND_{name.upper()}_ settings.")
    elif any(is_set for _, _, is_set in variables_of(kind)):
        missing = [variable for variable, is_needed, is_set in variables_of(kind) if is_needed and not is_set]
        yield fail(f"It is only partly set up, so it is off. Set {', '.join(missing)}.")


def _mail(engine: Engine, settings: Settings) -> Findings:
    server = Preferences(engine).get("mail", mail.MailServer)
    if not server.is_set_up:
        yield warn("No mail server is set, so alerts are not e-mailed. Add one at /console/desk.")
        return
    try:
        with mail.signed_in(server, settings.allow_private_addresses):
            pass
    except mail.MailFailed as error:
        yield fail(f"{error}. Correct the mail server at /console/desk.")
    else:
        yield ok(f"{server.host} answers, and lets Deskhand in.")


def _work(engine: Engine) -> Findings:
    found = [fail(f"{each.title}. See {each.page}.") for each in Alerts(engine).current(_channels_on())]
    for work, (rows, seconds) in backlog(engine).items():
        if seconds > STUCK_SECONDS.get(work, SLOW_SECONDS):
            text = f"Unfinished {work.replace('_', ' ')}: {rows}, the oldest for {seconds / 60:.0f} minutes."
            advice = "Check that `deskhand serve` or `deskhand worker` runs, and read its log."
            found.append((fail if work in STUCK_SECONDS else warn)(f"{text} {advice}"))
    if Errands(engine).failing():
        found.append(warn("Some e-mails or webhook calls have failed. See /console/desk."))
    yield from found or [ok("Nothing is stuck or failing.")]


def _channels_on() -> list[str]:
    variables = {name: variables_of(kind) for name, kind in CHANNELS.items()}
    return [name for name, own in variables.items() if all(is_set for _, is_needed, is_set in own if is_needed)]


def _unhealthy(url: str, path: str) -> str | None:
    try:
        status = Fetcher(allow_private=True, seconds=PATIENCE_SECONDS).get(urljoin(url, path), MEGABYTE).status
    except FetchFailed as error:
        return str(error)
    return None if status == 200 else f"{urlsplit(url).hostname} answered with status {status}."


def _nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if each.exists())
