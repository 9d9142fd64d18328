"""The HTML page of profiles whose every figure is known, in Chromium."""
import random
import re
from pathlib import Path

import pytest

from support import treeprof
from support.exports import samples
from support.exports.page import page_fixture
from support.exports.samples import HOSTILE_NAMES
from support.synthetic import (CALLS_INEXACT, ESTIMATED, Event, Lock, Node, Process, Thread,
                               write, write_random)

pytestmark = pytest.mark.command
browser, page = page_fixture("chromium")

WHOLE = [("all", 1000), ("main", 800), ("parse", 100), ("parse", 150), ("parse", 300),
         ("query [users]", 400), ("worker", 200)]


def test_flame_graph_zooms_and_follows_metric_and_thread(page):
    page.open(samples.server())
    assert page.tabs() == ["summary", "graph", "inverted", "functions", "source", "locks", "files",
                           "modules", "annotations", "run"]
    page.tab("graph")
    assert page.frames() == WHOLE
    page.frame("worker").click()
    assert page.frames() == [("all", 1000), ("parse", 750), ("worker", 1000)]
    page.choose("metric", "wait")
    assert page.frames() == [("all", 1000), ("main", 1000), ("query [users]", 1000)]
    assert "has no wait here" in page.text("#status")
    page.choose("metric", "cpu")
    page.choose("thread", "pool (tid 8)")
    assert page.path() == ["worker"] and page.text("#status").startswith("Width is cpu: 200 ns (1")
    page.choose("thread", "All threads")
    page.choose("metric", "wall")
    page.find("#reset").click()
    assert page.frames() == WHOLE


def test_colour_shows_waiting_and_matches(page):
    def colour(name):
        return page.frame(name).value_of_css_property("background-color")

    page.open(samples.server())
    page.tab("graph")
    reds = {name: int(colour(name)[5:].split(",")[0]) for name in ("worker", "query [users]")}
    assert reds["worker"] > reds["query [users]"] + 50
    page.search("^par")
    assert page.text("#status") == "Matches: 450 ns (45.0%)"
    assert colour("parse") == "rgba(232, 121, 249, 1)" != colour("main")
    page.keys("(")
    assert page.text("#status") == "Matches: 0 ns (0.0%)"
    page.search("parse|query")
    assert page.text("#status") == "Matches: 850 ns (85.0%)"


def test_table_sorts_and_leads_to_callers_callees_and_paths(page):
    page.open(samples.server())
    page.tab("functions")
    assert page.records()[0] == {
        "Function": "parse", "Self wall": "450 ns", "Self %": "45.0%", "Total wall": "450 ns",
        "Total %": "45.0%", "Calls": "7", "Self cpu": "450 ns", "Self wait": "0 ns",
        "run queue": "11 ns", "other": "0 ns", "Location": "app.c:7"}
    page.press_button("Total wall")
    assert [row[0] for row in page.rows()] == ["main", "parse", "query", "worker"]
    page.row("parse").click()
    assert page.rows("#callers") == [["main", "4", "300 ns"], ["worker", "1", "150 ns"],
                                     ["parse", "2", "100 ns"]]
    assert page.rows("#paths") == [["main", "300 ns"], ["worker", "150 ns"],
                                   ["parse < main", "100 ns"]]
    page.row("main", "#callers").click()
    assert page.rows("#callees") == [["query", "3", "400 ns"], ["parse", "4", "300 ns"]]


@pytest.mark.parametrize("seed", range(2))
def test_inverted_graph_agrees_with_the_report(page, seed):
    chance = random.Random(seed)

    def grow(depth):
        names = chance.sample("abcd", chance.randint(1, 2) if depth < 6 else 0)
        return [Node(name, calls=chance.randint(1, 9), children=grow(depth + 1)) for name in names]

    path = write(Path("a.treeprof"), Node("main", children=grow(0)))
    text = treeprof("report", "--view", "inverted", "-m", "calls", "--hide-below", 0, "--limit", 0,
                    path).stdout
    expected = re.findall(r"^ *[\d.]+% +(\d+) .*? ([a-z]+) +app\.c:1$", text, re.M)
    page.open("-m", "calls", path)
    actual = page.run("""
        const tree = currentFrames(true);
        const below = frame => tree.childrenOf(frame).flatMap(child =>
            [[String(child.amount.value), frameName(child)], ...below(child)]);
        return below(tree.root)""")
    assert len(expected) > 20 and sorted(map(tuple, actual)) == sorted(expected)


def test_inverted_graph_leads_to_the_path(page):
    page.open(samples.server())
    page.tab("inverted")
    page.frame("parse").click()
    assert page.frames() == [("all", 1000), ("main", 222), ("main", 444), ("parse", 222),
                             ("parse", 1000), ("worker", 333)]
    page.frame("worker").click()
    assert ["wall", "150 ns"] in page.rows("#details")
    page.find(".actions button").click()
    assert page.current_tab() == "graph" and page.path() == ["worker", "parse"]


