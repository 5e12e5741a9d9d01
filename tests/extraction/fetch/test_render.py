"""What only a real Chromium can show."""

import subprocess
import sys
import time
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import psutil
import pytest
from PIL import Image

from extraction.candidates.document import Document
from extraction.fetch import load
from extraction.fetch.browser import keep, tab
from extraction.fetch.browser.launch import find_chromium
from extraction.markup import font_size, is_struck, parse_html, visible_text
from extraction.markup.boxes import box_of, boxes, paths_at
from extraction.page import FetchError, FetchOptions
from tests.extraction.fetch.conftest import text_of
from tests.support.processes import wait_for
from tests.support.site import Reply

pytestmark = pytest.mark.browser


def test_values_that_come_late_by_timer_request_and_interval(site):
    site.pages["/rate"] = lambda request: time.sleep(0.5) or "40,10"
    site.pages["/"] = """<p>USD <b id=usd>0,00</b><p>EUR <b id=eur>--</b><p>GBP <b id=gbp>0,00</b><script>
        setTimeout(async () => {
            usd.textContent = "36,50";
            eur.textContent = await (await fetch("/rate")).text();
            let ticks = 0;
            const id = setInterval(() => {
                if (++ticks == 6) { gbp.textContent = "47,20"; clearInterval(id) }
            }, 200);
        }, 1000)</script>"""
    assert text_of(load(site.url())) == "USD 36,50\nEUR 40,10\nGBP 47,20"


def test_a_stale_value_is_not_taken_before_the_page_moves_on(site):
    site.pages["/"] = "<p>USD 35,10</p><script>setTimeout(() => location = '/today', 1000)</script>"
    site.pages["/today"] = "<p>USD 36,50</p>"
    page = load(site.url())
    assert (text_of(page), page.url) == ("USD 36,50", site.url("/today"))


def test_a_selector_that_never_matches_is_named(site):
    site.pages["/"] = "<p>USD 36,50</p>"
    with pytest.raises(FetchError, match="wait_for '#rate'"):
        load(site.url(), FetchOptions(wait_for="#rate", timeout=2))


def test_the_snapshot_keeps_what_styles_said_and_skips_media(site, tmp_path):
    css = """@font-face {font-family: f; src: url(/font)} body {font-family: f; background: url(/paper)}
        p:nth-of-type(1) {display: none} [data-a] {text-decoration: line-through} [data-b] {font-size: 40px}
        [data-b] i {vertical-align: super} [data-c] {position: absolute; left: -5000px}"""
    site.pages["/style"] = Reply(css, headers={"Content-Type": "text/css"})
    site.pages["/frame"] = "<p>In a frame</p>"
    site.pages["/"] = """<link rel=stylesheet href=/style><img src=/image><video src=/film autoplay></video>
        <p>Hidden</p><p data-a>$25</p><p data-b>$19<i>99</i></p><p data-c>Off screen</p>
        <iframe src=/frame></iframe><div id=host>slotted &lt;b&gt;</div>
        <script type=application/ld+json>{"price": "19.99"}</script>
        <script>host.attachShadow({mode: "open"}).innerHTML = "Shadow <slot></slot>";
        alert("Hello"); open("/advert")</script>"""
    (tmp_path / "snapshot.html").write_text(load(site.url()).html)
    root = parse_html(load(tmp_path / "snapshot.html").html)
    assert visible_text(root) == "$25\n$19⁹⁹\nIn a frame\nShadow slotted <b>"
    assert is_struck(root.find(".//p[@data-a]"))
    assert font_size(root.find(".//p[@data-b]")) == 40
    assert [script.text for script in root.iter("script")] == ['{"price": "19.99"}']
    assert {request.path for request in site.requests} == {"/", "/style", "/frame"}


def test_a_saved_file_runs_its_scripts_with_no_network(site, tmp_path):
    (tmp_path / "near.js").write_text("document.write('neighbour')")
    path = tmp_path / "año #1.html"
    path.write_text(
        f"""<script src="{site.url("/script")}"></script><script src=near.js></script><p id=p>Dólar </p>
        <script>fetch("{site.url("/data")}", {{mode: "no-cors"}}).catch(() => p.append("36,50"))</script>""",
        "cp1252",
    )
    page = load(path.as_uri())
    assert (text_of(page), page.url, site.requests) == ("Dólar 36,50", None, [])


def test_another_host_that_never_answers_does_not_hold_the_page_up(site, other_site, monkeypatch):
    monkeypatch.setattr(tab, "OTHER_HOST_SECONDS", 0.5)
    release = Event()
    other_site.pages["/"] = lambda request: release.wait(120) and ""
    site.pages["/"] = f"""<link rel=stylesheet href="http://gone.example/style">
        <script src="{other_site.url()}"></script><p>USD 36,50</p>"""
    assert text_of(load(site.url())) == "USD 36,50"
    release.set()


def test_unclosed_tags_are_read(site):
    site.pages["/"] = "<font size=2>" * 700 + "<p>USD 36,50"
    assert text_of(load(site.url())) == "USD 36,50"


