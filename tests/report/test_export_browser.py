"""The SVG's script and speedscope's import, in Chromium."""
import pytest

from support.exports import readers, samples
from support.exports.readers import export

pytestmark = pytest.mark.command


@pytest.fixture(scope="module")
def browser():
    with readers.chromium() as driver:
        yield driver


def test_svg_zooms_and_searches(browser):
    def find(selector):
        return browser.find_element("css selector", selector)

    browser.get_log("browser")
    browser.get(export("svg", samples.server()).as_uri())
    find('[data-name="worker"] rect').click()
    widths = [float(find(f'[data-name="{name}"] rect').get_attribute("width"))
              for name in ("all", "worker", "main")]
    assert widths == pytest.approx([1180, 1180, 0], abs=0.1)
    find("#search").click()
    browser.switch_to.alert.send_keys("pars")
    browser.switch_to.alert.accept()
    assert find("#search").text == "Search (3 found)"
    assert browser.get_log("browser") == []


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
