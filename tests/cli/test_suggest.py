"""`flags` and `suggest`, judged by what the compilers make of their output."""
import re
import shutil
from pathlib import Path

import pytest

from support import (ROOT, TESTS, Build, compile_program, compile_text, execute, record,
                     require_tool, treeprof)
from support.real import REAL_PROGRAMS
from support.suggestion import follow_suggestion
from support.synthetic import CALLS_INEXACT, Node, write

pytestmark = pytest.mark.command
NEEDS_NO_QUOTES = re.compile(r"-g( -[\w+=/,.:~-]+)+\n", re.A)


def suggest(profile, compiler="gcc"):
    result = treeprof("suggest", "--compiler", compiler, profile)
    assert NEEDS_NO_QUOTES.fullmatch(result.stdout)
    return result


def patterns(result):
    return set(result.stdout.strip().partition("function-list=")[2].split(",")) - {""}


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
    result = suggest(record(compile_program("symbolizer/annotated.c"), mode=mode).file)
    assert patterns(result) == {"add"}
    lost, _, kept = result.stderr.partition("these hot functions stay")
    assert re.findall(r"calls? +(\w+)$", lost, re.M) == ["add_once"]
    assert set(re.findall(r"calls +(\w+)$", kept, re.M)) == {"step", "tag", "turn", "ma"}
    after = record(compile_program("symbolizer/annotated.c", flags=result.stdout.split())).profile
    assert after.find("main/step_counted").counters == {"steps": 1}
    assert all_calls(after) == predicted(result)


def test_gcc_finds_every_kind_of_cxx_name():
    result = suggest(record(compile_program("symbolizer/shapes.cpp")).file)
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
    assert patterns(suggest("p.treeprof")) == {pattern}


def test_slow_and_rare_functions_stay_and_retired_ones_go():
    write(Path("p.treeprof"), Node("main", 10**6, children=[
        Node("slow", 10**10, calls=10**5), Node("rare", 10, calls=10),
        Node("hot", 10**9, calls=10**8),
        Node("retired", 10**9, calls=1024, flags=CALLS_INEXACT),
        Node("app+0x1234", 10**9, calls=10**8), Node("größe", 10**9, calls=10**8),
        Node("$(evil); `x`", 10**9, calls=10**8), Node("lo", 10**4, calls=3000)]))
    result = suggest("p.treeprof")
    assert patterns(result) == {"hot", "retired"} and "at least" in result.stderr


def test_file_serves_where_a_name_would_cost_more():
    write(Path("p.treeprof"), Node("main", 10, children=[
        Node("parse<lib::doc<int> >()", 10**9, file="/src/parse.h", children=[
            Node("lib::doc<int>::doc()", 10**8, calls=10**8, file="/src/doc.h"),
            Node("receive()", 10**10, wait=10**10, calls=10**6, file="/src/net.h")])]))
    result = suggest("p.treeprof")
    assert result.stdout.endswith(",doc.h\n") and predicted(result) == 10**6 + 2


def test_clang_is_pointed_to_adaptive_mode():
    write(Path("p.treeprof"), Node("main", 10))
    result = suggest("p.treeprof", "clang")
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
    profile = record(compile_program("symbolizer/shapes.cpp")).file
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