@pytest.mark.processes
@pytest.mark.parametrize("killed", [False, True])
def test_a_page_that_loops_for_ever_leaves_no_browser(site, killed):
    site.pages["/"] = "<script>for(;;){}</script>"
    call = f"load({site.url()!r}, FetchOptions(timeout={300 if killed else 3}))"
    command = [sys.executable, "-c", f"from extraction.fetch import *; {call}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as child:
        wait_for(site.visits)
        family = psutil.Process(child.pid).children(recursive=True)
        assert any("chrom" in process.name().lower() for process in family)
        if killed:
            child.kill()
        else:
            assert b"FetchError: Timed out after 3 s" in child.stderr.read()
    wait_for(lambda: not any(map(is_alive, family)))


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_finding_chromium(tmp_path, monkeypatch):
    def program(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o755)
        return path

    monkeypatch.setattr("extraction.fetch.browser.launch._APPLICATIONS", ())
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    assert find_chromium() is None
    named, on_path = program(tmp_path / "own/chrome"), program(tmp_path / "bin/chromium")
    assert (find_chromium(), find_chromium(named), find_chromium(tmp_path / "typo")) == (on_path, named, None)


def test_the_browser_has_none_of_our_environment_and_is_not_root(site, tmp_path, monkeypatch):
    monkeypatch.setenv("VERSUS_SECRET_KEY", "hush")
    monkeypatch.setattr(keep, "_keeper", keep.Keeper())
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    before, site.pages["/"] = psutil.Process().children(recursive=True), "<p>USD 36,50"
    with keep.keep_browser():
        load(site.url())
        started = [process for process in psutil.Process().children(recursive=True) if process not in before]
        main = next(
            process for process in started if "--remote-debugging-pipe" in " ".join(process.cmdline())
        )
        assert main.uids().effective != 0
        main.kill()
        wait_for(lambda: not keep._keeper._browsers["", False].is_connected())
        assert text_of(load(site.url())) == "USD 36,50"
    # Chromium writes its title over its environment, so a script in its place tells what it is given.
    with TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        Path(folder, "chromium").write_text('#!/bin/sh\necho "key:$VERSUS_SECRET_KEY:" >&2; exit 1')
        Path(folder, "chromium").chmod(0o755)
        with pytest.raises(FetchError, match="key::"):
            load(site.url(), FetchOptions(chromium=Path(folder, "chromium")))


def test_visits_share_a_browser_but_no_cookies_or_storage(site):
    script = "<p id=p></p><script>p.append(`${document.cookie}:${localStorage.n}:1`);"
    site.pages["/"] = script + "localStorage.n = 7; document.cookie = 'a=b'</script>"
    assert [text_of(load(site.url())) for _ in range(2)] == [":undefined:1"] * 2


FORMATTED = """<p>El banco publica los tipos de cambio para las monedas que se negocian con el público
    del país.</p><p id=p></p><script>const day = new Date("2026-10-07T02:00Z");
    p.append(12345.5.toLocaleString(), " el ", new Intl.DateTimeFormat(navigator.language).format(day))
    </script>"""


@pytest.mark.parametrize(
    ("lang", "options", "shown", "visits"),
    [
        ("en", FetchOptions(locale="es_VE", timezone="America/Caracas"), "12.345,5 el 6/10/2026", 1),
        ("es-ES", FetchOptions(), "12.345,5 el 7/10/2026", 1),
        ("en", FetchOptions(), "12.345,5 el 7/10/2026", 2),
    ],
)
def test_scripts_format_in_the_locale_that_the_page_is_read_in(site, lang, options, shown, visits):
    site.pages["/"] = f"<html lang={lang}>{FORMATTED}"
    assert (text_of(load(site.url(), options)).split("\n")[-1], site.visits()) == (shown, visits)


def test_a_picture_with_a_box_for_each_place(site, other_site):
    Image.new("RGB", (40, 40), "red").save(image := BytesIO(), "PNG")
    site.pages["/image"] = Reply(image.getvalue(), headers={"Content-Type": "image/png"})
    other_site.pages["/"] = "<p>Sell: <b style='background: lime; padding: 5px'>40.10</b>"
    site.pages["/"] = f"""<body style="margin: 0"><img src=/image><p style="margin-top: 2000px">
        Buy: <b style="background: blue; padding: 5px">36.50</b></p><p hidden>1.25</p>
        <iframe src="{other_site.url().replace("127.0.0.1", "localhost")}"></iframe>"""
    page = load(site.url(), FetchOptions(picture=True))
    picture, found = Image.open(BytesIO(page.picture)).convert("RGB"), boxes(parse_html(page.html))
    assert picture.getpixel((20, 20)) == (255, 0, 0)
    for value, colour in zip(Document(page).figures, [(0, 0, 255), (0, 255, 0)], strict=True):
        box = box_of(found, value.place)
        assert picture.getpixel((box.x + 1, box.y + 3)) == colour
        assert value.place.startswith(paths_at(found, box.x + 2, box.y + 3)[0] + "#")


def test_frames_that_show_nothing_do_not_use_up_the_time_for_a_picture(site, other_site):
    other_site.pages["/"] = "<p>counted</p>"
    other = other_site.url().replace("127.0.0.1", "localhost")
    unseen = ["width: 0; height: 0; border: 0", "visibility: hidden"] * 2
    site.pages["/"] = "<p>36.50</p>" + "".join(f'<iframe src="{other}" style="{s}"></iframe>' for s in unseen)
    assert load(site.url(), FetchOptions(picture=True, timeout=25)).picture.startswith(b"\x89PNG")
