"""treeprof.h: how it compiles and links, and the trees that it gives. See also cases/span_*."""
import shutil
from pathlib import Path

import pytest

from support import (BUILDS, ROOT, TESTS, Build, compile_program, compile_text, execute,
                     expect_tree, load, record, require_tool, treeprof)

EVERY_FORM = TESTS / "shim/header/every_form.c"
OUTPUT = "42\n2 evaluations\n"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wundef", "-Werror", f"-I{ROOT}/include"]
EVERY_FORM_TREE = """
    main
      spans
        plain
          number[7]
            text[seven]
              wanted
                sampled
                  both[1]
      values x0 ?
      values[1]
      by_hand
        first
        second
        void
          nothing
        outer
          inner
"""


def check_every_form(profile):
    for node in profile.nodes:  # Whether it is called inside or outside a span is unspecified.
        node.children = [child for child in node.children if child.label != "next"]
    expect_tree(profile, EVERY_FORM_TREE)
    values = profile.find("main/values[1]")
    assert {each["key"]: each["value"] for each in values.records} == {
        "signed": -2**63, "unsigned": 2**64 - 1, "short": -2, "bool": 1, "field": 5, "float": 0.5,
        "double": 2.25, "array": "array", "missing": "(null)", "bytes": "00ff", "once": 2}
    assert values.counters == {"rows": 7, "tick": 1, "tock": 1}
    assert profile.process.metadata["build"] == "test"
    assert profile.process.dropped == {}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("standard", ["c11", "c17", "c++11", "c++14", "c++17", "c++20"])
@pytest.mark.parametrize("flag", ["-UTREEPROF_DISABLE", "-DTREEPROF_DISABLE"])
def test_compiles_without_a_warning(compiler, standard, flag):
    cplusplus = "+" in standard
    sources = [EVERY_FORM] + [TESTS / "shim/header/strings.cpp"] * (standard in ("c++11", "c++20"))
    execute(require_tool(compiler), "-x", "c++" if cplusplus else "c", f"-std={standard}", flag,
            "-O1", "-c", *STRICT, *sources)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("language", ["c", "c++"])
def test_discarding_a_handle_warns(compiler, language):
    source = '#include "treeprof.h"\nvoid f(void) { TREEPROF_BEGIN("a"); }\n'
    result = execute(require_tool(compiler), "-x", language, "-c", f"-I{ROOT}/include", "-",
                     stdin=source)
    assert "unused-result" in result.stderr


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_works_in_c_inline_functions(compiler):
    source = ('#include "treeprof.h"\n'
              'inline int f(int n) { TREEPROF_SPAN_TAGGED("a", n); return n; }\n')
    execute(require_tool(compiler), "-x", "c", "-c", *STRICT, "-", stdin=source)


@pytest.mark.parametrize("build", BUILDS, ids=str)
@pytest.mark.parametrize("language", ["c", "c++"])
def test_disabled_leaves_no_code(build, language):
    forms = """
        TREEPROF_FUNCTION(); TREEPROF_SPAN("a"); TREEPROF_SPAN_TAGGED("b", g());
        TREEPROF_SPAN_IF(g(), "c"); TREEPROF_SPAN_SAMPLED_TAGGED("d", g(), g(), TREEPROF_SKIP);
        TREEPROF_SUPPRESS_IF(g()); TREEPROF_TAG(g()); TREEPROF_RECORD_IF(g(), "e", g());
        TREEPROF_COUNT("f", g()); TREEPROF_EVENT("g"); TREEPROF_GAUGE("h", g(), "i");
        TREEPROF_FLOW(g()); TREEPROF_RECORD_BYTES("j", "k", 1);"""
    if build.level != "-O0":  # A handle is a variable, which only the optimiser removes.
        forms += """treeprof_span s = TREEPROF_BEGIN("l"); TREEPROF_PIVOT(&s, "m");
            TREEPROF_END(&s); treeprof_start(); treeprof_fiber_switch(treeprof_fiber_create("n"));
            """

    def object_code(head, body):
        execute(require_tool(build.compiler), "-x", language, build.level, "-DTREEPROF_DISABLE",
                f"-I{ROOT}/include", "-c", "-o", "f.o", "-",
                stdin=f"{head}\nint g(void);\nint f(void) {{ {body} }}\n")
        return execute(require_tool("objdump"), "--full-contents", "f.o").stdout

    assert (object_code('#include "treeprof.h"', forms + 'return TREEPROF_MEASURE("o", g());')
            == object_code("", "return g();"))


