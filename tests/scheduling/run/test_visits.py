"""Jobs with many URLs."""

import pytest

from extraction.result import Status
from scheduling import operations
from scheduling.models import JobRun, Reading
from scheduling.run.subprocesses import Visit
from tests.scheduling.world import BLOCK, DOWN, Killed, entry, kill, lease_runs_out, showing


def shop(world, names="abc", **keys):
    urls = {name: f"http://127.0.0.1:9/{name}" for name in names}
    world.schedule(entry(url=None, urls=urls, **keys))
    world.pages = {name: showing(price=str(100 + n)) for n, name in enumerate(names)}


def visited(world):
    names = "".join(url[-1] for url in world.urls)
    world.urls.clear()
    return names


def test_one_failure_neither_blocks_nor_blanks_the_others(world, api):
    shop(world, retry={"attempts": 2})
    world.tick("09:00")
    assert world.file() == {"a": {"price": 100}, "b": {"price": 101}, "c": {"price": 102}}
    assert (visited(world), world.states(), len(world.known.siblings)) == ("abc", {"06 AM": "done"}, 2)
    world.pages |= {"a": DOWN, "b": showing(price="111")}
    world.tick("13:00")
    assert world.file() == {"a": {"price": 100}, "b": {"price": 111}, "c": {"price": 102}}
    assert [url["state"] for url in world.status()["urls"].values()] == ["failed", "ok", "ok"]
    world.tick("13:10", "14:00")
    assert (visited(world), world.states()["06 PM"], world.alerts()) == ("abca", "failed", ["failed"])

    client = api("ADMIN")
    assert client.get("/api/jobs/rates/latest").json()["data"] == world.file()
    assert client.get("/api/jobs/rates/latest?url=b").json()["data"] == {"price": 111}
    assert [
        client.get(f"/api/jobs/rates/on/2026-10-06{q}").json()["gap"] for q in ("", "?url=a", "?url=b")
    ] == [True, True, False]
    assert len(client.get("/api/jobs/rates/history?url=a").json()) == 1
    assert client.get("/api/jobs/rates/history.csv").text.splitlines()[1].endswith(",c,102")
    assert client.get("/api/jobs/rates/history?url=z").status_code == 404
    assert client.get("/api/admin/jobs/rates").json()["urls"][0]["reason"].endswith("did not answer.")


def test_each_url_has_its_own_baseline_and_holds(world):
    shop(world)
    world.tick("09:00")
    world.pages |= {"a": showing(price="1000"), "c": showing(price="105")}
    world.tick("13:00", "14:00")
    assert world.file() == {"a": {"price": 100}, "b": {"price": 101}, "c": {"price": 105}}
    assert (world.states()["06 PM"], world.alerts(), len(world.visits)) == ("held", ["held"], 6)


def test_a_kill_costs_only_the_url_that_was_being_visited(world):
    shop(world)
    good, world.pages["b"] = world.pages["b"], kill
    with pytest.raises(Killed):
        world.tick("09:00")
    lease_runs_out()
    world.pages["b"] = good
    world.tick("09:10")
    assert (visited(world), list(world.file()), world.states()) == (
        "abbc",
        ["a", "b", "c"],
        {"06 AM": "done"},
    )


def test_retry_after_stops_the_visits_to_that_site(world):
    shop(world)
    good, world.pages["b"] = world.pages["b"], Visit(problem="503", retry_after=3600)
    world.tick("09:00", "09:30")
    assert (visited(world), list(world.file())) == ("ab", ["a"])
    world.pages["b"] = good
    world.tick("10:01")
    assert (visited(world), world.states()) == ("bc", {"06 AM": "done"})


def test_one_block_page_is_about_its_url_and_three_are_about_us(world):
    shop(world, "abcde")
    world.pages["a"] = BLOCK
    world.tick("09:00", "11:00")
    assert (visited(world), len(world.file())) == ("abcde", 4)
    world.pages = dict.fromkeys("abcde", BLOCK)
    world.tick("17:30", "18:00")
    assert (visited(world), JobRun.objects.first().outcome, world.job().blocks) == ("bcd", "blocked", 1)


def test_an_edit_of_the_names_keeps_what_each_page_has(world):
    shop(world)
    world.pages["c"] = showing(Status.UNSURE, price="1")
    world.tick("09:00")
    world.schedule(entry(url=None, urls={"kettle": "http://127.0.0.1:9/b"}))
    world.tick("09:01")
    assert (world.file(), world.status()["state"], len(world.visits)) == ({"kettle": {"price": 101}}, "ok", 3)


def test_teaching_one_url_says_how_to_release_its_held_siblings(world, staff):
    shop(world, checks={"price": {"maximum": 100.5}})
    world.tick("09:00")
    assert "held (2)" in operations.siblings_waiting(Reading.objects.get(state="published"))
    for page in ("/admin/", "/admin/scheduling/job/"):
        assert "a.price" in staff("ADMIN").get(page).text
