"""What the page's file holds, and --open. No browser is needed."""
import os
from pathlib import Path

import pytest

from support import treeprof
from support.exports import samples
from support.synthetic import Node, write

pytestmark = pytest.mark.command


def fake_browser(name, status=0):
    Path("bin").mkdir(exist_ok=True)
    script = Path("bin", name).resolve()
    script.write_text(f'#!/bin/sh\nfor last; do :; done\necho "$@" >asked\ncp "$last" shown\n'
                      f"exit {status}\n")
    script.chmod(0o755)
    return {"PATH": f"{script.parent}:{os.environ['PATH']}", "BROWSER": ""}


@pytest.mark.parametrize("command", ["export", "export -f html", "diff server.treeprof"])
def test_open_shows_a_private_file(command):
    treeprof(*command.split(), samples.server(), "--open", env=fake_browser("xdg-open"))
    file = Path(Path("asked").read_text().strip())
    mode = file.stat().st_mode & 0o777
    file.unlink()
    assert (file.suffix, mode) == (".html", 0o600)
    assert Path("shown").read_text().endswith("</html>\n")


@pytest.mark.parametrize("value, first", [("own", ""), ("own --new-tab %s", "--new-tab "),
                                          ("own:other", "")])
def test_open_follows_the_variable(value, first):
    name = "-a $(b) 'c'.html"
    treeprof("export", "--open", f"--output={name}", samples.server(),
             env={**fake_browser("own"), "BROWSER": value})
    assert Path("asked").read_text() == f"{first}{Path(name).resolve()}\n"


def test_the_page_stays_if_no_browser_shows_it():
    result = treeprof("export", "--open", "-o", "a.html", samples.server(), status=2,
                      env=fake_browser("xdg-open", 3))
    assert "a.html is written" in result.stderr and Path("a.html").exists()


def test_a_regression_is_shown_and_still_fails():
    before, after = (write(Path(f"{ms}.treeprof"), Node("main", ms * 10**6)) for ms in (10, 20))
    treeprof("diff", "--open", "-o", "a.html", "--fail-above", 5, before, after, status=1,
             env=fake_browser("xdg-open"))
    assert "FAIL: regression in main" in Path("shown").read_text()


@pytest.mark.parametrize("command, cause", [
    ("export -f json --open", "--open goes only with --format html"),
    ("export -f svg --with-source", "--with-source goes only with --format html"),
    ("export --open -o -", "--open needs a file"),
    ("diff -f svg --open server.treeprof", "--open goes only with --format html")])
def test_options_that_do_not_fit(command, cause):
    assert cause in treeprof(*command.split(), samples.server(), status=2).stderr


def test_source_is_embedded_only_on_request():
    source = Path("app.c").resolve()
    source.write_text("".join(f"secret_{line};\n" for line in range(1, 400)))
    path = write(Path("a.treeprof"), Node("main", 9, file=str(source), line=100,
                                          lines=[(str(source), 300, 1, 9)]))
    plain = treeprof("export", "-f", "html", path).stdout
    assert "secret_" not in plain
    full = treeprof("export", "-f", "html", "--with-source", path).stdout
    assert [line for line in range(400) if f"secret_{line};" in full] == [
        *range(92, 141), *range(292, 341)]