@pytest.mark.parametrize("build", BUILDS, ids=str)
@pytest.mark.parametrize("suffix", [".c", ".cpp"])
def test_every_form(build, suffix):
    program = compile_text(EVERY_FORM.read_text(), "every_form" + suffix, build=build)
    run = record(program)
    assert run.stdout == execute(program).stdout == OUTPUT
    check_every_form(run.profile)


@pytest.mark.parametrize("build", BUILDS[1::2], ids=str)
def test_the_first_release_of_the_header_still_works(build, tmp_path):
    shutil.copy(TESTS / "shim/header/v1/treeprof.h", tmp_path)
    source = Path(shutil.copy(EVERY_FORM, tmp_path))
    check_every_form(record(compile_program(source, build=build)).profile)


@pytest.mark.parametrize("flags", [("-fno-pie", "-no-pie"), ("-flto",), ("-fvisibility=hidden",)],
                         ids=" ".join)
def test_finds_the_shim_however_it_is_linked(flags):
    program = compile_program(EVERY_FORM, flags=flags)
    assert execute(program).stdout == OUTPUT
    check_every_form(record(program).profile)


def test_a_static_program_links_quietly_and_runs():
    result = execute(require_tool("gcc"), "-static", *STRICT, EVERY_FORM, "-o", "static")
    assert result.stderr == ""
    assert execute("./static").stdout == record("./static").stdout == OUTPUT


def test_a_plugin_of_two_files_exports_nothing_and_may_be_unloaded():
    other = Path("other.c").resolve()
    other.write_text('#include "treeprof.h"\nvoid other(void) { TREEPROF_COUNT("rows", 2); }\n')
    plugin = compile_text("""#include "treeprof.h"
        void other(void);
        void enter(void) { TREEPROF_SPAN_SAMPLED("plugin", 1, TREEPROF_SKIP); other(); }
        """, "plugin.c", flags=[other], shared=True, instrument=False)
    assert "treeprof" not in execute(require_tool("nm"), "--dynamic", plugin).stdout
    host = compile_text("""#include <dlfcn.h>
        int main(int argc, char **argv) {
            void *plugin = dlopen(argv[argc - 1], RTLD_NOW);
            ((void (*)(void))dlsym(plugin, "enter"))();
            return dlclose(plugin) || dlerror();
        }""")
    execute(host, plugin)
    assert record(host, plugin).profile.find("main/plugin").counters == {"rows": 2}


def test_an_annotated_malloc_is_not_entered_twice():
    program = compile_program("shim/header/own_malloc.c", instrument=False, flags=["-fno-builtin"])
    run = record(program)
    assert run.stdout == execute(program).stdout == "errno kept 1, dlerror clear\n"
    assert run.profile.find("main/allocate").calls >= 1


@pytest.mark.parametrize("build", BUILDS + [Build(flags=("-D_GLIBCXX_USE_CXX11_ABI=0",))], ids=str)
def test_cplusplus_strings_add_no_frames(build):
    profile = record(compile_program("shim/header/strings.cpp", build=build,
                                     flags=["-std=c++14"])).profile
    annotate = profile.find("main/annotate")
    assert annotate.children == [annotate.find(["string[a tag too long for the small buffer]"])]
    assert [len(node.children) for node in profile.nodes if "annotate" in node.path] == [1, 1, 1, 0]
    innermost = annotate.children[0].find("slice[slice]/enum[2]")
    assert [each["value"][::2] for each in innermost.records] == ["ab", "(ul"]
    assert profile.calls("sum") == profile.calls("move") == 1
    assert profile.find("main/catcher/try/thrower/thrown through").calls == 1
    assert profile.find("main/catcher/after").calls == 1
    assert not [node for node in profile.nodes if "treeprof" in node.name]


def test_a_string_view_is_a_tag():
    program = compile_text("""#include "treeprof.h"
        #include <string_view>
        int main() {
            static constexpr std::string_view part("abcdef", 3), empty;
            TREEPROF_SPAN_TAGGED("part", part);
            TREEPROF_SPAN_TAGGED("empty", empty);
        }""", "view.cpp", flags=["-std=c++17"])
    expect_tree(record(program).profile, "main\n  part[abc]\n    empty[]")


