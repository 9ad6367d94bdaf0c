"""Keeps the alerts in step with sites and feeds, and e-mails each alert once. Channels raise their own."""

import logging
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, Engine, Table, select

from bot.accounts import Accounts
from bot.desk.courier import Courier
from bot.desk.mail import MailFailed
from bot.operations.alerts import Alert, Alerts, Kind
from knowledge_base.catalogue.tables import feeds
from knowledge_base.site_tables import sites

log = logging.getLogger(__name__)


class Watch:
    def __init__(self, engine: Engine, courier: Courier, accounts: Accounts) -> None:
        self._engine, self._courier, self._accounts = engine, courier, accounts
        self.alerts = Alerts(engine)

    def due(self) -> list[str]:
        """For the sweep: brings the alerts up to date, and names a job if there is mail to send."""
        # A site that is being tried again has not recovered yet.
        self._follow("site", sites, failed=sites.c.status == "failed", unwell=sites.c.status != "ready")
        self._follow("feed", feeds, failed=feeds.c.error.is_not(None), unwell=feeds.c.error.is_not(None))
        return ["mail"] if self.alerts.to_mail() and self._courier.desk.mail_server.is_set_up else []

    def run(self, _job: str) -> None:
        """One e-mail for all that are due, so that a network outage does not send one for every site."""
        admins = [each.email for each in self._accounts.active() if each.role == "admin"]
        to = self._courier.desk.alerts.emails or admins
        if not (claimed := [alert for alert in self.alerts.to_mail() if to and self.alerts.claim(alert)]):
            return
        subject = claimed[0].title + (f", and {len(claimed) - 1} more" if claimed[1:] else "")
        try:
            self._courier.send_mail(to, f"Deskhand: {subject}", "\n\n".join(map(self._told, claimed)), claimed[0].id)
        except MailFailed as error:
            log.warning("An alert was not e-mailed, and will be tried again: %s", error)
        else:
            for alert in claimed:
                self.alerts.mark_mailed(alert)

    def _told(self, alert: Alert) -> str:
        return f"{alert.title}. The cause is shown here:\n{self._courier.link_to(alert.page)}"

    def _follow(self, kind: Kind, table: Table, failed: ColumnElement[bool], unwell: ColumnElement[bool]) -> None:
        raised = self.alerts.subjects(kind)
        with self._engine.connect() as connection:
            rows = connection.execute(select(table.c.id, table.c.url, failed.label("failed")).where(unwell)).all()
        for row in rows:
            if row.failed and row.id not in raised:
                self.alerts.fail(kind, row.id, urlsplit(row.url).hostname or "")
        for subject in raised - {row.id for row in rows}:
            self.alerts.clear(kind, subject)
