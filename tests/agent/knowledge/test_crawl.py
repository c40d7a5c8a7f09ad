"""Crawls of real loopback sites: what is asked for, what is found, and where a crawl may not go."""

import gzip
import time
from ipaddress import ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st
from yarl import URL

from agent.knowledge.crawling.crawl import Crawl
from agent.knowledge.crawling.fetcher import FetchFailed
from agent.knowledge.crawling.networks import EVERYWHERE, PRIVATE, may_reach
from agent.knowledge.crawling.options import CrawlOptions
from agent.knowledge.crawling.outline import outline_of
from agent.knowledge.crawling.pages import Finding
from agent.knowledge.crawling.urls import public, resolve
from tests.support.website import page, redirect, reply, stall

ONLY_FIRST_LOOPBACK = [ip_network("127.0.0.1/32")]


async def crawled(site, start="/", allow=EVERYWHERE, **options):
    """The paths with content, the reasons of the others, and the crawl's gap."""
    url = resolve(start, URL(site.url))
    crawl = Crawl(url, CrawlOptions(**{"delay": 0, **options}), allow, {})
    found = {URL(each.url).path_qs: each async for each in crawl.pages()}
    reasons = {path: each.reason for path, each in found.items() if each.reason}
    return {p for p, each in found.items() if each.finding is Finding.CONTENT}, reasons, crawl.gap


def sitemap(*urls, tag="url"):
    entries = "".join(f"<{tag}><loc> {url} </loc></{tag}>" for url in urls)
    return f'<set xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</set>'


async def test_a_crawl_takes_each_page_of_its_folder_once(site, other_site):
    links = ["a#top", "a?utm_source=x", "index.html", "old", "print", "out", "/blog", "logo.png"]
    links += ["/files/x.pdf", other_site.url + "/help/", "mailto:a@b.c", "http://[bad", "dead"]
    site["/help/"] = site["/help/index.html"] = page("Home", *links)
    site["/help/a"] = page("A", "b", head='<link rel="canonical" href="/help/">')
    site["/help/b"] = page("B")
    site["/help/print"] = page("B, to print", head='<link rel="canonical" href="b">')
    site["/help/old"], site["/help/out"] = redirect("a"), redirect(other_site.url)
    site["/files/x.pdf"] = reply(b"%PDF", kind="application/pdf")
    found, reasons, gap = await crawled(site, "/help/")
    assert found == {"/help/", "/help/a", "/help/b", "/files/x.pdf"}
    assert reasons.keys() == {"/help/index.html", "/help/print", "/help/out", "/help/dead"}
    assert (gap, other_site.asked) == ("", [])
    assert len(site.asked) == len(set(site.asked))
    assert not {"/blog", "/help/logo.png"} & set(site.asked)


async def test_robots_rules_and_sitemaps_are_followed(site):
    rules = "User-agent: *\nDisallow: /*?sort=\nDisallow: /私人\nSitemap: {}/maps.xml"
    site["/robots.txt"] = reply(rules.format(site.url), kind="text/plain")
    site["/maps.xml"] = sitemap(f"{site.url}/more.xml.gz", f"{site.url}/maps.xml", tag="sitemap")
    listed = sitemap(f"{site.url}/orphan", f"{site.url}/私人/a")
    site["/more.xml.gz"] = reply(gzip.compress(listed.encode()), kind="application/gzip")
    site["/"] = page("Home", "/list?sort=up", "/hub", "/end", "/header", "/not-for-google")
    site["/hub"] = page("Hub", "/leaf", head='<meta name="ROBOTS" content="NoIndex, follow">')
    site["/end"] = page("End", "/never", head='<meta name="robots" content="nofollow">')
    site["/header"] = reply(page("Header"), X_Robots_Tag="none")
    site["/not-for-google"] = reply(page("Ours"), X_Robots_Tag="googlebot: noindex")
    site["/leaf"] = page("Leaf", head='<meta name="robots" content="max-image-preview: none">')
    site["/orphan"] = page("Orphan")
    found, _, gap = await crawled(site)
    assert (found, gap) == ({"/", "/leaf", "/end", "/orphan", "/not-for-google"}, "")
    assert not {"/list?sort=up", "/私人/a", "/never"} & set(site.asked)
    assert (await crawled(site, "/maps.xml"))[0] == {"/orphan"}
    assert {"/hub", "/header"} < (await crawled(site, obey_robots=False))[0]


async def test_nothing_is_asked_for_while_robots_txt_is_down(site):
    site.update({"/robots.txt": 503, "/": page("Home")})
    with pytest.raises(FetchFailed, match="503 for robots"):
        await crawled(site)
    assert site.asked == ["/robots.txt"]


async def test_links_of_a_gb18030_page_are_sent_as_a_browser_sends_them(site):
    home = page("欢迎光临本店", "/帮助/退货.html", "/s?q=中", head='<meta charset="gb2312">')
    site["/"] = reply(home.encode("gb18030"))
    site["/帮助/退货.html"], site[r"/s?q=\xd6\xd0"] = page("七天退货"), page("搜索")
    found, reasons, _ = await crawled(site)
    assert (len(found), reasons) == (3, {})


