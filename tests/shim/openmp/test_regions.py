"""--with openmp: the paths and names of regions, tasks and waits."""
import re
from dataclasses import replace

import pytest

from support import (BUILD, SHIM, TESTS, Build, compile_text, execute, record, record_with_run,
                     treeprof)
from support.openmp import (GOMP, LIBOMP, PASSIVE, RUNTIMES, calls_by_path, compile_openmp,
                            plain_path, record_openmp)
from support.other_builds import AARCH64, aarch64_shim, record_on_aarch64

GCC_ON_LIBOMP = replace(GOMP, flags=("-fopenmp", "-Wl,--no-as-needed", "-lomp5"))
LEAN = [replace(build, lean=True) for build in RUNTIMES]
OUTLINED = re.compile(r"_omp_fn|\.omp[_.]")
each_runtime = pytest.mark.parametrize("build", RUNTIMES, ids=str)


def region(function, directive="parallel"):
    return f"{function}/{function} [omp {directive}]"


NESTED = f"main/{region('nested')}/{region('fixed')}"
WAITS = {
    f"main/{region('fixed')}": 3,
    f"main/{region('fixed')}/omp start": 1,
    f"main/{region('fixed')}/omp barrier": 3,
    f"main/{region('exclusive')}/omp critical": 5,
    f"main/{region('exclusive')}/omp_set_lock": 5,
    f"main/{region('exclusive')}/omp ordered": 4,
    f"main/{region('tasks')}/fibonacci [omp task]": 176,
    f"main/{region('tasks')}/tasks [omp task]": 4,
    f"main/{region('task_reduction')}/task_reduction [omp task]": 2,
    f"main/{region('cancelled')}/omp barrier": 6,
    NESTED: 6,
}
WORK = {
    "main": 1,
    "main/fixed": 1,
    f"main/{region('fixed')}/work": 30,
    f"main/{region('dynamic')}/work": 47,
    f"main/{region('sections')}/work": 2,
    f"main/{region('exclusive')}/work": 5,
    f"main/{region('tasks')}/fibonacci [omp task]/fibonacci": 176,
    f"main/{region('tasks')}/fibonacci [omp task]/fibonacci/omp taskwait": 87,
    f"main/{region('tasks')}/tasks [omp task]/work": 12,
    f"main/{region('shares_many')}/work": 4,
    f"main/{region('teams', 'teams')}/teams [omp parallel]/work": 1,
    f"{NESTED}/work": 12,
}


def expect_calls(profile, expected):
    calls = calls_by_path(profile)
    assert {path: calls[path] for path in expected} == expected
    assert not [node for node in profile.nodes if OUTLINED.search(node.name)]


def expect_constructs(profile):
    expect_calls(profile, WAITS | WORK)
    assert {node.name for node in profile.roots} <= {"main", "[omp idle]"}
    assert not [node for node in profile.nodes if node.kind == "wrapped" and node.children]
    assert not any(profile.process.dropped.values())


@pytest.mark.parametrize("build", [*RUNTIMES, *LEAN, GCC_ON_LIBOMP, replace(LIBOMP, level="-O0")],
                         ids=str)
def test_constructs(build):
    program = compile_openmp("constructs.c", build)
    output = execute(program, env=PASSIVE).stdout
    for mode in ("exact", "count", "adaptive"):
        run = record_openmp(program, options=(f"--mode={mode}",))
        assert (run.stdout, run.stderr) == (output, "")
        expect_constructs(run.profile)


def with_many_arguments(build):
    runtime = compile_openmp("arguments.c", build, flags=["-DRUNTIME"], instrument=False,
                             shared=True)
    return compile_openmp("arguments.c", build, flags=[runtime])


@pytest.mark.slow
def test_aarch64():
    build = Build(f"{AARCH64}-gcc", flags=("-fopenmp", "-mbranch-protection=standard"))
    shim = aarch64_shim()
    preload = ["-E", f"LD_PRELOAD={shim}:{shim.with_name('libtreeprof-openmp.so')}"]
    run = record_on_aarch64(*preload, compile_openmp("constructs.c", build), **{"with": "openmp"})
    assert run.stdout == execute(compile_openmp("constructs.c"), env=PASSIVE).stdout
    expect_constructs(run.profile)
    program = with_many_arguments(build)
    run = record_on_aarch64(*preload, program, **{"with": "openmp"})
    assert run.profile.calls("omp barrier") == 13


def test_any_number_of_shared_variables():
    profile = record_openmp(with_many_arguments(Build())).profile
    assert profile.calls("omp barrier") == 13


