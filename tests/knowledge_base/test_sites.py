"""Crawls of a site on this machine. Pages are parsed in this process, except where a test says otherwise."""

import gzip
import sys
import threading
import time

import pytest
from sqlalchemy import select, update

from bot.database import open_database
from bot.settings import Settings
from knowledge_base.errors import KnowledgeError, NotFound
from knowledge_base.fetching import Fetcher, RefusedAddress
from knowledge_base.library import Library
from knowledge_base.site_tables import pages, sites
from knowledge_base.sites import Sites, crawl, parser, registry, survey
from knowledge_base.sites.scope import Scope, folder_of
from knowledge_base.tables import sections
from tests.support.ingesting import ingested
from tests.support.website import serving_website

TOPICS = ("returns", "delivery", "payment", "warranty")
PATHS = ["/help/", *sorted(f"/help/{topic}" for topic in TOPICS)]
REAL_PARSER = parser.Parser.run


def page(title, text, links=(), head="", footer="Made in 2020"):
    menu = "".join(f'<a href="{link}">Menu entry</a>' for link in links)
    main = f"<main><h1>{title}</h1><p>{text}</p></main>"
    return f"<html><head>{head}</head><body><nav>{menu}</nav>{main}<footer>{footer}</footer></body></html>"


def article(topic, days=30, **options):
    text = f"The {topic} desk replies within {days} days. " + f"Ask it anything about {topic} at any time. " * 8
    return page(topic.title(), text, **options)