def test_annotations_outside_any_frame():
    program = compile_text('#include "treeprof.h"\nint main(void) { TREEPROF_COUNT("n", 2); }',
                           instrument=False)
    node = record(program).profile.find("[top level]")
    assert (node.kind, node.counters) == ("marker", {"n": 2})


@pytest.fixture(name="control")
def control_program():
    return compile_program("shim/header/control.c")


def test_functions_fail_plainly_without_the_shim(control):
    assert execute(control, "absent").stdout == ""


def test_start_and_stop_inside_open_frames(control):
    profile = record(control, "paused", paused=1).profile
    expect_tree(profile, """
        main x0
          paused x0
            open x0
              work x3
    """)
    assert profile.find("main/paused/open").counters == {"rows": 3}


def test_reset_then_snapshot_gives_the_interval(control):
    run = record(control, "interval")
    snapshot = load("interval.treeprof")
    assert snapshot.find("main/interval/open/work").calls == 3
    assert snapshot.find("main/interval/open").records == []
    assert snapshot.calls("main") == 0 and not snapshot.process.complete
    assert run.profile.calls("work") == 5
    treeprof("diff", "--subtract", "-o", "rest.treeprof", "interval.treeprof", run.file)
    assert load("rest.treeprof").calls("work") == 2


def test_take_loses_no_call_of_a_busy_thread(control):
    run = record(control, "take")
    parts = [load(path) for path in Path().glob("take*.treeprof")] + [run.profile]
    assert len(parts) == 9
    assert sum(part.calls("work") for part in parts) == int(run.stdout) > 0


def test_visit_walks_this_thread_and_is_not_recorded(control):
    run = record(control, "visit")
    assert run.stdout.splitlines() == [
        "0 function main[] x1", "1 function visit[] x1", "2 span open[7] x1 rows+5 path=a.db",
        "3 function work[] x3", "0 function main[] x1"]
    assert run.profile.calls("print_node") == 0


@pytest.mark.parametrize("kind", ["numbers", "strings"])
def test_a_million_tags_stay_within_the_limit(kind):
    program = compile_program("shim/header/many_tags.c", instrument=False)
    run = record(program, kind, 10**6, max_memory="2M")
    assert run.file.stat().st_size <= 2 * 2**20
    assert sum(node.calls for node in run.profile.nodes if node.name == "item") == 10**6
    assert run.profile.process.dropped


def test_a_repeated_string_is_stored_once():
    program = compile_program("shim/header/many_tags.c", instrument=False)
    run = record(program, "repeated", 10**6, max_memory="1M")
    assert run.file.read_bytes().count(b"a rather long tag") == 1
    assert [node.calls for node in run.profile.find("all").children] == [10**6]
    assert run.profile.process.dropped == {}


def test_basics_example():
    run = record(compile_program(ROOT / "examples/basics.c"))
    expect_tree(run.profile, """
        main
          warm up
            scan
          serve
            query x3
              table[users] x2
                scan x2
              table[orders]
                scan
    """)
    assert run.profile.find("main/serve/query/table[users]/scan").counters == {"rows": 1500000}
    report = treeprof("report", run.file).stdout
    assert all(word in report for word in ("orders", "sum", "3,000,000", "4,600,000")), report


def test_aggregation_example():
    run = record(compile_program(ROOT / "examples/aggregation.c", instrument=False))
    large, small = (run.profile.find(f"main/checksum[{size}]") for size in (1500, 64))
    assert (large.calls, large.timed_calls, large.counters) == (10000, 1000, {"bytes": 15000000})
    assert (small.calls, small.timed_calls) == (20000, 2000)
    assert large.wall_ns == large.timed_wall_ns
    assert "estimate" in treeprof("report", "--hide-below=0", run.file).stdout


def test_cpu_and_wait_example():
    profile = record(compile_program(ROOT / "examples/cpu_and_wait.c", instrument=False)).profile
    assert 45e6 < profile.find("request/compute").cpu_ns < 60e6
    waiting = profile.find("request/await reply")
    assert waiting.wait_ns > 45e6 and waiting.cpu_ns < 5e6
