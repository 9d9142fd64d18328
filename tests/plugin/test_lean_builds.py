"""Programs built with `flags --lean`: they behave as without, and their trees are true."""
from pathlib import Path

import pytest

from support import (CACHE, LEAN, LEAN_BUILDS, ROOT, TESTS, Build, compile_program, compile_text,
                     execute, expect_tree, record)
from support.shim import assert_no_repairs


def lean(level="-O2", *flags, compiler="gcc"):
    """gcc checks its own data after each pass, so it notices a plugin that leaves them wrong."""
    return Build(compiler, level, ("-fchecking", *flags), lean=True)


VERSIONS = [lean(), lean(compiler="gcc-11"), lean(compiler=str(CACHE / "gcc/bin/gcc"))]
LTO = lean("-O2", "-flto")
JUMPING = [*VERSIONS, lean("-O3"), lean("-Os", "-fPIC"), LTO]
OTHERS = [lean("-O0"), lean("-Og"), lean("-O1", "-fsanitize=address,undefined"),
          lean("-O2", "-fsanitize=thread"),
          lean("-O2", "-fnon-call-exceptions", "-D_FORTIFY_SOURCE=2")]
STEPS = 1_000_000  # As calls, they would need more than the usual 8 MiB of stack.


def each(builds):
    return pytest.mark.parametrize("build", builds, ids=lambda build: str(build).split("/")[-1])


def record_lean(program, *arguments, **settings):
    return record(program, *arguments, env={"ASAN_OPTIONS": "verify_asan_link_order=0"}, **settings)


@each([*VERSIONS, lean("-O3"), LTO])
def test_the_demo_keeps_its_whole_tree(build):
    expect_tree(record(compile_program(ROOT / "examples/demo.c", build=build)).profile, """
        main
          fetch_batch x20
            wait_for_server x20
            decode x20
          analyse_batch x20
            count_primes x20
            median x20
              shell_sort x20
    """)


def test_small_functions_vanish_unless_they_call_the_system():
    program = compile_text("""
        #include <unistd.h>
        static int twice(int x) { return 2 * x; }
        static long fetch(char *byte, long size) { return read(0, byte, size); }
        int main(int argc, char **argv)
        {
            char byte;
            return fetch(&byte, argc) + fetch(&byte, twice(argc) - 1);
        }""", build=lean("-O2", "-D_FORTIFY_SOURCE=2"))
    expect_tree(record(program).profile, "main\n  fetch x2")


