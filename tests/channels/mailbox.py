"""A real IMAP server (Dovecot) and a real SMTP server (aiosmtpd) on loopback ports, as one more service."""

import email.policy
import grp
import imaplib
import os
import pwd
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from email.message import EmailMessage
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.channels.services import TOKEN, Sent, numbers
from tests.support.backends import free_port
from tests.support.missing import missing
from tests.support.waiting import wait_for

ADDRESS = "help@shop.example.com"
DOVECOT = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl = no
auth_failure_delay = 0
mail_fsync = never
first_valid_uid = 1
mail_location = maildir:{folder}/mail
default_internal_user = {user}
default_login_user = {user}
default_internal_group = {group}
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}
}}
service anvil {{
  chroot =
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
}}
"""


class Mailbox:
    name = "email"

    def __init__(self):
        self.imap_port, self.smtp_port = free_port(), free_port()
        self.sent, self.violations, self.refuse = defaultdict(list), [], lambda customer: None
        self._threads = {}

    def environment(self):
        settings = {"ADDRESS": ADDRESS, "PASSWORD": TOKEN, "POLL_SECONDS": "0.3"}
        for server, port in {"IMAP": self.imap_port, "SMTP": self.smtp_port}.items():
            settings |= {f"{server}_HOST": "127.0.0.1", f"{server}_PORT": str(port), f"{server}_SECURITY": "none"}
        return {f"DESKHAND_EMAIL_{name}": value for name, value in settings.items()}

    @contextmanager
    def imap(self):
        with imaplib.IMAP4("127.0.0.1", self.imap_port) as imap:
            imap.login(ADDRESS, TOKEN)
            yield imap

    def post(self, letter):
        with self.imap() as imap:
            assert imap.append("INBOX", None, None, bytes(letter))[0] == "OK"

    def says(self, customer, text):
        self.post(self.text(customer, text))

    def text(self, customer, text, **headers):
        """A customer's later e-mails continue the thread of the first."""
        letter, key = EmailMessage(), f"<{next(numbers)}@example.com>"
        root = self._threads.setdefault(customer, key)
        usual = {"From": f"Ada <{customer}@example.com>", "To": ADDRESS, "Message-ID": key}
        given = {name.replace("_", "-"): value for name, value in headers.items()}
        for name, value in (usual | ({"References": root} if root != key else {}) | given).items():
            if value:
                letter[name] = value
        letter.set_content(text.encode(errors="replace").decode(), cte="base64")
        return letter

    def hosted(self, content):
        return content

    def file(self, customer, content):
        letter = self.text(customer, "")
        letter.add_attachment(content, "image", "png", filename="photo.png")
        return letter

    def noise(self, customer):
        return [
            self.text(customer, "I am away", Auto_Submitted="auto-replied"),
            self.text(customer, "Our newsletter", List_Id="<news.example.com>"),
            self.text(customer, "Offers", Precedence="bulk"),
            self.text(customer, "Failure", Return_Path="<>"),
            self.text(customer, "Failure", From="MAILER-DAEMON@example.com"),
            self.text(customer, "Our own", From=ADDRESS),
            b"not an e-mail \xff",
        ]

    def bounce(self, key):
        return (
            "From: MAILER-DAEMON@example.com\nContent-Type: multipart/report; boundary=b\n\n"
            "--b\nContent-Type: message/delivery-status\n\nReporting-MTA: dns; example.com\n\n"
            "Action: failed\nStatus: 5.2.2\nDiagnostic-Code: smtp; 552 Mailbox full\n\n"
            f"--b\nContent-Type: text/rfc822-headers\n\nMessage-ID: {key}\n\n--b--\n"
        ).encode()

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        envelope.refusal = self.refuse(address.partition("@")[0])
        return f"550 5.1.1 No such user for {TOKEN}" if envelope.refusal == "blocked" else "250 OK"

    async def handle_DATA(self, server, session, envelope):
        customer = envelope.rcpt_tos[0].partition("@")[0]
        if refusal := envelope.refusal:
            return "451 Try again later" if refusal in ("outage", "throttled") else f"550 Refused for {TOKEN}"
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        text = letter.get_content().replace("\r\n", "\n").strip()
        self.sent[customer].append(Sent(text, {}, letter, letter["Message-ID"].strip(), time.monotonic()))
        return "250 OK"


def dovecot():
    return shutil.which("dovecot") or shutil.which("dovecot", path="/usr/sbin")


@contextmanager
def mail_servers():
    program, mailbox = dovecot() or missing("Dovecot"), Mailbox()
    user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())  # Mail is never root's.

    def signs_in(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == TOKEN.encode(), handled=False)

    def answers():
        with suppress(OSError, imaplib.IMAP4.abort), mailbox.imap():
            return True

    options = {"authenticator": signs_in, "auth_require_tls": False, "ready_timeout": 30}
    smtp = Controller(mailbox, hostname="127.0.0.1", port=mailbox.smtp_port, server_hostname="localhost", **options)
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, user.pw_uid)
        who = {"user": user.pw_name, "group": grp.getgrgid(user.pw_gid).gr_name}
        settings = Path(folder, "dovecot.conf")
        settings.write_text(DOVECOT.format(folder=folder, port=mailbox.imap_port, password=TOKEN, **who))
        with subprocess.Popen([program, "-F", "-c", settings]) as process:
            smtp.start()
            try:
                wait_for(answers, 30)
                yield mailbox
            finally:
                smtp.stop()
                process.terminate()
