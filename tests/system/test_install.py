"""From a fresh copy of the sources to a profile, by meson install and by scripts/quickstart."""
import os
from pathlib import Path

import pytest

from support import TESTS, execute, expect_tree, load
from support.shim import BASIC_TREE
from support.sources import fresh_copy

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """A fresh copy, built by scripts/quickstart, and what that printed."""
    clone = tmp_path_factory.mktemp("first-run") / "a clone"
    fresh_copy(clone)
    return clone, execute(clone / "scripts/quickstart", timeout=1800, cwd=clone.parent).stdout


@pytest.fixture
def installed(first_run, tmp_path):
    """Into first/. The sources and the build are out of reach during the test."""
    clone, _ = first_run
    execute("meson", "configure", "--prefix", tmp_path / "first", clone / "build")
    execute("meson", "install", "-C", clone / "build", timeout=1800)
    hidden = clone.rename(clone.with_name("hidden"))
    yield
    hidden.rename(clone)


def test_installed_under_another_prefix_and_then_moved(installed, tmp_path):
    search = {"PKG_CONFIG_PATH": next(tmp_path.glob("first/**/treeprof.pc")).parent}
    include = execute("pkg-config", "--cflags", "treeprof", env=search).stdout.split()
    shim = execute("pkg-config", "--variable=shim", "treeprof", env=search).stdout.strip()
    execute("gcc", "-g", "-finstrument-functions", *include, "-include", "treeprof.h",
            TESTS / "shim/cases/basic.c", "-o", "app")
    assert list(Path("first").rglob("treeprof.1"))
    assert list(Path("first").glob("share/bash-completion/completions/treeprof*"))
    assert Path("first/share/zsh/site-functions/_treeprof").exists()

    prefix = Path("first").rename(tmp_path / "moved")
    command = prefix / "bin/treeprof"
    execute("./app", env={"LD_PRELOAD": prefix / Path(shim).relative_to(tmp_path / "first"),
                          "TREEPROF_OUTPUT": "preloaded.treeprof"})
    execute(command, "run", "-o", "run.treeprof", "--", "./app")
    os.remove("app")  # Only a sealed profile still has its names now.
    for name in ("preloaded.treeprof", "run.treeprof"):
        assert "branch" in execute(command, "report", "--hide-below", "0", name).stdout
        expect_tree(load(name), BASIC_TREE)
    assert "branch" in execute(command, "export", "--format", "html", "run.treeprof").stdout

    lean = execute(command, "flags", "--lean", "gcc", env={"XDG_CACHE_HOME": tmp_path}).stdout
    execute("gcc", *lean.split(), TESTS / "shim/cases/basic.c", "-o", "app")
    execute(command, "run", "-o", "lean.treeprof", "--", "./app")
    assert "-fplugin" in lean
    expect_tree(load("lean.treeprof"), BASIC_TREE)


def test_quickstart(first_run):
    clone, report = first_run
    script = clone / "scripts/quickstart"
    assert "wait_for_server" in report and "count_primes" in report
    assert "Where the CPU time went" in report

    Path("part.c").write_text("#include <unistd.h>\nvoid in_c(void) { usleep(PAUSE); }\n")
    Path("my app.cpp").write_text("""
        #include <iostream>
        extern "C" void in_c();
        int main(int, char **argv) { in_c(); std::cout << argv[1] << std::endl; }
    """)
    report = execute(script, "my app.cpp", "part.c", "-DPAUSE=50000", "--", "two words").stdout
    assert report.startswith("two words\n") and "in_c" in report
    assert "wait_for_server" not in report

    assert "absent.c" in execute(script, "absent.c", status=2).stderr
