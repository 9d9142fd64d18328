"""`flags` and `suggest`, judged by what the compilers make of their output."""
import re
import shutil
from pathlib import Path

import pytest

from support import (LEAN, ROOT, TESTS, Build, compile_program, compile_text, execute, expect_tree,
                     record, require_tool, treeprof)
from support.compiler import without_plugin_headers
from support.real import REAL_PROGRAMS
from support.suggestion import follow_suggestion
from support.synthetic import CALLS_INEXACT, ESTIMATED, Node, Process, Thread, write

pytestmark = pytest.mark.command
NEEDS_NO_QUOTES = re.compile(r"-g( -[\w+=/,.:~-]+)+\n", re.A)


def suggest(profile, *options, compiler="gcc"):
    result = treeprof("suggest", "--compiler", compiler, *options, profile)
    assert NEEDS_NO_QUOTES.fullmatch(result.stdout)
    assert len(result.stderr.splitlines()) < 24
    return result


def suggest_without_plugin(profile, *options):
    return suggest(profile, *options, compiler=without_plugin_headers("gcc"))


def counted(program):
    """For tests of names and flags. In a timed profile, a busy machine may make a function stay."""
    return record(program, mode="count").file


def patterns(result):
    return set(result.stdout.strip().partition("function-list=")[2].split(",")) - {""}


def entries(result):
    lists = re.findall(r"-fplugin-arg-treeprof_lean-\w+=(\S+)", result.stdout)
    return {entry for found in lists for entry in found.split(",")}


def predicted(result):
    return int(re.findall(r"about ([\d,]+) predicted", result.stderr)[0].replace(",", ""))


def all_calls(profile):
    return sum(node.calls for node in profile.nodes if node.kind == "function")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_flags_leave_out_the_standard_library(compiler):
    flags = treeprof("flags", Build(compiler).driver(True)).stdout
    assert NEEDS_NO_QUOTES.fullmatch(flags)
    program = compile_program("symbolizer/shapes.cpp", build=Build(compiler), instrument=False,
                              flags=["-std=c++20", *flags.split()])
    profile = record(program, mode="count").profile
    assert profile.calls("main") == 1
    assert not any(node.calls > 1 and node.name.startswith("std::") for node in profile.nodes)


def test_flags_go_by_what_the_compiler_is():
    Path("my cc").symlink_to(require_tool("clang"))
    expected = "-g -finstrument-functions-after-inlining\n"
    assert treeprof("flags", "./my cc").stdout == expected
    assert treeprof("flags", env={"CC": "env clang"}).stdout == expected
    assert "can't run the compiler 'nocc'" in treeprof("flags", "nocc", status=2).stderr
    assert "neither gcc nor clang" in treeprof("flags", "true", status=2).stderr


C99_INLINE = "inline int one(void) { return 1; }\n%s int main(void) { return one() - 1; }"
IFUNC = """static int chosen(void) { return 0; }
__attribute__((no_instrument_function)) static void *resolve(void) { return chosen; }
int choose(void) __attribute__((ifunc("resolve")));
int main(void) { return choose(); }"""


@pytest.mark.parametrize("compiler, source, extra", [
    ("clang", C99_INLINE % "", []), ("gcc", C99_INLINE % "extern int one(void);", []),
    ("gcc", C99_INLINE % "", ["-finstrument-functions-exclude-function-list=one"]),
    ("gcc", IFUNC, []), ("clang", IFUNC, [])])
def test_the_manuals_remedies(compiler, source, extra):
    program = compile_text(source, build=Build(compiler), instrument=False,
                           flags=[*treeprof("flags", compiler).stdout.split(), *extra])
    assert record(program).profile.calls("main") == 1


@pytest.mark.parametrize("mode", ["exact", "count"])
def test_annotated_functions_are_never_lost(mode):
    program = compile_program("symbolizer/annotated.c")
    result = suggest_without_plugin(record(program, mode=mode).file)
    assert patterns(result) == {"add"}
    lost, _, kept = result.stderr.partition("these hot functions stay")
    assert re.findall(r"calls? +(\w+)$", lost, re.M) == ["add_once"]
    assert set(re.findall(r"calls +(\w+) \(", kept)) == {"step", "tag", "turn", "ma"}
    after = record(compile_program("symbolizer/annotated.c", flags=result.stdout.split())).profile
    assert after.find("main/step_counted").counters == {"steps": 1}
    assert all_calls(after) == predicted(result)