def test_marks_counts_and_digits_are_true(page):
    big = 2**53 + 1
    page.open(write(Path("a.treeprof"), Node("main", 10, counters={"n": big}, children=[
        Node("hot", 10, calls=1024, flags=CALLS_INEXACT, counters={"n": big}),
        Node("seen", 30, calls=0, kind="sampled", flags=ESTIMATED, samples=3),
        Node("seer", 50, counters={"n": 1})])))
    page.tab("functions")
    assert {row["Function"]: row["Calls"] for row in page.records()} == {
        "seer": "1", "seen": "", "main": "1", "hot": "≥ 1,024"}
    page.row("seen").click()
    assert "calls" not in [row[0] for row in page.rows("#details")]
    page.row("main").click()
    assert ["calls", "1", "≥ 1,026"] in page.rows("#details")
    assert ["n", f"{big:,}", f"{2 * big + 1:,}"] in page.rows("#details")
    page.tab("graph")
    for text, total in (("seen", "~30 ns (30.0%)"), ("see", "~80 ns (80.0%)"),
                        ("seer", "50 ns (50.0%)")):
        page.search(text)
        assert page.text("#status") == f"Matches: {total}"
    page.choose("metric", "n")
    page.search("hot|seer")
    assert page.text("#status").startswith(f"Matches: {big + 1:,} ")


def test_the_panel_agrees_with_the_heading_and_explains_the_tables_marks(page):
    elsewhere = 128  # Only the sum over its paths is exact.
    page.open(write(Path("a.treeprof"), Node("main", 10, children=[
        Node("hot", 90, calls=7, flags=ESTIMATED | elsewhere)])))
    assert "8 calls" in page.text("#content") and ["calls", "8"] in page.rows("#details")
    assert "~ marks an estimate" in page.text("#details")


def test_a_mark_that_reorders_text_is_spelt_out(page):
    text = "left\u202eright"
    page.open(write(Path("a.treeprof"), Node("main", 10, tag=text, counters={text: 36},
                                             records=[(text, text)])))
    for tab in page.tabs():
        page.tab(tab)
        assert "\u202e" not in page.run("return document.body.innerText")
    page.tab("annotations")
    assert "left\\u202eright = 36" in page.text("#content")


def test_overloads_are_told_apart(page):
    page.open(write(Path("a.treeprof"), Node("main", 1, children=[
        Node("put(int)", 3), Node("put(double)", 2)])))
    page.tab("functions")
    assert page.run("return [...document.querySelectorAll('#content span.name')].map(name =>"
                    "getComputedStyle(name, '::after').content)") == [
        '" (..int..)"', '" (..double..)"', "none"]


def test_tags_records_counters_and_metadata(page):
    page.open(samples.server())
    page.tab("annotations")
    assert [row[2:5] for row in page.rows()] == [
        ["users", "", "path = a.db, size = -3, ratio = 0.1, key = 0061"],
        ["", "rows = 3", ""], ["", "rows = 4", ""]]
    page.row("users").click()
    assert ["path", "a.db"] in page.rows("#details") and page.path() == ["main", "query [users]"]
    page.tab("run")
    assert ["metadata.build", "42"] in page.rows()


def test_light_and_dark(page):
    page.open(samples.server())
    before = page.find("body").value_of_css_property("background-color")
    page.find("#theme").click()
    page.reload()
    after = page.find("body").value_of_css_property("background-color")
    assert {before, after} == {"rgba(255, 255, 255, 1)", "rgba(20, 23, 28, 1)"}


def visit_everything(page):
    for tab in page.tabs():
        page.tab(tab)
        page.run("document.querySelector('#content :is(tr.leads, .frame + .frame)')?.click()")
        assert page.run("return document.querySelectorAll('img, body script').length") == 2


def test_hostile_text_stays_text(page):
    path = samples.hostile()
    page.open("--with-source", path)
    visit_everything(page)
    page.tab("graph")
    page.find("#reset").click()
    assert len(page.frames()) == 2 + 2 * len(HOSTILE_NAMES)
    page.tab("annotations")
    assert HOSTILE_NAMES[0] in [row[2] for row in page.rows()]
    page.search(HOSTILE_NAMES[0])
    page.address()
    page.reload()
    assert len(page.rows()) == 2 and page.browser.title != "run"
    treeprof("diff", "-o", "diff.html", samples.server(), path)
    page.load(Path("diff.html"))
    visit_everything(page)


def test_an_address_from_another_page_does_no_harm(page):
    page.open(samples.timeline())
    for tab in [*page.tabs(), "none"]:
        for value in ("99999.5", "p0.999", "f-1", "i0.0"):
            page.run("location.hash = new URLSearchParams([...STATE_KEYS.map(key =>"
                     "[key, key === 'tab' ? arguments[0] : arguments[1]])]); followAddress()",
                     tab, value)
    assert page.current_tab() == "summary"