def sitemap(addresses, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(f"<{kind}><loc> {address} </loc></{kind}>" for address in addresses)
    return f'\n<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


class HelpCentre:
    def __init__(self, engine, web):
        self.engine, self.web, self.library, self.queued = engine, web, Library(engine), []
        self.stopping = threading.Event()
        self.sites = Sites(engine, self.library, self.queued.append, True, self.stopping)
        self.sites.fetcher = Fetcher(True, lambda _host: ["127.0.0.1"])
        web.pages.update({f"/help/{topic}": article(topic) for topic in TOPICS})
        self.link(*TOPICS)

    def link(self, *links):
        self.web.pages["/help/"] = page("Help", "Welcome to the help centre.", links)

    def add(self, path="/help/", **settings):
        self.id = self.sites.add(self.web.url + path, **settings).id
        return self.crawl()

    def refresh(self, **options):
        self.sites.request_refresh(self.id, **options)
        return self.crawl()

    def crawl(self):
        self.queued.clear()
        self.web.requests.clear()
        self.sites.refresh(self.id)
        for version in self.queued:
            ingested(self.engine, version)
        return self.sites.get(self.id)

    def documents(self):
        return {each.url.removeprefix(self.web.url): each for each in self.library.page(100)}

    def paths(self):
        return sorted(self.documents())

    def text(self):
        with self.engine.connect() as connection:
            return " ".join(connection.scalars(select(sections.c.text).order_by(sections.c.id)))

    def set(self, table, **values):
        with self.engine.begin() as connection:
            connection.execute(update(table).values(values))


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setattr(parser.Parser, "run", lambda _self, function, *arguments: function(*arguments))
    with serving_website() as website:
        yield website


@pytest.fixture
def centre(web, tmp_path):
    engine = open_database(Settings(data=tmp_path))
    yield HelpCentre(engine, web)
    engine.dispose()


@pytest.fixture
def any_centre(web, engine):
    return HelpCentre(engine, web)


def test_a_refresh_embeds_only_what_changed_and_removes_what_is_gone(any_centre):
    centre = any_centre
    site = centre.add()
    assert (site.status, site.pages, site.problems, centre.paths()) == ("ready", 5, 0, PATHS)
    assert centre.documents()["/help/returns"].name == f"127.0.0.1:{centre.web.server_port}/help/returns.html"
    assert "Menu entry" not in centre.text() and "Made in" not in centre.text()

    for days in (14, 7, 3):
        centre.web.pages["/help/returns"] = article("returns", days)
        centre.web.pages["/help/payment"] = article("payment", head=f"<script>n={days}</script>", footer=f"Day {days}")
        centre.refresh()
        assert centre.queued == [centre.documents()["/help/returns"].version]
    assert len(centre.library.versions_of(centre.documents()["/help/returns"].id)) == 2

    del centre.web.pages["/help/warranty"]
    centre.link("returns")
    centre.refresh()
    assert centre.paths() == PATHS[:-1]
    assert "returns desk replies within 3 days" in centre.text() and "warranty" not in centre.text()
    assert [(each.outcome, bool(each.document)) for each in centre.sites.pages_of(centre.id, 9)][-2:] == [
        ("read", True),
        ("gone", False),
    ]

    centre.sites.delete(centre.id)
    assert (centre.paths(), centre.text(), centre.sites.page(9)) == ([], "", [])
    with pytest.raises(NotFound):
        centre.sites.get(centre.id)


def test_it_stays_within_the_site_and_obeys_robots(centre, web):
    web.pages["/robots.txt"] = "\ufeffUser-agent: other\nDisallow: /\n\nUser-agent: deskhand\nDisallow: /help/pay*t$"
    web.pages["/help/hidden"] = article("hidden", head='<meta name="ROBOTS" content="NOINDEX">')
    web.pages["/help/copy"] = web.pages["/help/returns"] = article("returns").replace("Ask", '<a href="#a">Ask</a>', 1)
    web.pages["/help/de"] = article("hilfe", head='<link rel="alternate" hreflang="en-GB" href="returns">').replace(
        "<html>", '<html lang="de">'
    )
    web.pages["/files/manual.pdf"] = (200, {"Content-Type": "application/octet-stream"}, "%PDF-1.7 torn")
    with serving_website() as other:
        web.pages["/help/away"] = (301, {"Location": f"{other.url}/help/"}, "")
        odd = ["/blog/", "/helpers", "logo.png", "mailto:a@help.test", "http://[", "returns?utm_source=x#top"]
        centre.link(*TOPICS, *odd, "hidden", "copy", "de", "away", "/files/manual.pdf", f"{other.url}/help/")
        site = centre.add("/help/", exclude=["WARRANTY"])
        assert other.requests == []
    assert centre.paths() == ["/files/manual.pdf", "/help/", "/help/delivery", "/help/returns"]
    assert not {"/help/payment", "/help/warranty", "/blog/", "/helpers", "/help/logo.png"} & set(web.requests)
    assert (site.problems, "damaged" in centre.sites.pages_of(site.id, 1)[0].document.error) == (1, True)


def test_patterns_choose_the_pages_and_new_ones_apply_at_once(centre, web):
    web.pages["/legal/terms"] = article("terms")
    centre.link(*TOPICS, "/legal/terms")
    centre.add(include=["/help/*y$", f"{web.url}/legal"])
    assert centre.paths() == ["/help/delivery", "/help/warranty", "/legal/terms"]
    assert centre.sites.change(centre.id, include=["payment"]).status == "queued"
    assert centre.paths() == []
    centre.crawl()
    assert centre.paths() == ["/help/payment"]


def test_a_sitemap_lists_the_pages(centre, web):
    web.pages["/map.xml"] = sitemap([f"{web.url}/a.xml.gz", f"{web.url}/b.xml", f"{web.url}/map.xml"], "sitemap")
    web.pages["/a.xml.gz"] = gzip.compress(sitemap([f"{web.url}/help/", "http://other.test/help/payment"]).encode())
    web.pages["/b.xml"] = sitemap([f"{web.url}/help/returns", f"{web.url}/help/delivery"])
    centre.add("/map.xml")
    assert centre.paths() == ["/help/", "/help/delivery", "/help/returns"]

    web.pages["/b.xml"] = web.pages["/b.xml"][:-20]
    assert "b.xml could not be read" in centre.refresh().warning
    assert len(centre.paths()) == 3
    web.pages["/b.xml"] = sitemap([f"{web.url}/help/returns"])
    assert (centre.refresh().warning, centre.paths()) == (None, ["/help/", "/help/returns"])
    web.pages["/map.xml"] = article("anything")
    assert (centre.refresh().status, len(centre.paths())) == ("failed", 2)


def test_a_sites_own_sitemap_adds_pages_without_links(centre, web):
    centre.link()
    web.pages["/sitemap.xml"] = sitemap([f"{web.url}/help/returns", f"{web.url}/blog/news"])
    web.pages["/help"] = (301, {"Location": "/help/"}, "")
    centre.add("/help")
    assert centre.paths() == ["/help/", "/help/returns"]


OUTAGES = {
    "503": (503, {}, "Down"),
    "404": (404, {}, ""),
    "401": (401, {}, ""),
    "hang up": lambda _request: None,
    "maintenance": page("Help", "We are down for maintenance.", head='<meta name="robots" content="noindex">'),
    "unknown wording": page("Hold on", "Our elves are mending things. " * 30),
    "unknown wording with an id": lambda request: page("Hold on", "Our elves are at work. " * 9 + request.path),
    "login form": lambda request: page("Members", f"<input type=password> {request.path}"),
    "titles kept": lambda request: page(request.path[6:].title(), "Members only."),
    "login redirect": (301, {"Location": "/help/users/sign_in?next=x"}, ""),
    "temporary redirect": (302, {"Location": "/help/later"}, ""),
    "empty": "<html><script>start()</script></html>",
}


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_changes_nothing(centre, web, outage):
    centre.add()
    before, healthy = centre.text(), dict(web.pages)
    for broken in (PATHS[1:], PATHS):
        web.pages.update(dict.fromkeys(broken, OUTAGES[outage]))
        web.pages["/help/later"] = page("Hold on", "Our elves are mending things.")
        site = centre.refresh()
        assert (centre.text(), centre.paths()) == (before, PATHS)
        assert site.error or site.problems
    web.pages = healthy
    site = centre.refresh()
    assert (site.status, site.error, site.warning, site.problems, centre.queued) == ("ready", None, None, 0, [])


@pytest.mark.parametrize("robots", [(500, {}, ""), "User-agent: *\nDisallow: /"])
def test_a_robots_file_that_is_down_or_closed_stops_the_crawl(centre, web, robots):
    centre.add()
    web.pages["/robots.txt"] = robots
    assert "robots.txt" in centre.refresh().error
    assert (web.requests, centre.paths()) == (["/robots.txt"], PATHS)


@pytest.mark.parametrize(
    ("answer", "stays"),
    [
        ((410, {}, ""), False),
        (page("Page not found", "Try the search box."), False),
        ((301, {"Location": "delivery"}, ""), False),
        ((302, {"Location": "/help/"}, ""), False),
        ((500, {}, ""), True),
        ((302, {"Location": "returns"}, ""), True),
        (page("Returns", "Please sign in to view this article."), True),
    ],
)
def test_one_page_goes_only_if_the_site_says_so(centre, web, answer, stays):
    centre.add()
    web.pages["/help/returns"] = answer
    centre.refresh()
    assert ("returns desk" in centre.text(), len(centre.paths())) == (stays, 4 + stays)


def test_an_article_about_an_outage_is_no_outage(centre, web):
    centre.add()
    web.pages["/help/returns"] = article("returns").replace("Ask", "The service is temporarily unavailable. Ask", 1)
    centre.refresh()
    assert "temporarily unavailable" in centre.text()


def test_most_of_a_site_goes_once_it_has_been_missing_for_a_day(centre, web):
    centre.add()
    web.pages = {"/help/": web.pages["/help/"]}
    assert "4 pages vanished" in centre.refresh().warning
    centre.set(pages, missing_since=time.time() - 25 * 3600)
    assert (centre.refresh().warning, centre.paths()) == (None, ["/help/"])


def test_a_page_that_an_admin_deleted_stays_out(any_centre):
    centre = any_centre
    centre.add()
    centre.library.delete(centre.documents()["/help/returns"].id)
    centre.web.pages["/help/returns"] = article("returns", 5)
    centre.refresh()
    assert "returns" not in centre.text()
    assert [each.outcome for each in centre.sites.pages_of(centre.id, 9)].count("deleted") == 1
    centre.refresh(bring_back=True)
    assert centre.paths() == PATHS


def test_pages_follow_their_sites_audience_and_product(any_centre):
    centre = any_centre
    centre.add(audience="draft")
    assert not any(centre.library.is_live(each.version) for each in centre.documents().values())
    centre.library.label(centre.documents()["/help/payment"].id, audience="staff")
    centre.sites.change(centre.id, audience="public", product="Trail 5")
    assert [each.audience for each in centre.documents().values()].count("public") == 4
    assert {each.product for each in centre.documents().values()} == {"Trail 5"}
    with pytest.raises(KnowledgeError, match="page of a site"):
        centre.library.add(centre.documents()["/help/"].name, b"<p>Mine</p>")


def test_pages_are_read_in_their_own_encoding_with_whole_links(centre, web):
    text = 'It costs £5 at the café. See <a href="../terms">the terms</a> for more about it.'
    web.pages["/help/"] = (200, {"Content-Type": "text/html; charset=iso-8859-1"}, page("A", text).encode("latin-1"))
    centre.add()
    assert "£5 at the café" in centre.text()
    with centre.engine.connect() as connection:
        assert connection.scalar(select(sections.c.links))[0][2] == f"{web.url}/terms"


def test_a_crawl_runs_once_and_then_on_its_schedule(any_centre):
    centre = any_centre
    centre.id = centre.sites.add(f"{centre.web.url}/help/").id
    workers = [threading.Thread(target=centre.sites.refresh, args=[centre.id]) for _ in range(3)]
    for step in ("start", "join"):
        for worker in workers:
            getattr(worker, step)()
    assert (centre.web.requests.count("/help/returns"), centre.sites.due()) == (1, [])
    site = centre.sites.get(centre.id)
    assert site.due_at == pytest.approx(site.read_at + 24 * 3600, abs=1)
    centre.set(sites, read_at=time.time() - 7200)
    centre.sites.change(centre.id, refresh_hours=1)
    assert centre.sites.due() == [centre.id]
    centre.sites.change(centre.id, refresh_hours=0)
    assert (centre.sites.due(), centre.refresh().due_at) == ([], None)
    assert centre.sites.add(f"{centre.web.url}/help").id == centre.id


def test_a_killed_crawl_goes_on_where_it_stopped(any_centre, monkeypatch):
    centre, visit = any_centre, crawl.visit
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(crawl, "visit", lambda *given: sys.exit() if given[2].endswith("payment") else visit(*given))
        centre.add()
    assert (centre.sites.due(), len(centre.paths())) == ([], 3)
    centre.set(sites, lease_until=time.time() - 1)
    assert centre.crawl().pages == 5
    assert centre.web.requests == ["/robots.txt", "/help/payment", "/help/warranty"]


def test_a_shutdown_does_not_wait_for_a_silent_server(centre, web):
    answered = threading.Event()
    web.pages["/help/payment"] = lambda _request: centre.stopping.set() or (answered.wait(60) and article("payment"))
    with pytest.raises(InterruptedError):
        centre.add()
    assert centre.sites.due() == [centre.id]
    answered.set()


def test_a_site_deleted_during_its_crawl_leaves_nothing(centre, web):
    site = centre.sites.add(f"{web.url}/help/")
    web.pages["/help/payment"] = lambda _request: centre.sites.delete(site.id) or article("payment")
    centre.sites.refresh(site.id)
    assert (centre.paths(), "/help/warranty" in web.requests) == ([], False)


def test_a_long_crawl_lets_another_site_have_a_turn(centre, web, monkeypatch):
    monkeypatch.setattr(registry, "TURN_SECONDS", 0)
    other = centre.sites.add(f"{web.url}/blog/")
    assert centre.add().status == "crawling"
    assert centre.sites.due() == [other.id, centre.id]


def test_a_busy_server_is_asked_again(centre, web):
    answers = iter([(429, {"Retry-After": "0"}, ""), article("returns")])
    web.pages["/help/returns"] = lambda _request: next(answers)
    assert centre.add().pages == 5


def test_limits_are_stated(centre, web, monkeypatch):
    web.otherwise = lambda request: article(request.path, links=[f"{request.path}x"])
    centre.link("calendar")
    monkeypatch.setattr(crawl, "MOST_HOPS", 3)
    site = centre.add()
    assert (site.pages, "3 hops" in site.warning) == (4, True)

    monkeypatch.setattr(survey, "MOST_ADDRESSES", 3)
    web.pages["/map.xml"] = sitemap(web.url + path for path in PATHS)
    assert "more than 3 pages" in centre.add("/map.xml").error


def test_a_private_address_is_refused_at_once(centre, web):
    centre.sites.fetcher = Fetcher(False, lambda _host: ["127.0.0.1"])
    with pytest.raises(RefusedAddress, match="private"):
        centre.add()
    assert (centre.sites.page(9), web.requests) == ([], [])


def test_a_parser_that_hangs_fails_its_own_page(centre, web, monkeypatch):
    def run(self, function, *arguments):
        if str(arguments[0]).endswith("returns"):
            with monkeypatch.context() as patch:
                patch.setattr(self._child, "_patience", 0.2)
                return REAL_PARSER(self, time.sleep, 600)
        return REAL_PARSER(self, function, *arguments)

    monkeypatch.setattr(parser.Parser, "run", run)
    site = centre.add()
    assert (site.pages, "too long" in centre.sites.pages_of(site.id, 1)[0].note) == (4, True)


@pytest.mark.parametrize(
    ("given", "folder"),
    [
        ("", "/"),
        ("/hc/en-us", "/hc/en-us/"),
        ("/man/faq.html", "/man/"),
        ("/support/home", "/support/"),
        ("/v1.2", "/v1.2/"),
    ],
)
def test_the_folder_that_an_address_stands_for(given, folder):
    assert folder_of(f"https://help.test{given}") == f"https://help.test{folder}"


def test_an_address_has_one_spelling():
    spelled = Scope("https://help.test/", [], []).spelled
    alike = ["http://WWW.help.test/a/../caf%c3%a9?id=1&utm_medium=x#top", "https://help.test:443/café?id=1"]
    assert set(map(spelled, alike)) == {"https://help.test/caf%C3%A9?id=1"}
    assert spelled("https://help.test.other.test/") is spelled("https://help.test@other.test/") is None


def hidden_paths(centre):
    return [path for path, document in centre.documents().items() if document.audience != "public"]


def test_a_hidden_page_stays_hidden_whatever_becomes_of_it_or_its_site(any_centre, web):
    centre = any_centre
    centre.add()
    centre.library.label(centre.documents()["/help/payment"].id, audience="staff")
    for audience in ("staff", "public"):
        centre.sites.change(centre.id, audience=audience)
    assert hidden_paths(centre) == ["/help/payment"]

    del web.pages["/help/payment"]
    centre.refresh()
    assert "/help/payment" not in centre.paths()
    web.pages["/help/payment"] = article("payment")
    centre.refresh()
    assert hidden_paths(centre) == ["/help/payment"]

    web.pages |= {"/help/payment": (301, {"Location": "/help/paying"}, ""), "/help/paying": article("payment", 7)}
    centre.refresh()
    assert hidden_paths(centre) == ["/help/paying"]

    web.pages["/help/pay"] = web.pages.pop("/help/paying")
    centre.link("pay")
    centre.refresh()
    assert hidden_paths(centre) == ["/help/pay"]

    centre.library.label(centre.documents()["/help/pay"].id, audience="public")
    for audience in ("draft", "public"):
        centre.sites.change(centre.id, audience=audience)
    assert hidden_paths(centre) == []


def test_a_deleted_page_does_not_come_back_at_a_new_address(any_centre, web):
    centre = any_centre
    centre.add()
    centre.library.delete(centre.documents()["/help/payment"].id)
    web.pages |= {"/help/payment": (301, {"Location": "/help/paying"}, ""), "/help/paying": article("payment")}
    centre.refresh()
    assert "payment desk" not in centre.text()
    centre.refresh(bring_back=True)
    assert "/help/paying" in centre.paths()