def test_gcc_finds_every_kind_of_cxx_name():
    result = suggest_without_plugin(counted(compile_program("symbolizer/shapes.cpp")))
    assert patterns(result) == {"::Box", "::operator", "Point::norm", "::hidden", "internal",
                                "label"}
    after = record(compile_program("symbolizer/shapes.cpp", flags=result.stdout.split())).profile
    assert [node.name for node in after.nodes] == ["main"] and predicted(result) == 1


@pytest.mark.parametrize("name, pattern", [
    ("int ns::Box<long>::scaled<int>(int) const", "::scaled"), ("ns::Box<a::b>::~Box()", "::~Box"),
    ("a::b::Point::operator+=(int)", "Point::operator+="), ("operator<(A, A)", "operator"),
    ("Point::operator unsigned long() const", "Point::operator"),
    ("void Sum::operator()<char const (&) [6]>(char const (&) [6]) const", "Sum::operator"),
    ("bool Sum::operator<=<void (int)>(T)", "Sum::operator"),
    ("Sum& Sum::operator<< <int (&) [2]>(int (&) [2])", "Sum::operator"),
    ("Sum::operator std::function<void (int, int)>() const", "Sum::operator"),
    ("f(int)::{lambda(int)#1}::operator()(int) const &&", "::operator"),
    ("decltype ({parm#1}->x) ns::get<((3)>(2)), void (*)(int)>(T)", "ns::get")])
def test_patterns(name, pattern):
    write(Path("p.treeprof"), Node("main", 10, children=[Node(name, 10**7, calls=10**7)]))
    assert patterns(suggest_without_plugin("p.treeprof")) == {pattern}


def test_slow_and_rare_functions_stay_and_retired_ones_go():
    write(Path("p.treeprof"), Node("main", 10**6, children=[
        Node("slow", 10**10, calls=10**5), Node("rare", 10, calls=10),
        Node("hot", 10**9, calls=10**8),
        Node("retired", 10**9, calls=1024, flags=CALLS_INEXACT | ESTIMATED),
        Node("app+0x1234", 10**9, calls=10**8), Node("größe", 10**9, calls=10**8),
        Node("$(evil); `x`", 10**9, calls=10**8), Node("lo", 10**4, calls=3000)]))
    result = suggest_without_plugin("p.treeprof")
    assert patterns(result) == {"hot", "retired"} and "at least" in result.stderr
    assert "install gcc-12-plugin-dev" in result.stderr
    plain = {entry for entry in entries(suggest("p.treeprof")) if not entry.startswith("hash-")}
    assert plain == {"hot:app.c", "retired:app.c"}


def test_file_serves_where_a_name_would_cost_more():
    write(Path("p.treeprof"), Node("main", 10, children=[
        Node("parse<lib::doc<int> >()", 10**9, file="/src/parse.h", children=[
            Node("lib::doc<int>::doc()", 10**8, calls=10**8, file="/src/doc.h"),
            Node("receive()", 10**10, wait=10**10, calls=10**6, file="/src/net.h")])]))
    result = suggest_without_plugin("p.treeprof")
    assert result.stdout.endswith(",doc.h\n") and predicted(result) == 10**6 + 2


@pytest.mark.parametrize("build", [Build(), LEAN], ids=str)
def test_the_plugin_leaves_out_just_what_is_named(build):
    sources = "cli/namesakes.c", "cli/namesakes_other.c"
    result = suggest(record(compile_program(*sources, build=build)).file, "--keep", "^put$")
    assert entries(result) == {"get:namesakes.c"} and "lost" not in result.stderr
    assert ("-finstrument-functions" in result.stdout) != build.lean
    after = record(compile_program(*sources, instrument=False, flags=result.stdout.split())).profile
    expect_tree(after, """
        main
          put x300000
          make_room x300000
          get_token
          use_other_file
            get
    """)
    assert all_calls(after) == predicted(result)


