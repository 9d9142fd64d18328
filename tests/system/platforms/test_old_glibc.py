"""Built against glibc 2.34, as in RHEL 9, and run on it."""
import platform

import pytest

from support import CACHE, Build, compile_program, execute, record, require_file
from support.case import CASES
from support.other_builds import other_shim
from support.shim import warnings

pytestmark = [pytest.mark.slow,
              pytest.mark.skipif(platform.machine() != "x86_64", reason="the glibc is x86-64's")]

SYSROOT = CACHE / "glibc-2.34/x86_64-conda-linux-gnu/sysroot"
FLAGS = (f"--sysroot={SYSROOT}", f"-B{SYSROOT}/usr/lib64", f"-L{SYSROOT}/usr/lib64")
OLD = Build("gcc", "-O2", (*FLAGS, f"-Wl,--dynamic-linker={SYSROOT}/lib64/ld-linux-x86-64.so.2",
                           f"-Wl,--disable-new-dtags,-rpath={SYSROOT}/lib64"))


@pytest.fixture(autouse=True)
def sysroot():
    require_file(SYSROOT)


def old_shim():
    """With control-flow protection, as RHEL builds everything."""
    flags = " ".join(FLAGS)
    return other_shim("glibc-2.34", f"-Dc_args={flags} -fcf-protection", f"-Dc_link_args={flags}")


def record_on_old(*command, **settings):
    return record(*command, env={"LD_PRELOAD": old_shim()}, **settings)


def test_the_libraries_are_marked_as_protected():
    for library in old_shim().parent.glob("*.so"):
        assert "IBT, SHSTK" in execute("readelf", "--notes", library).stdout, library


@pytest.mark.parametrize("mode", ["exact", "adaptive"])
@pytest.mark.parametrize("name", ["basic", "longjmp_family", "fork_kinds", "thread_names"])
def test_case(name, mode):
    [case] = [case for case in CASES if str(case) == name]
    case.check(OLD, mode, execute, record_on_old)


def test_a_library_that_takes_the_place_of_another():
    one, two = (compile_program("shim/core/plugin.c", shared=True, build=OLD, name=f"lib{name}.so",
                                flags=[f"-DNAME={name}"]) for name in ("one", "two"))
    program = compile_program("shim/adaptive/child_reloads.c", build=OLD)
    run = record_on_old(program, one, two, mode="adaptive")
    assert run.stdout == "1\n", "no address was reused, so this proves nothing"
    assert {(node.name, node.module) for node in run.profile.nodes if "inside" in node.name} == {
        ("inside_one", one.name), ("inside_two", two.name)}


def test_samples_while_other_threads_load_and_unload():
    library = compile_program("shim/sampling/bare.c", shared=True, build=OLD, instrument=False)
    program = compile_program("system/platforms/reloads.c", build=OLD)
    run = record_on_old(program, library, sample="cpu", interval="1ms")
    assert run.stdout == "2.34\n" and not warnings(run)
    assert run.profile.find("reload/dlopen").cpu_ns > 0
