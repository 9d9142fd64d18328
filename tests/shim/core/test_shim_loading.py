"""Libraries that come and go, other preloads, and what the shim itself brings along."""
import shutil
from pathlib import Path

import pytest

from support import (SHIM, TESTS, Build, compile_program, execute, expect_tree, noted, record,
                     require_file)
from support.shim import BASIC_TREE, assert_no_repairs, each_build, each_mode


def plugin(name, build):
    return compile_program("shim/core/plugin.c", build=build, shared=True, flags=[f"-DNAME={name}"],
                           name=f"lib{name}.so")


@each_build
@each_mode
def test_another_library_at_the_same_address(build, mode):
    one, two = plugin("one", build), plugin("two", build)
    run = record(compile_program("shim/core/plugin_host.c", build=build), one, two, one, mode=mode)
    expect_tree(run.profile, """
        main
          use x3
            run x6
              inside_one x4
              inside_two x2
          after
    """)
    calls = {(node.module, child.name): node.calls
             for node in run.profile.named("run") for child in node.children}
    assert calls == {("libone.so", "inside_one"): 4, ("libtwo.so", "inside_two"): 2}
    assert noted("addresses") < 3, "no address was reused, so this proves nothing"


@pytest.mark.slow
def test_recording_stops_past_the_limit_of_unloaded_libraries():
    shutil.copy(plugin("one", Build()), "one.so")
    paths = [f"./{number}" for number in range(10_010)]
    for path in paths:
        Path(path).symlink_to("one.so")
    run = record(compile_program("shim/core/plugin_host.c"), *paths)
    assert run.stderr.count("recording is stopped: the program has unloaded over 10,000") == 1
    assert len(run.stdout.split()) == 2 * len(paths)
    assert run.profile.calls("run") == 2 * 10_001


@each_build
@each_mode
def test_a_library_finds_its_neighbour_through_origin(build, mode):
    Path("plugins").mkdir()
    shutil.copy(plugin("neighbour", build), "plugins")
    opener = shutil.copy(compile_program("shim/core/plugin_neighbour.c", build=build, shared=True,
                                         flags=["-Wl,-rpath,$ORIGIN"]), "plugins")
    run = record(compile_program("shim/core/plugin_host.c", build=build), opener, mode=mode)
    assert run.stdout == "1\n1\n"
    expect_tree(run.profile, """
        main
          use
            run x2
              run x2
                inside_neighbour x2
          after
    """)


def test_a_library_loaded_after_the_main_thread_has_ended():
    Path("plugins").mkdir()
    shutil.copy(plugin("one", Build()), "plugins")
    run = record(compile_program("shim/core/loads_after_main.c"))
    assert run.profile.find("worker/run/inside_one").calls == 1


@each_build
@each_mode
@pytest.mark.parametrize("flags", [[], ["-static-libstdc++"]], ids=["shared", "static"])
def test_a_c_program_with_a_plugin_that_throws(build, mode, flags):
    library = compile_program("shim/core/plugin_throws.cpp", build=build, shared=True, flags=flags)
    other = shutil.copy(library, "./libcopy.so")
    run = record(compile_program("shim/core/plugin_host.c", build=build), library, other, mode=mode)
    assert (run.stdout, run.stderr) == ("42\n" * 4, "")
    expect_tree(run.profile, """
        main
          use x2
            run x4
              middle x4
                thrower x4
              handled x4
          after
    """)


@each_build
@pytest.mark.parametrize("order", [1, -1], ids=["static first", "shared first"])
def test_plugins_with_different_cplusplus_runtimes(build, order):
    libraries = [compile_program("shim/core/plugin_rethrows.cpp", build=build, shared=True,
                                 flags=["-Wl,-z,nodelete", *flags])
                 for flags in (["-static-libstdc++"], [])]
    run = record(compile_program("shim/core/plugin_host.c", build=build), *libraries[::order])
    assert (run.stdout, run.stderr) == ("42\n" * 4, "")


@each_build
@each_mode
def test_a_library_that_starts_before_the_shim_and_ends_after_it(build, mode):
    library = compile_program("shim/core/early_library.c", build=build, shared=True)
    program = compile_program(TESTS / "shim/cases/basic.c", build=build,
                              flags=["-Wl,--no-as-needed", library])
    run = record(program, mode=mode)
    expect_tree(run.profile, BASIC_TREE + """
    library_starts
      leaf
    library_ends
      leaf
    """)
    assert run.profile.process.complete and run.profile.process.mode == mode


@each_build
@each_mode
@pytest.mark.parametrize("order", [1, -1], ids=["after", "before"])
def test_jemalloc_preloaded(build, mode, order):
    jemalloc = require_file(execute("gcc", "-print-file-name=libjemalloc.so.2").stdout.strip())
    preload = ":".join(map(str, [SHIM, jemalloc][::order]))
    run = record(compile_program("shim/core/many_threads.c", build=build), 3, 4, mode=mode,
                 env={"LD_PRELOAD": preload})
    assert run.stderr == ""
    expect_tree(run.profile, "main\n" + "--- thread\nworker\n  leaf x2\n" * 12)
    assert_no_repairs(run.profile)


def test_the_shim_needs_libc_alone():
    needed = {line.split()[1] for line in execute("objdump", "-p", SHIM).stdout.splitlines()
              if line.split()[:1] == ["NEEDED"]}
    assert {name for name in needed if not name.startswith("ld-linux")} == {"libc.so.6"}


def test_the_shim_starts_no_thread():
    run = record(compile_program("shim/core/many_threads.c"), 0, 1)
    assert run.profile.calls("main") == noted("threads") == 1


def test_the_shim_exports_only_these():
    lines = execute("nm", "--dynamic", "--defined-only", SHIM).stdout.splitlines()
    names = {line.split()[-1].partition("@")[0] for line in lines}
    assert {name for name in names if not name.startswith("treeprof_private_")} == {
        "__cyg_profile_func_enter", "__cyg_profile_func_exit", "treeprof_api",
        "longjmp", "_longjmp", "siglongjmp", "__longjmp_chk", "__cxa_begin_catch",
        "swapcontext", "setcontext", "makecontext", "vfork", "_Fork", "dlclose",
        "setjmp", "_setjmp", "__sigsetjmp", "pthread_setname_np",
        "_exit", "_Exit", "execl", "execle", "execlp", "execv", "execve", "execveat", "execvp",
        "execvpe", "fexecve", "clone", "dlopen", "dlmopen", "pthread_key_create", "tss_create",
        "setrlimit", "setrlimit64", "prlimit", "prlimit64", "__asan_default_options",
    }