@pytest.mark.parametrize("build", [Build(), LEAN], ids=str)
@pytest.mark.parametrize("linkage", ["static", "extern"])
def test_a_namesake_that_did_not_run_keeps_its_hooks(build, linkage):
    Path("app.c").write_text(f"""volatile int sum; void use_other_file(void);
        {linkage} __attribute__((noinline)) void get(void) {{ sum++; }}
        int main(int argc, char **argv)
        {{
            for (int i = 0; i < 100000; i++) get();
            if (argc > 1) use_other_file();
        }}""")
    sources = Path("app.c").resolve(), "cli/namesakes_other.c"
    result = suggest(counted(compile_program(*sources, build=build)))
    rebuilt = compile_program(*sources, instrument=False, flags=result.stdout.split())
    expect_tree(record(rebuilt, "other").profile, "main\n  use_other_file\n    get")


def test_calls_after_retirement_count_exactly():
    source = """volatile int sum; __attribute__((noinline)) void tiny(void) { sum++; }
        int main(void) { for (int i = 0; i < 5000000; i++) tiny(); }"""
    run = record(compile_text(source, build=LEAN), mode="adaptive")
    assert not run.profile.find("main/tiny").calls_exact
    result = suggest(run.file)
    assert entries(result) == {"tiny:program.c"}
    assert "calls: 5,000,001 before, about 1 predicted" in result.stderr


def test_a_function_is_retired_if_it_is_under_any_caller():
    def timed(name):
        return Node(name, 10**8, calls=1000, flags=ESTIMATED)

    gap = Node("[retired]", calls=0, kind="marker", children=[timed("callee")])
    later = Node("[any caller]", calls=0, kind="marker", children=[Node("retired", calls=1000)])
    main = Node("main", 10**10, children=[timed("retired"), gap])
    write(Path("p.treeprof"), Process([Thread([main, later])]))
    result = suggest("p.treeprof")
    assert entries(result) == {"retired:app.c"} and "calls: 3,001 before" in result.stderr


@pytest.mark.parametrize("build", [Build(), Build("gcc", "-O0", lean=True)], ids=str)
def test_the_plugin_finds_every_kind_of_cxx_name(build):
    result = suggest(counted(compile_program("symbolizer/shapes.cpp", build=build)))
    rebuilt = compile_program("symbolizer/shapes.cpp", build=build, instrument=False,
                              flags=["-fchecking", *result.stdout.split()])
    assert all_calls(record(rebuilt).profile) == predicted(result) < 1000


def test_the_plugin_finds_names_that_need_quotes():
    name = "größe_" + "x" * 100
    source = f"""volatile int sum; __attribute__((noinline)) void {name}(void) {{ sum++; }}
        int main(void) {{ for (int i = 0; i < 100000; i++) {name}(); }}"""
    result = suggest(counted(compile_text(source)))
    rebuilt = compile_text(source, instrument=False, flags=result.stdout.split())
    expect_tree(record(rebuilt).profile, "main")


@pytest.mark.parametrize("has_plugin", [True, False])
def test_fortran(has_plugin):
    build = Build("gfortran")
    before = record(compile_program("plugin/solver.f90", build=build), mode="count")
    result = suggest(before.file,
                     compiler="gfortran" if has_plugin else without_plugin_headers("gfortran"))
    rebuilt = compile_program("plugin/solver.f90", build=build, instrument=False,
                              flags=result.stdout.split())
    assert all_calls(record(rebuilt).profile) == predicted(result) == (3 if has_plugin else 2)


@pytest.mark.parametrize("is_in_profile", [True, False])
def test_main_stays_after_a_reset(is_in_profile):
    calls = [Node("step", 10**9, children=[Node("a", 10**8, calls=10**8)]),
             Node("operator<(A, A)", 10**8, calls=10**8), Node("$odd", 10**8, calls=10**8)]
    write(Path("p.treeprof"), Node("main" if is_in_profile else "serve", calls=0, children=calls))
    result = suggest_without_plugin("p.treeprof")
    assert patterns(result) <= {"operator"} and "app.c" not in result.stdout


@pytest.mark.parametrize("load", [0, 3])
def test_functions_that_block_stay(load):
    def hot(name, wait=0, **rest):
        return Node(name, 10**8 * (1 + load) + wait, 10**8 * load + wait, calls=10**7, **rest)

    nap = Node("nap", 10**10, wait=10**10, calls=10)
    write(Path("p.treeprof"), Node("main", 10, children=[
        hot("tiny"), hot("read"), hot("read_some", wait=10**10), hot("reserve", children=[nap]),
        hot("retired", children=[nap], flags=CALLS_INEXACT | ESTIMATED)]))
    assert entries(suggest("p.treeprof")) == {"tiny:app.c", "read:app.c"}
    assert patterns(suggest_without_plugin("p.treeprof")) == {"tiny"}


