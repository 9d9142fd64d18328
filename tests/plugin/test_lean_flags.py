"""`flags --lean`: building the gcc plugin on first use, and keeping it."""
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import TESTS, TREEPROF, execute, expect_tree, record, require_tool, treeprof
from support.compiler import lean_flags, without_plugin_headers

pytestmark = pytest.mark.command
SOURCE = TESTS / "plugin/parallel.c"
TREE = "main\n  item x10"


def script(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(f"#!/bin/sh\n{text}\n")
    Path(path).chmod(0o755)
    return Path(path).resolve()


def gcc_that_answers(option, answer):
    return script("cc", f'[ "$1" = {option} ] && exec echo {answer}\nexec gcc "$@"')


def plugin_of(flags):
    [path] = [word[len("-fplugin="):] for word in flags if word.startswith("-fplugin=")]
    return Path(path)


def build(*command, **options):
    execute(*command, "-O2", f"-I{TESTS}/support", "-c", SOURCE, "-o", "app.o", **options)
    execute("gcc", "app.o", "-o", "app")
    return Path("app").resolve()


@pytest.fixture
def counting_host(tmp_path):
    """An empty cache, and a g++ that logs each call and copies a plugin that exists."""
    script("bin/g++", f'echo >> {tmp_path}/builds; for last; do :; done; sleep 0.2\n'
                      f'cp {plugin_of(lean_flags("gcc"))} "$last"')
    return {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "XDG_CACHE_HOME": tmp_path / "cache"}


def builds():
    return len(Path("builds").read_text())


def test_parallel_first_uses_build_once(counting_host):
    def ask(_):
        return treeprof("flags", "--lean", "gcc", env=counting_host)

    with ThreadPoolExecutor(6) as pool:
        [(flags, notes)] = {(result.stdout, result.stderr) for result in pool.map(ask, range(6))}
    assert (builds(), notes) == (1, "")
    assert plugin_of(flags.split()).is_relative_to(counting_host["XDG_CACHE_HOME"])
    expect_tree(record(build("gcc", *flags.split())).profile, TREE)


def test_an_upgrade_gets_a_new_plugin(counting_host):
    cc1 = Path("cc1").resolve()
    compiler = gcc_that_answers("-print-prog-name=cc1", cc1)
    plugins = []
    for content in ("old", None, "newer"):
        if content:
            cc1.write_text(content)
        flags = treeprof("flags", "--lean", compiler, env=counting_host).stdout
        plugins.append(plugin_of(flags.split()))
    assert plugins[0] == plugins[1] != plugins[2] and builds() == 2


@pytest.mark.parametrize("other", ["gcc-11", "aarch64-linux-gnu-gcc"])
def test_flags_of_another_gcc_stop_the_build(other):
    result = execute(require_tool(other), *lean_flags("gcc"), "-c", SOURCE, status=1)
    assert "treeprof_lean.so" in result.stderr and not Path("parallel.o").exists()


def test_the_drivers_of_one_gcc_share_a_plugin():
    assert lean_flags("gcc") == lean_flags("g++") == lean_flags("gfortran") != lean_flags("gcc-11")


@pytest.mark.parametrize("real, package", [
    ("gcc", "gcc-12-plugin-dev "), ("gcc-11", "gcc-11-plugin-dev "),
    ("aarch64-linux-gnu-gcc", "gcc-12-plugin-dev-aarch64-linux-gnu ")])
def test_missing_headers_give_the_plain_flags(real, package):
    result = treeprof("flags", "--lean", without_plugin_headers(real))
    assert result.stdout == treeprof("flags", real).stdout
    assert f"install {package}" in result.stderr and result.stderr.count("\n") == 1


def test_a_failed_build_gives_the_plain_flags_and_its_cause(tmp_path):
    Path("include").mkdir()
    Path("include/gcc-plugin.h").write_text("#include <absent.h>\n")
    compiler = gcc_that_answers("-print-file-name=plugin", tmp_path)
    result = treeprof("flags", "--lean", compiler, env={"XDG_CACHE_HOME": tmp_path / "cache"})
    assert result.stdout == treeprof("flags", "gcc").stdout
    assert "absent.h: No such file" in result.stderr
    assert not list(tmp_path.glob("cache/**/*.so"))


def test_a_cache_that_would_need_quotes_is_passed_over(counting_host, tmp_path):
    Path("my cache").mkdir()
    variables = {**counting_host, "XDG_CACHE_HOME": tmp_path / "my cache", "HOME": tmp_path}
    flags = treeprof("flags", "--lean", "gcc", env=variables).stdout.split()
    assert plugin_of(flags).is_relative_to(tmp_path / ".cache/treeprof")


def test_missing_sources_are_named(tmp_path):
    result = execute(shutil.copy(TREEPROF, tmp_path), "flags", "--lean", "gcc")
    assert "plugin/all.cc is in neither" in result.stderr and "-fplugin" not in result.stdout


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_ccache(compiler, tmp_path):
    ccache = require_tool("ccache")
    flags = treeprof("flags", "--lean", f"ccache {compiler}").stdout.split()
    variables = {"CCACHE_DIR": tmp_path / "objects", "CCACHE_DISABLE": None}
    for _ in range(2):
        expect_tree(record(build(ccache, compiler, *flags, env=variables)).profile, TREE)
    assert "direct_cache_hit\t1" in execute(ccache, "--print-stats", env=variables).stdout
    if compiler == "gcc":
        flags.append("-fplugin-arg-treeprof_lean-exclude=item")
        expect_tree(record(build(ccache, compiler, *flags, env=variables)).profile, "main")


def test_an_unknown_argument_is_refused():
    result = execute("gcc", *lean_flags("gcc"), "-fplugin-arg-treeprof_lean-exlcude=a", "-c",
                     SOURCE, status=1)
    assert "exlcude" in result.stderr
