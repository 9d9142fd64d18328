"""find_package(treeprof), in projects as users write them."""
import re
import shutil
from pathlib import Path

import pytest

from support import BUILD, TESTS, execute, load, record, require_tool
from support.sources import examples

pytestmark = pytest.mark.slow

APP = """
#include <stdio.h>
#include <stdlib.h>
#include <treeprof.h>

static volatile int total;
static inline int tiny(int i) { return i + 1; }
__attribute__((noinline)) void step(int i) { total += tiny(i); }

int main(int argc, char **argv)
{
    TREEPROF_SPAN("all");
    for (int i = 1; i < argc; i++)
        printf("<%s>", argv[i]);
    for (int i = atoi(getenv("STEPS") ? getenv("STEPS") : "1000"); i > 0; i--)
        step(i);
    return getenv("FAIL") != NULL;
}
"""
FIND = "find_package(treeprof REQUIRED)\n"
PLAIN_APP = "add_executable(app app.c)\ntarget_link_libraries(app treeprof::header)\n"


def configure(text, *options, languages="C", folder="build", **more):
    """The project asks for an old CMake, as many do."""
    Path("app.c").write_text(APP)
    Path("CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.5)\nproject(app {languages})\n{text}\n")
    return execute(require_tool("cmake"), "-B", folder, f"-Dtreeprof_DIR={BUILD}/cmake",
                   "-DCMAKE_BUILD_TYPE=Release", *options, **more)


def build(*targets, folder="build", **more):
    return execute("cmake", "--build", folder, "--target", *targets or ["all"], **more)


def ctest(*options, folder="build", **more):
    """What it printed, without CMake's wrapping of lines."""
    return " ".join(execute("ctest", "--test-dir", folder, "-V", *options, **more).stdout.split())


def example(language):
    return examples("docs/building.md", language)[0]


def test_the_manuals_example():
    configure(example("cmake"))
    # The baseline is of far more work, so that no load on the machine fails the comparison.
    commands = re.sub(r"(.*treeprof_baseline)", r"STEPS=200000 \1", example("sh"))
    assert "100% tests passed" in execute("sh", "-ec", commands).stdout
    assert len(load("treeprof-baselines/app_speed.treeprof").processes) == 5
    assert load("build/treeprof/app_speed.runs").calls("step") == 5000

    assert "A regression against" in ctest(env={"STEPS": 5_000_000}, status=8)
    assert "step" in Path("build/treeprof/app_speed.md").read_text()


@pytest.mark.parametrize("c, cxx, options", [
    ("gcc", "g++", ["-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON",
                    "-DCMAKE_POLICY_DEFAULT_CMP0069=NEW"]),
    ("gcc", "clang++", ["-GNinja", "-DCMAKE_CXX_FLAGS=-Werror"])])
def test_each_language_gets_its_compilers_flags(c, cxx, options):
    Path("in_cxx.cpp").write_text("""
        extern "C" void in_fortran();
        extern "C" __attribute__((noinline)) void in_cxx() { in_fortran(); in_fortran(); }""")
    Path("in_fortran.f90").write_text("subroutine in_fortran() bind(c)\nprint *, 1\nend\n")
    Path("main.c").write_text("void in_cxx(void);\nint main(void) { in_cxx(); return 0; }\n")
    compilers = {"CC": f"{require_tool('ccache')} {c}", "CXX": require_tool(cxx),
                 "FC": require_tool("gfortran"), "CCACHE_DISABLE": 1}
    configured = configure(FIND + """
        add_library(parts STATIC in_cxx.cpp in_fortran.f90)
        add_library(app::parts ALIAS parts)
        add_executable(app main.c)
        add_executable(bare main.c)
        target_link_libraries(app parts)
        target_link_libraries(bare parts)
        treeprof_instrument(app app::parts)
        install(TARGETS parts EXPORT parts DESTINATION lib)
        install(EXPORT parts DESTINATION lib)
        """, *options, languages="C CXX Fortran", env=compilers)
    assert configured.stderr + build(env=compilers).stderr == ""
    assert record("build/app").profile.find("main/in_cxx/in_fortran").calls == 2
    assert record("build/bare").profile.calls("in_fortran") == 2
    execute("cmake", "--install", "build", "--prefix", "installed")
    assert "plugin" not in Path("installed/lib/parts.cmake").read_text()


def test_full_flags_keep_inlined_calls():
    shutil.copy(TESTS / "plugin/solver.f90", ".")
    configure(FIND + """
        add_executable(lean app.c)
        add_executable(full app.c)
        add_executable(solver solver.f90)
        target_link_libraries(lean treeprof::header)
        target_link_libraries(full treeprof::header)
        treeprof_instrument(lean)
        treeprof_instrument(full solver FULL)""", languages="C Fortran")
    build()
    lean, full = (record(f"build/{name}").profile for name in ("lean", "full"))
    assert (lean.calls("step"), lean.calls("tiny")) == (1000, 0)
    assert (full.calls("step"), full.calls("tiny")) == (1000, 1000)
    assert record("build/solver").profile.calls("__kernels_MOD_add") >= 200000


def test_switched_off_it_builds_the_same_program():
    configure(example("cmake"), "-DTREEPROF_ENABLE=OFF")
    build()
    assert "Total Tests: 0" in ctest("-N")
    configure("add_executable(app app.c)", folder="before")
    Path("app.c").write_text(re.sub(r".*treeprof.*", "", APP, flags=re.I))
    build(folder="before")
    assert Path("build/app").read_bytes() == Path("before/app").read_bytes()


@pytest.mark.parametrize("generator, rules", [("Unix Makefiles", "CMakeFiles/app.dir/flags.make"),
                                              ("Ninja", "build.ninja")])
