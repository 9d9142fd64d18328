"""The HTML page, the SVG's script and speedscope's import, in Chromium."""
from pathlib import Path

import pytest

from support.exports import readers, samples
from support.exports.readers import export, wait_for
from support.exports.samples import HOSTILE_NAMES
from support import require_module
from support.synthetic import CALLS_INEXACT, Node, write, write_random

pytestmark = pytest.mark.command


@pytest.fixture(scope="module")
def browser():
    with readers.chromium() as driver:
        yield driver


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, profile):
        self.file = export("html", profile)
        self.browser.get(self.file.as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def tab(self, name):
        self.find(f"[data-tab={name}]").click()

    def choose(self, control, text):
        self.browser.find_element("xpath", f"//*[@id='{control}']/option[.='{text}']").click()

    def click_frame(self, name):
        selector = f'g[name="{name}"] rect[width]'
        wait_for(self.browser, f"document.querySelector('{selector}')").click()

    def frames(self):
        """Names, with widths in thousandths of the whole."""
        return sorted(map(tuple, self.browser.execute_script("""
            const frames = [...document.querySelectorAll('g.frame')];
            const width = frame => Number(frame.getAttribute('width'));
            return frames.map(frame => [frame.getAttribute('name'),
                                        Math.round(1000 * width(frame) / width(frames[0]))])""")))

    def rows(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0] + ' tbody tr')]"
            ".map(row => [...row.cells].map(cell => cell.textContent))", selector)


@pytest.fixture
def page(browser):
    browser.get_log("browser")
    yield Page(browser)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_flame_graph_zooms_and_follows_metric_and_thread(page):
    page.open(samples.server())
    whole = [("all", 1000), ("main", 800), ("parse", 100), ("parse", 150), ("parse", 300),
             ("query [users]", 400), ("worker", 200)]
    assert page.frames() == whole
    assert not page.find("[data-tab=chart]").is_displayed()
    page.click_frame("worker")
    assert page.frames() == [("all", 1000), ("parse", 750), ("worker", 1000)]
    page.find("#reset").click()
    assert page.frames() == whole
    page.choose("metric", "wait")
    assert page.frames() == [("all", 1000), ("main", 1000), ("query [users]", 1000)]
    page.choose("metric", "cpu")
    page.choose("thread", "pool (tid 8)")
    assert page.frames() == [("all", 1000), ("parse", 750), ("worker", 1000)]


def test_colour_shows_waiting_and_matches(page):
    def colour(name):
        return page.find(f'g[name="{name}"] rect').get_attribute("fill")

    page.open(samples.server())
    reds = {name: int(colour(name)[4:].split(",")[0]) for name in ("worker", "query [users]")}
    assert reds["worker"] > reds["query [users]"] + 50
    page.find("#search").send_keys("^par")
    assert page.find("#status").text == "Matches: 450 ns (45.0%)"
    assert colour("parse") == "#e879f9" != colour("main")
    page.find("#search").send_keys("(")
    assert page.find("#status").text == "Matches: 0 ns (0.0%)"


def test_table_sorts_and_leads_to_callers_and_callees(page):
    page.open(samples.server())
    page.tab("functions")
    assert page.rows("#content")[0] == [
        "parse", "450 ns", "45.0%", "450 ns", "45.0%", "450 ns", "0 ns", "7", "app.c:7"]
    page.find("#content th:nth-child(4) button").click()
    assert [row[0] for row in page.rows("#content")] == ["main", "parse", "query", "worker"]
    page.find("#content tbody tr:nth-child(2)").click()
    assert page.rows("#callers") == [["main", "4", "300 ns"], ["worker", "1", "150 ns"],
                                     ["parse", "2", "100 ns"]]
    page.find("#callers tbody tr").click()
    assert page.rows("#callees") == [["query", "3", "400 ns"], ["parse", "4", "300 ns"]]


def test_totals_of_calls_are_lower_bounds_above_a_retired_function(page):
    page.open(write(Path("p.treeprof"), Node("main", 10, children=[
        Node("hot", 10, calls=1024, flags=CALLS_INEXACT)])))
    page.click_frame("main")
    assert ["calls", "1", "≥ 1,025"] in page.rows("#details")


def test_tags_records_counters_and_metadata(page):
    page.open(samples.server())
    page.click_frame("query [users]")
    assert ["path", "a.db"] in page.rows("#details")
    page.click_frame("main")
    assert ["rows", "0", "7"] in page.rows("#details")
    page.tab("annotations")
    assert [row[2:5] for row in page.rows("#content")] == [
        ["users", "", "path = a.db, size = -3, ratio = 0.1, key = 0061"],
        ["", "rows = 3", ""], ["", "rows = 4", ""]]
    page.tab("run")
    assert ["metadata.build", "42"] in page.rows("#content")