def test_keep():
    hot = [Node(name, 10**8, calls=10**8) for name in ("ns::get()", "ns::get_all()", "put", "add")]
    write(Path("p.treeprof"), Node("main", 10, children=hot))
    result = suggest_without_plugin("p.treeprof", "--keep", "^ns::get_all$", "--keep=put|x",
                                    "--keep", "absent")
    assert patterns(result) == {"add"} and "'absent' matches no function" in result.stderr
    refused = treeprof("suggest", "--keep", "(", "p.treeprof", status=2)
    assert refused.stdout == "" and "(" in refused.stderr


def test_notes_say_why_each_hot_function_stays():
    scope = "a_long_namespace::" * 4
    nap = Node("nap", 10**10, wait=10**10)
    write(Path("p.treeprof"), Node("main", 10, children=[
        Node(f"{scope}Log::add()", 10**8, calls=4 * 10**7, children=[nap]),
        Node(f"{scope}Map::add()", 10**8, calls=3 * 10**7, counters={"rows": 1}),
        Node("app+0x10", 10**8, calls=2 * 10**7)]))
    assert re.findall(r"calls  \S*?(\w+::add.*|app.*)", suggest("p.treeprof").stderr) == [
        "Log::add (it waited)", "Map::add (kept or annotated)", "app+0x10 (no usable name)"]


def test_notes_fit_on_a_screen():
    rare = [Node(f"get_{'long' * 50}{i}", 10) for i in range(500)]
    unnamed = [Node(f"app+0x{i}", 10**8, calls=10**8) for i in range(500)]
    write(Path("p.treeprof"),
          Node("main", 10, children=[Node("get", 10**9, calls=10**9), *rare, *unnamed]))
    rows = re.findall(r"^  .*", suggest_without_plugin("p.treeprof").stderr, re.M)
    assert rows.count("  and 493 more") == 2 and max(map(len, rows)) <= 80


def test_clang_is_pointed_to_adaptive_mode():
    write(Path("p.treeprof"), Node("main", 10))
    result = suggest("p.treeprof", compiler="clang")
    assert "after-inlining" in result.stdout and "--mode adaptive" in result.stderr


def test_profile_without_calls():
    write(Path("p.treeprof"), Node("main", 10, calls=0, samples=3, kind="sampled"))
    result = treeprof("suggest", "p.treeprof", status=2)
    assert result.stdout == "" and "no calls" in result.stderr


@pytest.mark.parametrize("tool, file, text, program", [
    ("make", "Makefile", "app: app.cpp\n\t$(CXX) $(CXXFLAGS) $< -o $@\n", "app"),
    ("cmake", "CMakeLists.txt", "cmake_minimum_required(VERSION 3.13)\nproject(app C CXX)\n"
     "add_executable(app app.cpp)\n", "profiled/app"),
    ("meson", "meson.build", "project('app', 'c', 'cpp')\nexecutable('app', 'app.cpp')\n",
     "profiled/app")],
    ids=["make", "cmake", "meson"])
def test_the_manuals_recipes(tool, file, text, program):
    require_tool(tool)
    shutil.copy(TESTS / "symbolizer/shapes.cpp", "app.cpp")
    Path(file).write_text(text)
    profile = counted(compile_program(Path("app.cpp").resolve()))
    Path("treeprof.flags").write_text(suggest(profile).stdout)
    manual = (ROOT / "docs/compiling.md").read_text()
    execute("sh", "-ec",
            re.findall(rf"^# {tool}\n(.*?)\n(?:\n|```)", manual, re.M | re.S | re.I)[0],
            env={"CC": "gcc", "CXX": "g++"})
    assert all_calls(record(Path(program).resolve()).profile) == 1


@pytest.mark.slow
@pytest.mark.parametrize("real", REAL_PROGRAMS, ids=str)
def test_real_programs(real):
    rounds = real.rounds(seconds=0.05)
    cycle = follow_suggestion(real, rounds)
    after = record(cycle.rebuilt, rounds)
    assert NEEDS_NO_QUOTES.fullmatch(cycle.suggestion.stdout)
    assert after.stdout == cycle.before.stdout
    assert all_calls(after.profile) == pytest.approx(predicted(cycle.suggestion), rel=0.05)
    assert all_calls(after.profile) < all_calls(cycle.before.profile) / 20
