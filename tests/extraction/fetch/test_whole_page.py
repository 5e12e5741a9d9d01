"""Frames, shadow trees and lists that show only as they are scrolled."""

import json

import pytest

from extraction.fetch import load
from extraction.fetch.browser import tab
from extraction.page import FetchOptions, Page
from tests.extraction.fetch.conftest import text_of
from tests.support import traps

pytestmark = pytest.mark.browser

ROWS = [f"Station {n} $1.{n}" for n in range(10, 70)]
DATA = f"const D = {json.dumps(ROWS)}, row = text => `<div style='height:60px'>${{text}}</div>`;"


def test_a_frame_of_another_site_is_read_in_its_place(site, other_site):
    widget = other_site.url("/widget").replace("127.0.0.1", "localhost")
    other_site.pages["/widget"] = """<p id=p>USD 0.00</p><iframe src=/inner></iframe>
        <script>setTimeout(() => p.textContent = "USD 17.84", 400)</script>"""
    other_site.pages["/inner"] = "<p>EUR 20.61"
    site.pages["/"] = f"""<h1>Rates</h1><div style="height: 6000px"></div><iframe loading=lazy src={widget}>
        </iframe><iframe src={widget} style="display: none"></iframe><p>For example 15.00</p>"""
    assert text_of(load(site.url())) == "Rates\nUSD 17.84\nEUR 20.61\nFor example 15.00"
    other_site.requests.clear()
    page = load(site.url(), FetchOptions(other_hosts=False))
    assert (text_of(page), page.html.count("<iframe"), other_site.requests) == (
        "Rates\nFor example 15.00",
        2,
        [],
    )


def test_closed_shadow_trees_show_and_what_they_cover_does_not(site):
    site.pages["/"] = """<div id=host>$79.00</div><script>
        host.attachShadow({mode: "closed"}).innerHTML = "<p>$64.50"</script>
        <div><template shadowrootmode="closed"><p>$3.25</p></template>$9.00</div>"""
    assert text_of(load(site.url())) == "$64.50\n$3.25"


LISTS = {
    "lazy": """<div id=list></div><div id=end style="height: 5px"></div><script>let n = 0;
        const more = () => list.insertAdjacentHTML("beforeend", D.slice(n, n += 25).map(row).join(""));
        more(); new IntersectionObserver(([seen]) => seen.isIntersecting &&
            setTimeout(() => fetch("/").then(more), 200)).observe(end)</script>""",
    "virtual": """<div id=box style="height: 480px; overflow: auto"><div style="height: 3600px">
        <div id=list style="position: relative"></div></div></div><script>(box.onscroll = () => {
            const at = Math.floor(box.scrollTop / 60);
            list.style.top = at * 60 + "px"; list.innerHTML = D.slice(at, at + 9).map(row).join("") })()
        </script>""",
    "recycled": """<div id=list style="height: 3600px; position: relative"></div><script>
        list.innerHTML = row("-").repeat(20);
        const draw = () => { const first = Math.min(40, Math.floor(scrollY / 60));
            for (let at = first; at < first + 20; at++) { const cell = list.children[at % 20];
                cell.style.cssText = `position: absolute; height: 60px; top: ${at * 60}px`;
                cell.firstChild.data = D[at] } };
        draw(); addEventListener("scroll", draw)</script>""",
}


@pytest.mark.parametrize("kind", LISTS)
def test_a_list_is_scrolled_to_its_end(site, kind):
    site.pages["/"] = f"<!doctype html><script>{DATA}</script>{LISTS[kind]}"
    page = load(site.url())
    assert (text_of(page).split("\n"), page.incomplete) == (ROWS, "")


def test_a_list_with_no_end_is_marked_and_a_stored_copy_knows(site, monkeypatch):
    monkeypatch.setattr(tab, "MAX_LOADS", 2)
    endless = LISTS["lazy"].replace("D.slice(n, n += 25)", "D.slice(0, 25)").replace("200", "0")
    site.pages["/"] = f"<!doctype html><script>{DATA}</script>{endless}"
    assert "scrolling" in Page(load(site.url()).html).incomplete


def test_the_shared_traps(corpus, site, other_site):
    for line in (corpus.parent / "traps.jsonl").read_text().splitlines():
        trap = json.loads(line)
        if not trap.get("browser"):
            continue
        page = load(traps.serve(trap, site, other_site))
        text, (value,) = text_of(page), trap["expected"].values()
        if isinstance(value, list):
            assert [row for row in text.split("\n") if "Station " in row] == [row["station"] for row in value]
        else:
            assert str(value) in text, trap["id"]
        assert ("79.00" in text, page.incomplete) == (False, ""), trap["id"]
