"""Names from end to end: a program under the shim, and the profile that it leaves."""
import re
import shutil
from pathlib import Path

import pytest

from support import (ROOT, TESTS, Build, compile_program, compile_text, execute, expect_tree, load,
                     record, treeprof)
from support.symbols import build_id, extent_of, line_of

pytestmark = pytest.mark.command
SAMPLE, OTHER = TESTS / "symbolizer/sample.c", TESTS / "symbolizer/other.c"


def copy_of_sample(**how):
    Path("dé jà").mkdir(exist_ok=True)
    return Path(shutil.copy(compile_program(SAMPLE, OTHER, **how), "dé jà/my app")).resolve()


def check_sample(profile):
    for path, source in [("main", SAMPLE), ("main/twin", SAMPLE), ("main/twin/middle", SAMPLE),
                         ("main/other_file/twin", OTHER), ("main/public_name", SAMPLE)]:
        node = profile.find(path)
        assert (Path(node.file).name, node.line) == (source.name, line_of(source, node.name))


@pytest.mark.parametrize("flags",
                         ["", "-fno-pie -no-pie", "-flto -fuse-ld=gold -rdynamic", "-fno-plt",
                          "-fuse-ld=lld", "-fuse-ld=mold", "-gz"])
@pytest.mark.parametrize("build", [Build("gcc", "-O2"), Build("clang", "-O0")], ids=str)
def test_names_files_and_lines(build, flags):
    run = record(copy_of_sample(build=build, flags=flags.split()))
    check_sample(run.profile)
    assert not any("+0x" in node.name for node in run.profile.nodes)


@pytest.mark.parametrize("flags", ["", "-flto -fuse-ld=gold", "-gsplit-dwarf"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_span_is_in_the_same_file_as_its_function(compiler, flags, tmp_path):
    Path("part.h").write_text('static void part(void) { TREEPROF_SPAN("in header"); }')
    Path("app.c").write_text('#include "treeprof.h"\n#include "part.h"\n'
                             'int main(void) { TREEPROF_SPAN("in unit"); part(); }')
    Path("build").mkdir()
    execute(compiler, "-g", "-finstrument-functions", f"-I{ROOT}/include", "../app.c",
            *flags.split(), cwd="build")
    folder = tmp_path.resolve()
    assert {node.name: node.file_path for node in record(folder / "build/a.out").profile.nodes} == {
        "main": f"{folder}/app.c", "in unit": f"{folder}/app.c",
        "part": f"{folder}/part.h", "in header": f"{folder}/part.h"}


def test_two_static_functions_stay_apart():
    run = record(copy_of_sample())
    flat = treeprof("report", "--view", "flat", "--hide-below", 0, run.file).stdout
    assert len(re.findall(r"\btwin\b", flat)) == 2


@pytest.mark.parametrize("flags", ["", "-fno-pie -no-pie"])
def test_inlined_library_functions(flags):
    program = compile_text("#include <string>\nint main(int n, char **v) "
                           "{ return std::string(v[0]).size() == 0; }", "text.cpp",
                           Build("clang"), flags.split())
    names = [node.name for node in record(program).profile.nodes]
    assert not any("+0x" in name or "@" in name for name in names)
    assert any(re.fullmatch(r"std::.*string<.*>::size\(\) const", name) for name in names)


@pytest.mark.parametrize("flags", ["", "-fno-pie -no-pie"])
def test_inlined_atoi(flags):
    program = copy_of_sample(build=Build("clang"), flags=flags.split())
    assert record(program).profile.calls("atoi") == 1


def test_stripped_program():
    program = copy_of_sample()
    main = extent_of(program, "main").start
    debug_file = f"debug/.build-id/{build_id(program)[:2]}/{build_id(program)[2:]}.debug"
    Path(debug_file).parent.mkdir(parents=True)
    execute("objcopy", "--only-keep-debug", program, debug_file)
    execute("strip", program)
    run = record(program)
    assert [node.name for node in run.profile.roots] == [f"my app+{main:#x}"]
    report = treeprof("report", run.file)
    assert "is stripped" in report.stdout + report.stderr
    check_sample(record(program, debug_path=Path("debug").resolve()).profile)
    execute("objcopy", f"--add-gnu-debuglink={shutil.copy(debug_file, program.parent)}", program)
    check_sample(record(program).profile)


def test_sealed_profile_outlives_the_program():
    program = copy_of_sample()
    run = record(program)
    shutil.copy(compile_program("symbolizer/launched.c"), program)
    check_sample(load(run.file))
    program.unlink()
    check_sample(load(run.file))


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
def test_unsealed_profile_of_a_rebuilt_program(flags):
    built = compile_program("symbolizer/launched.c", flags=flags)
    program = Path(shutil.copy(built, "app")).resolve()
    run = record(program, "_exit", status=3)
    expect_tree(load(run.file), "main\n  work")
    shutil.copy(compile_program(SAMPLE, OTHER, flags=flags), program)
    assert all(node.name.startswith("app+0x") for node in load(run.file).nodes)
    report = treeprof("report", run.file)
    assert "has changed since it was profiled" in report.stdout + report.stderr
