"""Whole tasks on the pages of programs that really ran, in Chromium and in Firefox."""
import re
from pathlib import Path

import pytest

from support import Build, compile_program, compile_text, treeprof
from support.exports.page import page_fixture
from support.mpi import MPICH
from support.real import JSON

pytestmark = pytest.mark.slow
browser, page = page_fixture("chromium", "firefox")


def recorded(factory, *arguments):
    folder = factory.mktemp("run")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        treeprof("run", "-q", "-o", "a.treeprof", *arguments)
    return folder / "a.treeprof"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return recorded(tmp_path_factory, "--with", "locks,sched,io,heap", "--trace", "take_order",
                    "--slowest", 10, "--", compile_program("report/page/shop.c"))


@pytest.fixture(scope="module")
def json(tmp_path_factory):
    """nlohmann/json with every inlined call, for its long names."""
    return recorded(tmp_path_factory, "--", JSON.compile(Build("gcc", "-O0")), 1)


def test_summary_comes_first_and_leads_to_the_hot_spot(page, json):
    page.open(json)
    assert page.current_tab() == "summary"
    text = treeprof("report", "--view", "summary", "--width", 0, json).stdout
    assert all(line in page.text("#content") for line in text.splitlines()[:2])
    first = page.records()[0]
    assert re.search(rf"^ *{first['%']} +{re.escape(first['self'])} ", text, re.M)
    page.actions().double_click(page.row(first["%"])).perform()
    hottest = first["function < main callers"].split(" < ")[0]
    assert page.current_tab() == "graph" and page.text("#details h2") == hottest
    assert (hottest, 1000) in page.frames()


def test_find_who_held_the_lock(page, shop):
    page.open(shop)
    parts = [row[0] for row in page.rows("#details")]
    assert parts[parts.index("wait") + 1:parts.index("calls")] == [
        "run queue", "lock", "condition", "I/O", "polling", "sleep", "other"]
    page.tab("locks")
    assert [row["lock"] for row in page.records()] == [
        "stock_lock (mutex)", "waited in reserve < take_order < main", "held by count_stock"]
    assert "woken by" in page.text("#content")
    page.row("held by").click()
    assert page.path() == ["count_stock"]
    page.row("stock_lock").click()
    page.find(".actions button").click()
    assert page.path() == ["main", "take_order", "reserve"] and ("reserve", 1000) in page.frames()
    page.tab("functions")
    reserve = next(row for row in page.records() if row["Function"] == "reserve")
    assert re.fullmatch(r"[\d.]+ m?s", reserve["lock"]) and reserve["sleep"] == "0 ns"


def test_find_the_file_and_the_leak(page, shop):
    page.open(shop)
    page.tab("io")
    page.search("receipts")
    assert [(row["written"], row["file or socket"].split("/")[-1]) for row in page.records()
            if row["written"]] == [
        ("210 B", "receipts.txt"), ("210 B", "write < write_receipt < take_order < main")]
    page.search("")
    page.tab("heap")
    page.row("remember").click()
    page.keys("ENTER")
    assert page.chosen("metric") == "peak_bytes"
    assert page.path() == ["main", "take_order", "remember"]
    assert ["live_bytes", "2.86 MiB", "2.86 MiB"] in page.rows("#details")


def test_find_why_a_request_was_slow(page, shop):
    page.open(shop)
    page.tab("traces")
    traces = page.records(".upper")
    assert [row["trace"] for row in traces] == [str(rank) for rank in range(1, 11)]
    assert "order=21" in traces[0]["name"]
    waited = next(row for row in traces if row["name"].endswith("order=7"))
    page.row(waited["name"], ".upper").click()
    assert ["order", "7"] in page.rows("#details")
    assert "stock_lock" in page.text(".lower") and "count_stock" in page.text(".lower")
    assert page.text("#status").startswith(f"Showing {waited['wall']}")
    page.reload()
    assert f"Trace {waited['trace']} of 10" in page.text(".lower")
    page.row("reserve", ".lower").click()
    assert page.path() == ["main", "take_order", "reserve"]


def test_the_wheel_scrolls_and_zooms_only_with_ctrl(page, shop):
    def turn(**how):
        """Whether the page took the event from the browser."""
        return page.run("return !document.querySelector('canvas').dispatchEvent(new WheelEvent("
                        "'wheel', {cancelable: true, clientX: 500, ...arguments[0]}))", how)

    page.open(shop)
    page.tab("chart")
    whole = page.text("#status")
    assert not turn(deltaY=-400) and page.text("#status") == whole
    assert turn(deltaY=-400, ctrlKey=True)
    zoomed = page.text("#status")
    assert zoomed != whole
    page.actions().drag_and_drop_by_offset(page.find("canvas"), -200, 0).perform()
    assert page.text("#status").split(" from ")[0] == zoomed.split(" from ")[0]
    assert page.text("#status") != zoomed
    page.back()
    assert page.text("#status") == zoomed