@each_runtime
def test_regions_have_the_lines_of_their_directives(build):
    profile = record_openmp(compile_openmp("constructs.c", build)).profile
    source = (TESTS / "shim/openmp/constructs.c").read_text().splitlines()
    directives = {(found[1], number) for number, line in enumerate(source, 1)
                  if (found := re.match(r"#pragma omp (parallel|teams|task(?!wait))", line))}
    regions = [node for node in profile.nodes if node.kind == "region"]
    assert {(re.search(r"omp (\w+)", node.name)[1], node.line) for node in regions} == directives
    assert all(node.name.endswith(f":{node.line}]") and node.file.endswith("constructs.c")
               for node in regions)


@each_runtime
def test_a_cancelled_region_ends(build):
    program, variables = compile_openmp("constructs.c", build), {"OMP_CANCELLATION": "true"}
    run = record_openmp(program, env=variables)
    assert run.stdout == execute(program, env=PASSIVE | variables).stdout
    expect_calls(run.profile, {f"main/{region('cancelled')}": 3,
                               f"main/{region('cancelled')}/work": 0})


@each_runtime
def test_cplusplus(build):
    run = record_openmp(compile_openmp("names.cpp", build))
    assert run.stdout == "4\n"
    step, calls = region("grid::Solver::step"), calls_by_path(run.profile)
    expect_calls(run.profile, {f"main/{step}/work": 8 if build == GOMP else 6})
    assert sum(count for path, count in calls.items()
               if re.search(r"/[^/]*grid::sum[^/]* \[omp parallel]/work$", path)) == 4
    assert "grid::Solver::step [omp parallel:11]" in treeprof(
        "report", "--hide-below=0", run.file).stdout


@pytest.mark.parametrize("lean", [False, True])
def test_fortran(lean):
    run = record_openmp(compile_openmp("names.f90", Build("gfortran", "-O1", (
        "-fopenmp", "-fno-inline"), lean)))
    assert run.stdout.split() == ["9"]
    calls = {}
    for node in run.profile.nodes:
        if node.parent and node.parent.kind == "region":
            key = node.parent.name, node.name.removeprefix("__solver_MOD_")
            calls[key] = calls.get(key, 0) + node.calls
    assert calls[("solver::step [omp parallel:12]", "work")] == 6
    assert calls[("heat [omp parallel:28]", "omp_set_lock")] == 3
    assert calls[("heat [omp parallel:28]", "omp_set_nest_lock")] == 6
    assert calls[("heat [omp parallel:28]", "omp barrier")] == 6


@each_runtime
def test_a_program_that_was_not_recompiled(build):
    program = compile_openmp("constructs.c", build, instrument=False)
    expect_calls(record_openmp(program).profile,
                 {"fixed [omp parallel]/omp barrier": 3,
                  "nested [omp parallel]/fixed [omp parallel]": 6})
    expect_calls(record_openmp(program, options=("--sample=cpu",)).profile,
                 {path: calls for path, calls in WAITS.items() if "/fixed" in path})


@each_runtime
def test_without_debug_data_or_symbols(build):
    def regions(*flags):
        program = compile_openmp("imbalance.c", build, instrument=False, flags=flags)
        profile = record_openmp(program, options=("--sample=cpu",)).profile
        return {node.name for node in profile.nodes if node.kind == "region"}

    assert "uneven [omp parallel]" in regions("-g0")
    assert len([name for name in regions("-g0", "-s")
                if re.fullmatch(r"imbalance\+0x\w+ \[omp (parallel|task)]", name)]) == 4


@pytest.mark.parametrize("build", [*RUNTIMES, *LEAN], ids=str)
def test_retired_functions_stay_on_the_path(build):
    profile = record_openmp(compile_openmp("scenes.c", build), "hot",
                            options=("--mode=adaptive",)).profile
    assert any(node.estimated for node in profile.named("mostly_tiny"))
    paths = {plain_path(node).replace("/hot/", "/") for node in profile.named("slow") if node.calls}
    assert paths == {f"main/{region('mostly_tiny')}/mostly_tiny [omp task]/slow"}
    assert profile.calls("slow") == 8
    expect_calls(profile, {})


@each_runtime
def test_deep_paths(build):
    program = compile_openmp("scenes.c", build)
    expect_calls(record_openmp(program, "deep").profile,
                 {f"main/{'descend/' * 101}{region('pair')}/work": 2})
    profile = record_openmp(program, "deep", options=("--max-depth=5",)).profile
    assert {node.path[5] for node in profile.named("work")} == {"[deeper]"}
    assert profile.calls("work") == 3


@each_runtime
def test_two_threads_begin_regions(build):
    profile = record_openmp(compile_openmp("scenes.c", build), "two_starters").profile
    tail = f"begin_regions/{region('pair')}/work"
    expect_calls(profile, {f"main/two_starters/{tail}": 100, tail: 100})


@each_runtime
def test_a_signal_reaches_an_idle_worker(build):
    profile = record_openmp(compile_openmp("scenes.c", build), "signals").profile
    expect_calls(profile, {"[omp idle]/on_signal": 2, f"main/{region('signals')}": 4})


