"""Calls to a service. What goes wrong comes out as `NotSent`, with no secret in its text or in a log."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import httpx

from bot.channels.base import ChannelSettings
from dialogues.outbox import MOST_ATTEMPTS, CustomerUnreachable, NotSent
from knowledge_base.fetching import AnswerTooLarge, Fetcher, FetchFailed, RefusedAddress, web_address

LARGEST_FILE = 10 * 1024 * 1024
MOST_REDIRECTS = 3
# Each of these attempts may have reached the customer.
ATTEMPTS_WHEN_UNKNOWN = 3
LONGEST_WAIT = 24 * 3600
TIMEOUT = httpx.Timeout(20, connect=5)


class Problem(NamedTuple):
    """What a service's answer says went wrong."""

    reason: str
    passing: bool = False
    """Whether to try again even though the HTTP status says not to."""
    wait: object = None
    is_customers: bool = False
    """Whether it holds for this customer alone."""


class Client:
    def __init__(
        self,
        settings: ChannelSettings,
        api_url: str,
        problem_in: Callable[[dict[str, Any]], Problem | None],
        authorization: str | None = None,
        file_hosts: Sequence[str] = (),
    ) -> None:
        self._redacted, self._api_url, self._problem_in = settings.redacted, api_url, problem_in
        self._headers = {"Authorization": authorization} if authorization else {}
        self._file_hosts = file_hosts
        self._http = httpx.Client(headers=self._headers, timeout=TIMEOUT)
        logging.getLogger("httpx").addFilter(self._redact_record)

    def call(self, method: str, path: str, **arguments: Any) -> dict[str, Any]:
        host = httpx.URL(self._api_url).host
        try:
            response = self._http.request(method, self._api_url + path, **arguments)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError) as error:
            raise NotSent(self._redacted(f"Cannot reach {host}: {error}")) from None
        except httpx.HTTPError:
            raise NotSent(f"{host} did not answer, so it may or may not have acted.", ATTEMPTS_WHEN_UNKNOWN) from None
        answer = None
        with suppress(ValueError):
            answer = response.json()
        if not isinstance(answer, dict):
            problem = Problem(f"{host} answered with status {response.status_code}, and not in JSON.")
        elif found := self._problem_in(answer):
            problem = found
        elif response.is_success:
            return answer
        else:
            problem = Problem(f"{host} answered with status {response.status_code}.")
        passing = problem.passing or response.status_code in (408, 429) or response.is_server_error
        wait = max(_seconds(problem.wait), _seconds(response.headers.get("retry-after")))
        failure = CustomerUnreachable if problem.is_customers else NotSent
        raise failure(self._redacted(problem.reason)[:500], MOST_ATTEMPTS if passing else 1, wait)

    def download(self, url: str, signed_in: bool = True) -> bytes:
        """From the service's own hosts only. Credentials do not follow a redirect."""
        headers: Mapping[str, str] = self._headers if signed_in else {}
        try:
            for _ in range(MOST_REDIRECTS + 1):
                fetched = self._fetcher_for(web_address(url)).get(url, LARGEST_FILE, headers, follow=lambda _: False)
                if fetched.status == 200:
                    return fetched.content
                if not (httpx.codes.is_redirect(fetched.status) and "location" in fetched.headers):
                    break
                url, headers = str(httpx.URL(url).join(fetched.headers["location"])), {}
        except AnswerTooLarge:
            raise NotSent(f"It is larger than {LARGEST_FILE // 2**20} MB.", attempts=1) from None
        except FetchFailed as error:
            attempts = 1 if isinstance(error, RefusedAddress) else MOST_ATTEMPTS
            raise NotSent(self._redacted(str(error)), attempts) from None
        passing = fetched.status == 429 or fetched.status >= 500
        raise NotSent(f"The service answered with status {fetched.status}.", MOST_ATTEMPTS if passing else 1)

    def _fetcher_for(self, url: httpx.URL) -> Fetcher:
        api = httpx.URL(self._api_url)
        is_api = (url.scheme, url.netloc) == (api.scheme, api.netloc)
        is_own = url.scheme == "https" and any(f".{url.host}".endswith(f".{host}") for host in self._file_hosts)
        if not (is_api or is_own):
            raise RefusedAddress(f"{url.host} is not one of the service's hosts.")
        return Fetcher(allow_private=is_api, seconds=30)

    def _redact_record(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self._redacted(record.getMessage()), ()
        return True


def _seconds(value: object) -> float:
    with suppress(ValueError):
        return min(max(0, float(str(value))), LONGEST_WAIT)
    return 0