def seen(page):
    return (page.current_tab(), page.chosen("metric"), page.find("#search").get_property("value"),
            page.text("#status"), page.text("#details"), page.frames())


def test_the_address_holds_the_view_and_back_undoes_each_step(page, json):
    page.open(json)
    page.tab("graph")
    steps = [seen(page)]
    for step in (lambda: page.choose("metric", "calls"),
                 lambda: page.frame("make_document").click(), lambda: page.search("vector")):
        step()
        steps.append(seen(page))
    address = page.address()
    page.reload()
    assert seen(page) == steps[-1]
    for earlier in reversed(steps[:-1]):
        page.back()
        assert seen(page) == earlier
    page.load(page.file, address)
    assert seen(page) == steps[-1]


def test_zoom_and_sort_outlast_tabs_metrics_and_resizing(page, json):
    page.open(json)
    page.tab("functions")
    page.press_button("Function")
    order = [row[0] for row in page.rows()]
    page.tab("graph")
    page.frame("make_document").click()
    page.choose("metric", "calls")
    page.tab("functions")
    page.resize(960)
    assert [row[0] for row in page.rows()] == order
    page.tab("graph")
    page.resize(1200)
    assert ("make_document", 1000) in page.frames()


def test_search_finds_names_as_they_are_shown(page, json):
    page.open(json)
    page.tab("functions")
    for text in ("vector", "operator[]", "r()"):
        page.search(text)
        names = [row[0] for row in page.rows()]
        assert names and all(text in name.lower() for name in names)
    page.search("<char>")
    assert page.rows() == []
    page.find("#names").click()
    assert max(len(row[0]) for row in page.rows()) > 1000 and "…" not in page.text("#content")


def test_names_and_figures_can_be_read_in_a_narrow_window(page, json):
    page.resize(960)
    page.open(json)
    page.tab("functions")
    page.search("nlohmann")
    ends = page.run("""
        return [...document.querySelectorAll('#content td.name')].slice(0, 50).map(cell => {
            const own = cell.querySelector('.own');
            return [own.textContent, own.scrollWidth <= own.clientWidth &&
                    own.getBoundingClientRect().right <= cell.getBoundingClientRect().right];
        })""")
    assert all(is_whole for end, is_whole in ends if len(end) < 24)
    assert len({end for end, _ in ends}) > 25
    page.run("document.querySelector('#content').scrollLeft = 9999")
    assert page.run("""
        const box = selector => document.querySelector(selector).getBoundingClientRect();
        return [box('#content td:last-child').right <= box('#content').right,
                box('#content td').left >= box('#content').left - 1,
                document.body.scrollWidth <= innerWidth,
                [...document.querySelectorAll('td.figure')]
                    .every(cell => cell.scrollWidth <= cell.clientWidth)]""") == [True] * 4
    page.row("::scan").click()
    page.find("#details summary").click()
    panel = page.find("#details")
    assert panel.get_property("scrollWidth") <= panel.get_property("clientWidth")
    assert "nlohmann::" in page.find("#details details").text
    assert "basic_json<std::map" in page.find("#details details").text


def test_the_keyboard_alone(page, shop):
    def tab_to(selector, key="TAB"):
        for _ in range(40):
            if page.run("return document.activeElement.matches(arguments[0])", selector):
                return
            page.keys(key)
        raise AssertionError(f"Tab never reaches {selector}")

    page.open(shop)
    tab_to("[data-tab=graph]")
    page.keys("ENTER")
    tab_to("#graph")
    page.keys("DOWN", "DOWN", "ENTER")
    assert page.path() == ["main", "take_order"] and ("take_order", 1000) in page.frames()
    page.keys("UP", "RIGHT")
    assert page.path() == ["count_stock"] and ("count_stock", 1000) in page.frames()
    page.keys("ESCAPE", "/", "receipt", "ENTER")
    assert page.path()[-1] == "write_receipt" and "write_receipt" in dict(page.frames())
    page.keys("/", *["BACKSPACE"] * 7)
    tab_to("[data-tab=functions]")
    page.keys("ENTER")
    tab_to("#content tbody tr")
    page.keys("DOWN", "DOWN", "UP")
    second = page.rows()[1][0]
    assert page.text("#details h2") == second
    page.keys("ENTER")
    assert (second, 1000) in page.frames()
    tab_to("[data-tab=chart]", "SHIFT+TAB")
    page.keys("ENTER")
    tab_to("canvas")
    statuses = [page.text("#status")]
    for key in ("+", "SHIFT+RIGHT", "ESCAPE"):
        page.keys(key)
        statuses.append(page.text("#status"))
    assert len(set(statuses)) == 3 and statuses[0] == statuses[-1]