def test_a_profile_of_nothing_opens(page):
    page.open(write(Path("a.treeprof"), Process([Thread([])])))
    visit_everything(page)
    page.tab("graph")
    assert page.text("#status").startswith("No ")


def test_timeline_has_events_gauges_records_and_the_chosen_thread(page):
    def walk():
        """What the arrow keys reach, going down."""
        page.run("change({pick: ''}); focusContent()")
        names = []
        for _ in range(7):
            page.keys("DOWN")
            names.append(page.text("#details h2"))
        return list(dict.fromkeys(names))

    page.open(samples.timeline())
    page.tab("chart")
    assert page.text("#status") == "Showing 1.10 us from 900 ns."
    assert walk() == ["queue", "miss", "main", "request [5]", "lex", "serve"]
    page.keys("UP", "UP")
    assert [["path", "a.db"], ["path", "b.db"]] == page.rows("#details")[5:7]
    page.keys("UP", "UP")
    assert ["tag", "3"] in page.rows("#details")
    page.keys("UP")
    assert ["value", "2.5 jobs"] in page.rows("#details")
    page.choose("thread", "fiber task")
    assert walk() == ["queue", "serve"]


def test_a_call_keeps_all_its_records(page):
    main = Node("main", 10)
    records = [Event(1, parent=0, kind="record", name=f"k{i}", value=i) for i in range(200)]
    page.open(write(Path("a.treeprof"), Thread([main], events=[Event(0, 9, 9, main), *records])))
    page.tab("chart")
    page.find("canvas").send_keys("")
    page.keys("DOWN")
    assert [[f"k{i}", str(i)] for i in range(200)] == page.rows("#details")[5:]


def test_nothing_is_left_out_while_there_is_room(page):
    page.open(write_random(Path("a.treeprof"), 61 * 200, threads=61))
    assert not page.find("#notes").is_displayed()
    assert page.run("return data.views.slice(1).map((_, i) => viewAt(i + 1).nodes.length)") == [
        200] * 61


def test_a_large_profile_fills_the_page_and_says_what_is_left_out(page):
    page.open(write_random(Path("large.treeprof"), 100_000))
    assert 8 * 10**6 < page.file.stat().st_size < 10**7
    assert "small or very deep paths" in page.text("#notes")
    page.tab("graph")
    assert len(page.frames()) > 50
    assert page.run("""
        const tree = currentFrames(false);
        const sum = frame => tree.childrenOf(frame).reduce((rest, child) => rest + sum(child),
            frame.costs ? sizeOf(frame.costs.self, 0) : frame.parent ? widthOf(frame) : 0);
        return sum(tree.root) === widthOf(tree.root)""")
    page.search("function_1")
    assert page.text("#status").startswith("Matches: ≥ ")


def test_any_texts_and_any_number_of_items_keep_to_the_size(page):
    leaves = [Node(f"{i}{'<' * 40_000}", i + 1, records=[("key", "&" * 9000)] * 9)
              for i in range(120)]
    main = Node("main", children=leaves)
    events = [Event(i, kind=kind, name="n", value=i) for i in range(30_000)
              for kind in ("gauge", "instant")]
    page.open(write(Path("a.treeprof"), Thread([main], events=[Event(0, 9, 9, main), *events])))
    assert page.file.stat().st_size < 10**7
    assert re.search("[0-9] events, .* gauge readings.* long text", page.text("#notes"))
    assert page.run("return chartRows(() => true)[0].title") == "n, up to 29999"


def test_the_whole_names_behind_a_report_keep_to_the_size(page):
    leaves = [Node(f"f{i}({'a<b>,' * 6000})", 10, locks=[Lock(f"lock{i}", i + 1)], file=f"/{i}.c")
              for i in range(120)]
    page.open(write(Path("a.treeprof"), Node("main", children=leaves)))
    assert page.file.stat().st_size < 10**7
    page.tab("graph")
    assert len(page.frames()) > 50


def test_a_very_deep_path_is_folded(page):
    page.open(samples.deep(20_000))
    assert "18,900 small or very deep paths" in page.text("#notes")
    visit_everything(page)
    page.tab("functions")
    page.row("down").click()
    page.keys("ENTER")
    page.run("for (let i = 0; i < 1100; i++) shown.pane.selected = shown.pane.tree.childrenOf("
             "shown.pane.selected)[0]; shown.pane.moveTo(shown.pane.selected.parent)")
    assert ("[left out]", 1000) in page.frames() and len(page.frames()) < 100


def test_an_interval_has_the_page_of_a_profile(page):
    early, late = (write(Path(f"{ns}.treeprof"), Process([Thread([Node("main", ns)])], pid=7,
                                                         duration=ns)) for ns in (100, 350))
    treeprof("diff", "--subtract", "-o", "interval.html", early, late)
    page.load(Path("interval.html"))
    page.tab("functions")
    assert page.records()[0]["Self wall"] == "250 ns"