def test_a_forked_child_begins_a_region():
    """libgomp would hang."""
    profile = record_openmp(compile_openmp("scenes.c", LIBOMP), "forks").profile
    assert [calls_by_path(process)[f"main/forks/{region('pair')}/work"]
            for process in profile.processes] == [2, 2]


@each_runtime
def test_errno_is_kept(build):
    record_openmp(compile_openmp("scenes.c", build), "errno")


PLUGIN = """
#include <omp.h>
static int team(void)
{
    int threads = 0;
#pragma omp parallel num_threads(2)
    {
#pragma omp barrier
#pragma omp critical
        threads += omp_get_num_threads();
    }
    return threads;
}
static int at_load;
__attribute__((constructor)) static void loaded(void) { at_load = team(); }
int run(void) { return at_load + team(); }
"""
OPENER = """
#include "testing.h"
#include <dlfcn.h>
int main(int count, char **paths)
{
    for (int i = 1; i < count; i++)
        REQUIRE(((int (*)(void))dlsym(dlopen(paths[i], RTLD_NOW), "run"))() == 8);
}
"""


def test_each_opened_library_keeps_its_own_runtime():
    plugins = [compile_text(PLUGIN, "plugin.c", build, shared=True)
               for build in (GOMP, GCC_ON_LIBOMP, LIBOMP)]
    run = record_openmp(compile_text(OPENER), *plugins)
    assert run.stderr == ""
    expect_calls(run.profile, {f"main/{caller}/{region('team')}/omp critical": 6
                               for caller in ("loaded", "run")})


LOCKING = """
#include <omp.h>
int run(void)
{
    omp_lock_t lock;
    int sum = 0;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        omp_set_lock(&lock);
        sum += 4;
        omp_unset_lock(&lock);
    }
    return sum;
}
"""


@pytest.mark.parametrize("kind", ["_lock", "_nest_lock"])
@pytest.mark.parametrize("is_linked", [True, False])
@pytest.mark.parametrize("build, other", [(GOMP, LIBOMP), (LIBOMP, GOMP)], ids=str)
def test_a_lock_is_set_by_the_runtime_that_made_it(build, other, is_linked, kind):
    source = LOCKING.replace("_lock", kind)
    library = compile_text(source, "library.c", other, shared=True)
    flags = ["-Wl,--no-as-needed", *([library] if is_linked else [])]
    program = compile_text(OPENER + source, "app.c", build, flags=flags)
    profile = record_openmp(program, library).profile
    assert sum(node.calls for node in profile.nodes if node.name == f"omp_set{kind}") == 2


def test_a_missing_or_unknown_runtime_gets_one_warning():
    source = "int omp_get_num_threads(void) { return 1; }"
    other = compile_text(source, "other.c", instrument=False, shared=True)
    weak = compile_text("__attribute__((weak)) void omp_set_lock(int *);\n"
                        "int main(void) { if (omp_set_lock) omp_set_lock(0); }")
    for variables, words in (({}, "no shared OpenMP runtime"),
                             ({"LD_PRELOAD": other}, "neither libgomp nor libomp")):
        run = record_openmp(weak, env=variables)
        assert len(run.stderr.splitlines()) == 1 and words in run.stderr
        assert run.profile.calls("main") == 1
        assert words in treeprof("report", run.file).stdout


def test_the_wrappers_do_no_harm_without_the_option_or_the_shim():
    program = compile_openmp("constructs.c", LIBOMP)
    output, library = execute(program, env=PASSIVE).stdout, BUILD / "libtreeprof-openmp.so"
    assert execute(program, env={"LD_PRELOAD": library, **PASSIVE}).stdout == output
    run = record(program, env={"LD_PRELOAD": f"{SHIM}:{library}", **PASSIVE})
    assert run.stdout == output and not run.profile.named("omp barrier")


MANY_TASKS = r"""
void GOMP_task(void *, void *, void *, long, long, _Bool, unsigned, void *, int, void *);
extern char bodies[];
__asm__(".text\nbodies: .rept 9000\nret\n.balign 4\n.endr");
int main(void)
{
    for (int i = 0; i < 9000; i++)
        GOMP_task(bodies + 4 * i, 0, 0, 0, 1, 0, 0, 0, 0, 0);
}
"""


def test_too_many_constructs():
    run = record_openmp(compile_text(MANY_TASKS, build=GOMP))
    assert run.stderr.count("too many OpenMP constructs") == 1
    assert 8000 < sum(node.calls for node in run.profile.nodes if node.kind == "region") <= 8192


@each_runtime
def test_a_run_without_the_option_says_that_it_exists(build):
    run = record_with_run(compile_openmp("constructs.c", build), env=PASSIVE)
    assert "--with openmp" in treeprof("report", run.file).stdout
    run = record_with_run(compile_text("int main(void) { return 0; }", build=build))
    assert "OpenMP" not in treeprof("report", run.file).stdout + run.stderr
