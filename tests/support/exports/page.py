"""The HTML page in a real browser, driven as a user would: by what is shown, clicks and keys."""
import contextlib
from pathlib import Path
from typing import Any, Iterator

import pytest

from support import CACHE, require_module, require_tool
from support.exports.readers import chromium, export, wait_for
from support.process import Argument

WIDTH, HEIGHT = 1400, 800


@contextlib.contextmanager
def firefox() -> Iterator[Any]:
    webdriver = require_module("selenium.webdriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = require_tool("firefox-esr")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)  # Pages are files: it needs no host.
    options.set_preference("general.smoothScroll", False)
    service = require_module("selenium.webdriver.firefox.service").Service(
        require_tool(CACHE / "geckodriver/bin/geckodriver"), log_path="/dev/null")
    with webdriver.Firefox(service=service, options=options) as driver:
        yield driver


BROWSERS = {"chromium": chromium, "firefox": firefox}


class Page:
    def __init__(self, browser: Any) -> None:
        self.browser = browser
        self.file = Path()
        self.resize(WIDTH)

    def open(self, *arguments: Argument) -> None:
        self.load(export("html", *arguments))

    def load(self, file: Path, fragment: str = "") -> None:
        self.file = file
        self.browser.get("about:blank")
        self.browser.get(file.resolve().as_uri() + fragment)
        self.watch()

    def reload(self) -> None:
        self.check()
        self.browser.refresh()
        self.watch()

    def watch(self) -> None:
        assert self.run("return document.querySelector('#details').children.length")
        self.run("window.errors = []; addEventListener('error', e => errors.push(e.message))")

    def check(self) -> None:
        assert self.run("return window.errors ?? []") == []
        assert self.run("return performance.getEntriesByType('resource').length") == 0

    def run(self, script: str, *arguments: Any) -> Any:
        return self.browser.execute_script(script, *arguments)

    def resize(self, width: int) -> None:
        self.browser.set_window_size(width, HEIGHT)
        wait_for(self.browser, f"Math.abs(innerWidth - {width}) < 40")
        self.settle()

    def settle(self) -> None:
        self.browser.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def address(self) -> str:
        """Its fragment, once it has caught up with typing or dragging."""
        return str(self.browser.execute_async_script(  # Timers fire in order, whatever the load.
            "setTimeout(() => arguments[0](location.hash || '#'), 150)"))

    def back(self) -> None:
        before = self.address()
        self.run("history.back()")
        wait_for(self.browser, f"(location.hash || '#') !== {before!r}")
        self.settle()

    def find(self, selector: str) -> Any:
        return self.browser.find_element("css selector", selector)

    def text(self, selector: str) -> str:
        return str(self.run("return document.querySelector(arguments[0]).textContent", selector))

    def tabs(self) -> list[str]:
        return list(self.run("return [...document.querySelectorAll('nav button')]"
                             ".map(tab => tab.dataset.tab)"))

    def tab(self, name: str) -> None:
        self.find(f"[data-tab={name}]").click()

    def current_tab(self) -> str:
        return str(self.find("nav [aria-current=true]").get_attribute("data-tab"))

    def choose(self, control: str, text: str) -> None:
        self.browser.find_element("xpath", f"//*[@id='{control}']/option[.='{text}']").click()

    def chosen(self, control: str) -> str:
        return str(self.run(f"return document.querySelector('#{control}').selectedOptions[0].text"))

    def press_button(self, text: str) -> None:
        self.browser.find_element("xpath", f"//button[.='{text}']").click()

    def actions(self) -> Any:
        return require_module("selenium.webdriver").ActionChains(self.browser, duration=0)

    def keys(self, *keys: str) -> None:
        """Each is a text, a name such as DOWN, or SHIFT+NAME. They go wherever the focus is."""
        names = require_module("selenium.webdriver").Keys
        actions = self.actions()
        for key in keys:
            if key.startswith("SHIFT+"):
                actions.key_down(names.SHIFT).send_keys(getattr(names, key[6:])).key_up(names.SHIFT)
            else:
                actions.send_keys(getattr(names, key) if key.isupper() else key)
        actions.perform()

    def search(self, text: str) -> None:
        self.run("document.activeElement.blur()")
        self.keys("/", text or "BACKSPACE")

    def frame(self, name: str) -> Any:
        return self.find(f'.frame[aria-label="{name}"]')

    def frames(self) -> list[tuple[str, int]]:
        """Names, with widths in thousandths of the whole."""
        return sorted((name, width) for name, width in self.run("""
            const whole = document.querySelector('#graph').clientWidth;
            return [...document.querySelectorAll('.frame')].map(frame =>
                [frame.ariaLabel, Math.round(1000 * frame.getBoundingClientRect().width / whole)])
            """))

    def rows(self, selector: str = "#content") -> list[list[str]]:
        return list(self.run(
            "return [...document.querySelectorAll(arguments[0] + ' tbody tr')]"
            ".map(row => [...row.cells].map(cell => cell.textContent))", selector))

    def records(self, selector: str = "#content") -> list[dict[str, str]]:
        """The rows of the first table there, by their headings."""
        return [dict(pairs) for pairs in self.run("""
            const table = document.querySelector(arguments[0] + ' table');
            return [...table.tBodies[0].rows].map(row => [...row.cells].map((cell, i) =>
                [table.tHead.rows[0].cells[i].textContent, cell.textContent]))""", selector)]

    def row(self, text: str, selector: str = "#content") -> Any:
        """The name in the first row that holds the text."""
        found = self.run("""
            const row = [...document.querySelectorAll(arguments[0] + ' tbody tr')]
                .find(row => row.textContent.includes(arguments[1]));
            row?.scrollIntoView({block: 'center'});
            return row?.querySelector('td.name') ?? row?.cells[0]""", selector, text)
        assert found, f"no row has {text!r}: {self.rows(selector)}"
        return found

    def path(self) -> list[str]:
        """Of the selection, from the start down."""
        return [row[0] for row in reversed(self.rows("#path"))]


def page_fixture(*browsers: str) -> tuple[Any, Any]:
    """The fixtures `browser` and `page` of a file. A script's error or a request fails a test."""
    @pytest.fixture(scope="module", params=browsers, name="browser")
    def start(request: Any) -> Iterator[Any]:
        with BROWSERS[request.param]() as driver:
            yield driver

    @pytest.fixture(name="page")
    def drive(browser: Any) -> Iterator[Page]:
        page = Page(browser)
        yield page
        page.check()
        assert browser.name == "firefox" or browser.get_log("browser") == []

    return start, drive