@each(JUMPING)
def test_endless_tail_calls_stay_jumps_and_others_keep_their_callers(build):
    program = compile_program("plugin/chains.c", "plugin/chains_other.c", build=build)
    run = record(program, STEPS)
    assert run.stdout == execute(program, STEPS).stdout == f"1 42 {STEPS * (STEPS + 1) // 2}\n"
    assert_no_repairs(run.profile)
    expect_tree(run.profile, """
        main
          endless
            ...
          pass_on x100
            call_in_other_file x100
              give_up x100
                leaf x100
          make x100
            make_in_other_file x100
    """)
    counts = {name: run.profile.calls(name) for name in ("is_odd", "ping_in_other_file", "branch")}
    assert set(counts.values()) == {STEPS // 2}, counts
    assert max(node.depth for node in run.profile.nodes) < 100


def assert_cycle_ends(program, detour="none"):
    assert execute(program, STEPS, detour).stdout == "42\n"
    profile = record(program, 1000, detour).profile
    assert profile.calls("ping") == (2001 if detour == "reenter" else 1001)
    assert max(node.depth for node in profile.nodes) < 100


@each([*VERSIONS, LTO])
@pytest.mark.parametrize("detour", ["tail-call", "return", "reenter", "longjmp"])
def test_other_calls_between_endless_tail_calls(build, detour):
    program = compile_program("plugin/cycle.c", "plugin/cycle_other.c", build=build)
    assert_cycle_ends(program, detour)


@pytest.mark.parametrize("is_lean", [False, True])
@pytest.mark.parametrize("detour", ["tail-call", "return", "reenter"])
def test_endless_tail_calls_through_a_library(is_lean, detour):
    library = compile_program("plugin/cycle_other.c", build=lean(), instrument=is_lean, shared=True)
    assert_cycle_ends(compile_program("plugin/cycle.c", build=lean(), flags=[library]), detour)


@pytest.mark.parametrize("callee", ["AS_SYSTEM_HEADER", "WEAK_DEFAULT", "IFUNC"])
def test_endless_tail_calls_of_a_callee_that_seems_to_make_none(callee):
    assert_cycle_ends(compile_program("plugin/cycle.c", "plugin/cycle_other.c", build=lean(),
                                      flags=[f"-D{callee}"]))


@pytest.mark.parametrize("flag, allocations", [
    ("-fPIC", 1), ("-ftls-model=initial-exec", 0), ("-fno-optimize-sibling-calls", 0)])
def test_the_manuals_flags_keep_a_loaded_library_from_allocating(flag, allocations):
    source = "long pass_on(long (*callee)(long)) { return callee(1); }"
    library = compile_text(source, build=lean("-O2", flag), shared=True)
    program = compile_program("plugin/first_call.c", instrument=False)
    assert int(execute(program, library).stdout) == allocations


@each([*VERSIONS, lean("-O0"), LTO])
def test_resolvers_and_marked_functions_get_no_hooks(build):
    program = compile_program("plugin/spared.c", build=build, flags=["-Wl,-z,now"])
    names = {node.name.partition(".")[0] for node in record(program).profile.nodes}
    assert names == {"main", "leaf", "fast", "cloned"}


@each([*JUMPING, *OTHERS])
def test_cxx(build):
    program = compile_program("plugin/language.cpp", build=build,
                              flags=["-static-libstdc++", "-static-libgcc"])
    profile = record_lean(program).profile
    assert_no_repairs(profile)  # With a static runtime, the shim sees no catch.
    expect_tree(profile, """
        main
          Box::Box ?
            ...
          catcher x3
            guarded x3
              catches_another_type x3
                thrower x3
              released x3
            handled x3
          Box::draw x3
          Box::self x3
          twin_a x3
          twin_b x3
          counted x3
          void tagged<int> x0
          void tagged<int>[5] x3
    """)
    assert profile.find("main/counted").counters == {"items": 6}


@pytest.mark.parametrize("flags", [(), ("-flto",)], ids=str)
def test_clang_keeps_annotated_functions_and_calls_through_thunks(flags):
    build = Build("clang", flags=("-Werror", *flags), lean=True)
    profile = record(compile_program("plugin/language.cpp", build=build)).profile
    assert profile.calls("Box::draw") == profile.calls("Box::self") == 3
    assert sum(node.counters["items"] for node in profile.named("counted")) == 6


@each([*VERSIONS, LTO, Build("clang", lean=True)])
def test_coroutines_with_symmetric_transfer(build):
    program = compile_program("plugin/transfer.cpp", build=build, flags=["-std=c++20"])
    profile = record(program, STEPS).profile
    assert_no_repairs(profile)
    assert profile.calls("step") == STEPS
    assert max(node.depth for node in profile.nodes) < (40 if build == LTO else 4)


def test_openmp_region():
    profile = record(compile_program("plugin/parallel.c", build=lean("-O2", "-fopenmp"))).profile
    items = profile.named("item")
    assert [node.calls for node in items] == [5, 5]
    assert all("omp" in node.path[-2].lower() for node in items)


@each([lean(compiler="gfortran"), lean("-O0", compiler="gfortran")])
def test_fortran(build):
    program = compile_program("plugin/solver.f90", build=build, flags=["-fno-inline"])
    run = record(program)
    assert run.stdout == execute(program).stdout
    assert sorted(node.calls for node in run.profile.nodes) == [1, 1, 1, 200000, 200000, 200000]


def test_fortran_tail_calls():
    source = """
        recursive subroutine ping(n)
          integer, value :: n
          interface
            subroutine pong(n) bind(c)
              integer, value :: n
            end subroutine
          end interface
          if (n > 0) call pong(n - 1)
        end subroutine"""
    caller = f"""void ping_(int); void pong(int n) {{ ping_(n); }}
        int main(void) {{ ping_({STEPS}); return 0; }}"""
    part = compile_text(source, "ping.f90", lean(compiler="gfortran"), flags=["-c"])
    assert record(compile_text(caller, build=LEAN, flags=[part])).profile.calls("pong") == STEPS


@each([*VERSIONS, lean("-O2", "-ffat-lto-objects")])
def test_an_lto_link_without_the_flags_is_warned_of(build):
    flags = [build.compiler, "-O2", "-flto", *build.flags]
    sources = TESTS / "plugin/chains.c", TESTS / "plugin/chains_other.c"
    lean_flags = [*flags, *build.instrumentation()]
    assert not execute(*lean_flags, f"-I{TESTS}/support", "-c", *sources).stderr
    assert not execute(*lean_flags, "chains.o", "chains_other.o").stderr
    assert record(Path("a.out").resolve(), 10).profile.calls("leaf") == 100
    assert execute(*flags, "chains.o", "chains_other.o").stderr.count("flags --lean") == 1


def test_a_leftover_flag_counts_nothing_twice():
    program = compile_program("plugin/parallel.c", build=LEAN, flags=["-finstrument-functions"])
    expect_tree(record(program).profile, "main\n  item x10")


def test_c99_inline_needs_no_definition():
    source = "inline int one(void) { return 1; }\nint main(void) { return one() - 1; }"
    for build in LEAN_BUILDS:
        expect_tree(record(compile_text(source, build=build)).profile, "main")