@pytest.mark.parametrize(
    ("options", "count", "gap"),
    [({"pages": 5}, 5, "more pages"), ({"depth": 2}, 3, "deeper"), ({"depth": 0}, 1, "")],
)
async def test_an_endless_site_is_bounded(site, options, count, gap):
    site["*"] = lambda request: reply(page(request.path, request.path + "x"))(request)
    found, _, reason = await crawled(site, **options)
    assert len(found) == count
    assert gap in reason if gap else not reason


async def test_a_slow_huge_looping_or_scripted_page_fails_alone(site):
    site["/"] = page("Home", "/slow", "/bomb", "/loop", "/app", "/fine")
    site["/slow"], site["/loop"], site["/fine"] = stall, redirect("/loop"), page("Fine")
    site["/bomb"] = reply(gzip.compress(b" " * 2**22), Content_Encoding="gzip")
    site["/app"] = '<noscript>Enable scripts</noscript><div id="app"></div><script src=a></script>'
    found, reasons, _ = await crawled(site, page_seconds=0.5, page_megabytes=1)
    assert found == {"/", "/fine"}
    assert "within 0.5 s" in reasons["/slow"] and "over 1 MB" in reasons["/bomb"]
    assert "without end" in reasons["/loop"] and "JavaScript" in reasons["/app"]


async def test_crawl_delay_is_kept_and_the_whole_crawl_ends_on_time(site):
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 3600"
    site["/"] = page("Home", "/a")
    started = time.monotonic()
    found, _, gap = await crawled(site, minutes=0.005)
    assert found == {"/"} and "minutes" in gap
    assert site.asked == ["/robots.txt", "/"] and time.monotonic() - started < 10


async def test_a_private_address_is_never_connected_to(site, other_site):
    private = other_site.url
    site["/robots.txt"] = f"Sitemap: {private}/sitemap.xml"
    site["/"], site["/a.pdf"] = page("Home", "/a.pdf"), redirect(f"{private}/a.pdf")
    _, reasons, _ = await crawled(site, allow=ONLY_FIRST_LOOPBACK)
    assert reasons == {"/sitemap.xml": PRIVATE, "/a.pdf": PRIVATE}
    site["/away"] = redirect(private)
    mapped = private.replace("127.0.0.2", "[::ffff:127.0.0.2]")
    for start in ("/away", private, mapped, private.replace("127.0.0.2", "0x7f000002")):
        with pytest.raises(FetchFailed, match=r"private address|not valid"):
            await crawled(site, start, ONLY_FIRST_LOOPBACK)
    site["/robots.txt"] = redirect(f"{private}/robots.txt")
    with pytest.raises(FetchFailed, match="private address"):
        await crawled(site, allow=ONLY_FIRST_LOOPBACK)
    site.asked.clear()
    with pytest.raises(FetchFailed, match="private address"):
        await crawled(site, site.url.replace("127.0.0.1", "localhost"), [])
    assert site.asked == other_site.asked == []


def test_only_public_addresses_and_named_networks_may_be_reached():
    private = """0.0.0.0 127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1
        255.255.255.255 198.18.0.1 192.0.0.100 :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::10.0.0.1
        ::ffff:10.0.0.1 ::ffff:100.64.0.1 64:ff9b::10.0.0.1 2002:a00:1::1 2001::1""".split()  # noqa: SIM905
    assert [host for host in private if may_reach(host, [])] == []
    assert all(may_reach(host, EVERYWHERE) for host in private)
    assert all(may_reach(host, []) for host in ("8.8.8.8", "::ffff:8.8.8.8", "2606:4700::1"))
    office = [ip_network("10.1.0.0/16")]
    assert may_reach("::ffff:10.1.2.3", office) and not may_reach("10.2.0.1", office)


async def test_credentials_go_to_their_own_site_only(site, other_site):
    site["/?token=hush"], site["/a.pdf"] = page("Home", "/a.pdf"), redirect(other_site.url)
    found, _, _ = await crawled(site, site.url.replace("//", "//ann:hush@") + "/?token=hush")
    assert found == {"/"}
    assert set(site.logins) == {"Basic YW5uOmh1c2g="} and other_site.logins == [None]


@given(
    st.lists(st.sampled_from([*"/?#&=%:@[]. \\中\udcff", "..", "%E4", "%2F", "http:", "a", "80"]))
)
def test_any_link_is_refused_or_has_one_spelling(parts):
    if url := resolve("".join(parts), URL("http://example.com/help/")):
        assert public(url).isascii()
        assert public(resolve(public(url))) == public(url)


MARKUP = [
    "<html>",
    "</html>",
    "<head>",
    "<script>",
    "</script>",
    "<frameset>",
    "<!--",
    "中",
    "\x0b",
]
MARKUP += ['<a href="', '<base href="', '<link rel=canonical href="', '">', "//[", "&#0;", "x"]


@given(st.lists(st.sampled_from(MARKUP)))
def test_any_markup_has_an_outline_with_web_links_only(parts):
    body = f"<a href='http://example.com/first'></a>{''.join(parts)}".encode()
    links = outline_of(body, URL("http://example.com/"), "text/html; charset=utf-8").links
    assert links[0].path == "/first" and all(link.scheme == "http" for link in links)
