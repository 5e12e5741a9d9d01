import json

import pytest

from extraction.candidates.document import Document
from extraction.candidates.paging import more_pages
from extraction.fetch import load
from extraction.markup import parse_html, place_in_file
from extraction.markup.paging import next_link
from extraction.page import FetchOptions, Page
from extraction.tables import find_tables
from tests.extraction.fetch.conftest import text_of
from tests.support.site import Reply

FIVE = FetchOptions(max_pages=5)


def listing(names, following=None, number=1):
    rows = "".join(f"<tr><td>Station {name}<td>1.{ord(name)}" for name in names)
    link = f"<a href={following}>Next »</a>" if following else ""
    return f"<div><table><tr><th>Name<th>Price{rows}</table></div><div>Page {number} {link}</div>"


def names(page):
    return "".join(row.texts[0][-1] for row in find_tables(parse_html(page.html))[0].rows)


@pytest.fixture
def shop(site):
    site.pages |= {"/": listing("ABC", "/2"), "/2": listing("CDE", "/3", 2), "/3": listing("F", "/", 3)}
    return site


def test_pages_are_joined_with_no_repeats_and_no_loop(shop, browser):
    page = load(shop.url(), FIVE, browser)
    assert (names(page), page.incomplete, Page(page.html).pages, page.url) == ("ABCDEF", "", 3, shop.url())
    assert [request.path for request in shop.requests] == ["/", "/2", "/3"]


@pytest.mark.parametrize(
    ("options", "third", "cause"),
    [
        (FetchOptions(max_pages=2), None, "past max_pages"),
        (FetchOptions(max_pages=5, robots="User-agent: *\nDisallow: /3"), None, "robots.txt"),
        (FIVE, Reply("", 404), "page 3 was not found"),
        (FIVE, "<p>Please log in to see 20 more</p>", "not found on page 3"),
    ],
)
def test_a_list_cut_short_says_why(shop, options, third, cause):
    shop.pages["/3"] = third
    page = load(shop.url(), options, browser=False)
    assert (names(page), cause in page.incomplete, shop.visits("/3")) == ("ABCDE", True, third is not None)


def test_a_refusal_on_a_later_page_is_the_outcome(shop, browser):
    shop.pages["/2"] = Reply("", 429, {"Retry-After": 60})
    page = load(shop.url(), FIVE, browser)
    assert (page.status, page.retry_after, shop.visits("/3")) == (429, 60, 0)


def test_cards_under_a_button_that_a_script_works(site, browser):
    site.pages["/"] = """<div id=list></div><button id=on onclick=draw()>Next</button><script>let n = 0;
        function draw() { on.disabled = n > 2;
            list.innerHTML = [++n, ++n].map(n => `<div class=card><b>Item ${n}</b> $${n}.50</div>`).join("");
            on.disabled = n > 4 }
        draw()</script>"""
    page = load(site.url(), FIVE, browser)
    if browser:
        assert text_of(page).split("\n") == [f"Item {n} ${n}.50" for n in range(1, 7)] + ["Next"]
    assert ("could not be followed" in page.incomplete) != browser


def test_an_apis_pages(site, browser):
    for path, codes, following in (("/", "AB", "/2"), ("/2", "CD", None)):
        body = {"next": following, "results": [{"name": f"Station {c}", "price": ord(c)} for c in codes]}
        site.pages[path] = Reply(json.dumps(body), headers={"Content-Type": "application/json"})
    page = load(site.url(), FIVE, browser)
    assert (names(page), page.incomplete, page.content_type) == ("ABCD", "", "application/json")


def test_pages_that_a_header_links(site, browser):
    for path, codes, link in (
        ("/", "AB", '</9>; rel="last", </2>; rel="next"'),
        ("/2", "CD", "</>; rel=prev"),
    ):
        body = json.dumps([{"name": f"Station {c}", "price": ord(c)} for c in codes])
        site.pages[path] = Reply(body, headers={"Content-Type": "application/json", "Link": link})
    page = load(site.url(), FIVE, browser)
    assert (names(page), page.incomplete) == ("ABCD", "")
    assert place_in_file(parse_html(page.html).findall(".//td")[-1]) == "page 2: $[1].price"
    assert "max_pages" in load(site.url(), browser=browser).incomplete


@pytest.mark.parametrize(
    "more", [{"next": "/2"}, {"@odata.nextLink": "/2"}, {"links": {"next": {"href": "/2"}}}, {}]
)
def test_a_file_that_names_a_next_page_is_only_part_of_its_list(more):
    body = json.dumps({"results": [{"name": name, "price": 1.5} for name in "AB"], **more})
    document = Document(Page.from_bytes(body.encode(), "application/json"))
    assert bool(more_pages(document.groups[0], document.page_text)) == bool(more)


@pytest.mark.parametrize(
    ("html", "target"),
    [
        ("<link rel=next href=?p=2>", "?p=2"),
        ("<a href=2 aria-label='Página siguiente'><i></i></a>", "2"),
        ("<p class=pagination><a href=9>»</a><a href=2>›</a></p>", "2"),
        ("<li class=disabled><a href=2>Next</a></li>", None),
        ("<a href=2>Next day delivery</a><a href=3>›</a>", None),
        ("<div class=carousel><a href=2>Next</a></div>", None),
    ],
)
def test_the_next_link(html, target):
    link = next_link(parse_html(html), "http://localhost/")
    assert (link and link.url.removeprefix("http://localhost/")) == target