def test_a_deleted_plugin_is_built_again(generator, rules, tmp_path):
    execute(BUILD / "treeprof", "flags", "--lean", "gcc")
    Path("cache").symlink_to(BUILD / "test-cache")
    configure(FIND + PLAIN_APP + "treeprof_instrument(app)", "-G", generator,
              env={"XDG_CACHE_HOME": tmp_path / "cache"})
    assert f"{tmp_path}/cache" in Path("build", rules).read_text()
    Path("cache").unlink()
    build()  # With the usual cache, which has a plugin.
    assert record("build/app").profile.calls("step") == 1000


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja Multi-Config"])
def test_a_gate_on_calls(generator, tmp_path):
    folder = "100% built"
    Path("sub").mkdir()
    Path("sub/CMakeLists.txt").write_text(FIND + r"""
        treeprof_add_test(NAME group/calls COMMAND app "a b" "" "c;d" "$<1:e>" "\${f}\"" "[[g]]"
          "it's" TIMEOUT
          METRIC calls RUNS 1 FAIL_ABOVE 5 RUN_OPTIONS --mode count DIFF_OPTIONS --hide "^a;b$"
          PROPERTIES LABELS "mine;yours" ENVIRONMENT_MODIFICATION STEPS=string_append:0)""")
    configure(FIND + PLAIN_APP + """treeprof_instrument(app)
        enable_testing()
        add_subdirectory(sub)""", "-G", generator, "-DTREEPROF_BASELINE_DIR=kept", folder=folder)
    configuration = "Debug" if "Multi" in generator else "Release"

    def gate(steps, status, **env):
        return ctest("-C", configuration, "-L", "yours", folder=folder, status=status,
                     env={"STEPS": steps, **env})

    assert "--target treeprof_baseline" in gate(100, 8)
    build("treeprof_baseline", folder=folder, env={"STEPS": 100})
    baseline = Path("kept/group/calls.treeprof")
    assert load(baseline).calls("step") == 1000
    assert """<a b><><c;d><e><${f}"><[[g]]><it's><TIMEOUT>""" in gate(104, 0)
    assert "A regression against" in gate(106, 8)
    assert "ended with status 1" in gate(100, 8, FAIL=1)

    assert "stays as it was" in gate(200, 8, FAIL=1, TREEPROF_STORE_BASELINE=1)
    assert load(baseline).calls("step") == 1000
    gate(200, 0, TREEPROF_STORE_BASELINE=1)
    assert load(baseline).calls("step") == 2000

    baseline.write_text("version https://git-lfs")
    assert "could not be judged" in gate(200, 8)


def test_a_slow_spell_is_judged_with_more_runs():
    Path("spell.sh").write_text("""
        echo >>started
        if [ "$(wc -l <started)" -le "${SLOW_RUNS:-0}" ]; then export STEPS=2000; fi
        exec "$1"
        """)
    configure(FIND + PLAIN_APP + """treeprof_instrument(app)
        enable_testing()
        treeprof_add_test(NAME t METRIC calls
          COMMAND sh ${CMAKE_SOURCE_DIR}/spell.sh $<TARGET_FILE:app>)""")
    build("treeprof_baseline")
    for slow_runs, runs, status in (0, 5, 0), (5, 10, 0), (10, 10, 8):
        Path("build/started").unlink()
        ctest(env={"SLOW_RUNS": slow_runs}, status=status)
        assert f"t.runs ({runs} runs)" in Path("build/treeprof/t.md").read_text()


def test_a_baseline_of_another_build_type_is_refused():
    configure(example("cmake"), "-DCMAKE_BUILD_TYPE=", "-DTREEPROF_BASELINE_DIR=kept")
    build("treeprof_baseline")
    configure(example("cmake"))
    build()
    assert "is of the build type NONE, not RELEASE" in ctest(status=8)


def test_a_compiler_that_has_no_flags():
    configured = configure(FIND + PLAIN_APP + """set(CMAKE_Fortran_COMPILER /bin/true)
        treeprof_instrument(app)
        treeprof_instrument(app)""")
    assert configured.stderr.count("Fortran files get no hooks") == 1
    build()
    assert record("build/app").profile.calls("step") == 1000


def test_a_program_without_hooks_stores_no_baseline():
    Path("empty.c").write_text("int main(void) { return 0; }\n")
    configure(FIND + """add_executable(app empty.c)
        enable_testing()
        treeprof_add_test(NAME t COMMAND app)""")
    assert "treeprof flags" in build("treeprof_baseline", status=2).stdout
    assert not Path("treeprof-baselines/t.treeprof").exists()


@pytest.mark.parametrize("call, message", [
    ("treeprof_instrument(FULL)", "needs a target"),
    ("treeprof_instrument(absent)", "'absent' is not a target"),
    ("treeprof_instrument(treeprof::header)", "compiles no file for 'treeprof::header'"),
    ("treeprof_add_test(speed true)", "unknown argument 'speed'"),
    ("treeprof_add_test(NAME speed)", "needs NAME and COMMAND"),
    ("treeprof_add_test(NAME ../speed COMMAND true)", "can't be the name"),
    ("treeprof_add_test(NAME speed COMMAND true RUNS)", "RUNS needs a value"),
    ("treeprof_add_test(NAME a COMMAND true)\n" * 2, "already a test named 'a'"),
    ("find_package(treeprof 999 REQUIRED)", "compatible with requested version"),
    ("find_package(treeprof 0.1...<1 REQUIRED)", "compatible with requested version range"),
])
def test_mistakes_are_named(call, message):
    found = "find_package(treeprof 1.0 REQUIRED)\nfind_package(treeprof 1...999 REQUIRED)\n"
    assert message in " ".join(configure(found + call, languages="NONE", status=1).stderr.split())