SPINS = """#include "testing.h"
static volatile long sum;
int main(void)
{
    while (read_ns(CLOCK_THREAD_CPUTIME_ID) < 200000000) {
        for (long i = 0; i < 1000000; i++) sum += i; /* <b>hot</b> */
    }
}
"""


def test_find_the_hot_line(page):
    Path("spins.c").write_text(SPINS)
    program = compile_program(Path("spins.c").resolve(), instrument=False)
    treeprof("run", "-q", "--sample", "cpu", "-o", "a.treeprof", "--", program)
    page.open("--with-source", "a.treeprof")
    page.tab("functions")
    assert "Calls" not in page.records()[0]
    page.row("main").click()
    page.find(".actions button:last-child").click()
    assert page.records(".upper")[0]["Line"] == "spins.c:6"
    hot = page.rows(".listing")[5]
    assert hot[1].startswith("~") and hot[-2:] == ["6", SPINS.splitlines()[5]]
    page.open("a.treeprof")
    page.tab("source")
    assert "--with-source" in page.text("#status") and ["6", ""] in [
        row[-2:] for row in page.rows(".listing")]


def test_find_where_threads_wait_at_barriers(page):
    program = compile_program("shim/openmp/imbalance.c", flags=["-fopenmp"])
    treeprof("run", "-q", "--with", "openmp", "-o", "a.treeprof", "--", program,
             env={"OMP_WAIT_POLICY": "passive"})
    page.open("a.treeprof")
    page.tab("barriers")
    rows = page.records()
    assert all(row["wait < callers"].startswith("omp barrier") for row in rows)
    assert sum(float(row["%"][:-1]) for row in rows) == pytest.approx(100, abs=0.5)
    assert rows[0]["max on"].startswith("tid ")
    page.row("omp barrier < uneven").click()
    assert page.path()[:2] == ["main", "uneven"] and "across threads" in page.text("#details")


def test_find_where_ranks_wait(page):
    page.open(MPICH.record(3, MPICH.compile("shim/mpi/late.c")).folder)
    page.tab("mpi")
    assert len(page.records()) == 3
    page.row("MPI_Barrier").click()
    assert page.path()[:2] == ["main", "meet"] and "across ranks" in page.text("#details")
    page.tab("ranks")
    page.row("rank 2").click()
    assert page.path()[0] == "main"


STEPS = """#include "testing.h"
LEAF(step) LEAF(steady) LEAF(old_way) LEAF(new_way)
int main(int count, char **words)
{
    for (long i = number(words[1]); i > 0; i--) step();
    for (int i = 0; i < 100; i++) steady(), count > 2 ? new_way() : old_way();
}
"""


def test_find_what_got_worse(page):
    program = compile_text(STEPS)
    for test, before, after in (("a", [100], [100]), ("b", [100], [700, "new"])):
        for side, words in (("before", before), ("after", after)):
            treeprof("run", "-q", "--meta", f"test={test}", "-o", f"{side}/{test}.treeprof", "--",
                     program, *words)
    gate = ["diff", "-m", "calls", "--fail-above", 10, "-o", "diff.html"]
    treeprof(*gate, "before/b.treeprof", "after/b.treeprof", status=1)
    page.load(Path("diff.html"))
    assert page.text(".verdict").startswith("FAIL: regression in step")
    assert list(page.records()[0].values())[:4] == ["100", "700", "+600", "+600.0%"]
    page.row("main > old_way").click()
    page.keys("ENTER")
    assert page.chosen("metric") == "before" and ("old_way", 1000) in page.frames()
    page.find("#reset").click()
    colours = {name: page.frame(name).value_of_css_property("background-color")
               for name in ("step", "steady", "old_way")}
    step, steady, old_way = ([*map(int, re.findall(r"\d+", colour))] for colour in colours.values())
    assert step[0] - step[2] > 100 > steady[0] - steady[2] > 0 > old_way[0] - old_way[2]
    page.tab("functions")
    assert [row["self change"] for row in page.records()] == ["+600", "+100", "0", "0", "-100"]

    treeprof(*gate, "--by", "meta:test", "before", "after", status=1)
    page.load(Path("diff.html"))
    page.row("b > step").click()
    page.keys("ENTER")
    assert page.chosen("thread").endswith("b") and ("step", 1000) in page.frames()