def test_light_and_dark(page):
    page.open(samples.server())
    before = page.find("body").value_of_css_property("background-color")
    page.find("#theme").click()
    after = page.find("body").value_of_css_property("background-color")
    assert {before, after} == {"rgba(255, 255, 255, 1)", "rgba(20, 23, 28, 1)"}


def test_hostile_text_stays_text(page):
    page.open(samples.hostile())
    assert len(page.frames()) == 2 + 2 * len(HOSTILE_NAMES)
    for tab in ("chart", "run", "functions", "annotations"):
        page.tab(tab)
        assert page.browser.execute_script("return document.images.length") == 0
    page.find("#content tbody tr").click()
    assert HOSTILE_NAMES[0] in [row[2] for row in page.rows("#content")]
    assert page.browser.title != "run"


def test_flame_chart_zooms(page):
    page.open(samples.timeline())
    page.tab("chart")
    assert page.find("#status").text.startswith("Showing 1.10 µs")
    canvas = page.find("canvas")
    actions = require_module("selenium.webdriver").ActionChains
    below_main = 70 - canvas.size["height"] // 2  # After the axis, the track's name and main.
    actions(page.browser).move_to_element_with_offset(canvas, 0, below_main).click().perform()
    assert page.find("#details h2").text == "request [5]"
    assert ["path#2", "b.db"] in page.rows("#details")
    assert page.find("#status").text.startswith("Showing 500 ns")
    page.browser.execute_script(
        "arguments[0].dispatchEvent(new WheelEvent('wheel', {deltaY: -500, view: window}))", canvas)
    assert page.find("#status").text.startswith("Showing 250 ns")


def test_a_large_profile_is_folded_and_says_so(page):
    page.open(write_random(Path("large.treeprof"), 60_000))
    assert "40,000 small or very deep paths are folded" in page.find("#notes").text
    assert len(page.frames()) > 100
    assert page.browser.execute_script("""
        const sum = frame => (frame.node?.self[0] ?? (frame.name === 'all' ? 0 : frame.value))
            + frame.children.reduce((rest, child) => rest + sum(child), 0);
        return sum(buildFrames()) === data.views[0].total[0]""")


def test_long_names_and_records_keep_to_the_size(page):
    leaves = [Node(f"{i}{'x' * 3000}", i + 1, records=[("key", "y" * 900)] * 4)
              for i in range(4000)]
    page.open(write(Path("a.treeprof"), Node("main", children=leaves)))
    assert page.file.stat().st_size < 10**7
    assert "folded" in page.find("#notes").text


def test_a_very_deep_path_is_folded(page):
    page.open(samples.deep(20_000))
    assert ("[18,900 folded paths]", 1000) in page.frames()
    page.click_frame("down")
    page.tab("chart")


def test_svg_zooms_and_searches(page):
    page.browser.get(export("svg", samples.server()).as_uri())
    page.find('[data-name="worker"] rect').click()
    widths = [float(page.find(f'[data-name="{name}"] rect').get_attribute("width"))
              for name in ("all", "worker", "main")]
    assert widths == pytest.approx([1180, 1180, 0], abs=0.1)
    page.find("#search").click()
    page.browser.switch_to.alert.send_keys("pars")
    page.browser.switch_to.alert.accept()
    assert page.find("#search").text == "Search (3 found)"


def test_speedscope_imports_the_tree(browser):
    path = export("speedscope", samples.server(), to="a.speedscope.json")
    assert readers.speedscope(browser, path) == {
        "main": ["800.00ns", "100.00ns"], "parse": ["300.00ns", "300.00ns"],
        "query [users]": ["400.00ns", "400.00ns"]}


def test_speedscope_imports_the_timeline(browser):
    path = export("speedscope", "--time-order", samples.timeline(), to="a.speedscope.json")
    assert readers.speedscope(browser, path)["request [5]"] == ["700.00ns", "400.00ns"]
    path = export("flamechart", samples.timeline(), to="chart.txt")
    assert readers.speedscope(browser, path)["request [5]"] == ["700", "400"]
    path = export("speedscope", "--time-order", samples.hostile(), to="b.speedscope.json")
    assert readers.speedscope(browser, path)["main"][1] == "100.00ns"
