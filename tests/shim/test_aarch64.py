"""The shim, cross-built for aarch64, runs the tree cases under qemu-user."""
import fcntl
import functools
import platform

import pytest

from support import BUILD, ROOT, Build, compile_program, execute, record, require_tool
from support.case import CASES
from support.compiler import KEEP_CALLS

pytestmark = [pytest.mark.slow,
              pytest.mark.skipif(platform.machine() == "aarch64", reason="the cases ran natively")]

TRIPLE = "aarch64-linux-gnu"
CROSS_FILE = f"""
[binaries]
c = '{TRIPLE}-gcc'
strip = '{TRIPLE}-strip'

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
"""


@pytest.fixture(scope="session")
def shim():
    require_tool(f"{TRIPLE}-gcc")
    folder = BUILD / "aarch64"
    with open(BUILD / "aarch64.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        (BUILD / "aarch64.ini").write_text(CROSS_FILE)
        again = ["--reconfigure"] if (folder / "build.ninja").exists() else []
        execute("meson", "setup", *again, "--cross-file", BUILD / "aarch64.ini",
                "-Dshim_only=true", "-Dwerror=true", folder, ROOT, timeout=600)
        execute("ninja", "-C", folder, timeout=600)
    return folder / "libtreeprof.so"


# Without G_SLICE, qemu itself can deadlock when a threaded program forks.
VARIABLES = {"G_SLICE": "always-malloc", "LD_PRELOAD": None}
LEAN = Build(f"{TRIPLE}-gcc", "-O2", KEEP_CALLS, lean=True)


def qemu():
    return require_tool("qemu-aarch64"), "-L", f"/usr/{TRIPLE}"


def run_plain(*command, **options):
    return execute(*qemu(), *command, env=VARIABLES, **options)


def run_recorded(shim, *command, **options):
    return record(*qemu(), "-E", f"LD_PRELOAD={shim}", *command, env=VARIABLES, **options)


@pytest.mark.parametrize("case, build, mode", [
    pytest.param(case, build, mode, id=f"{case}-{'lean' * build.lean}{build.level}-{mode}")
    for case in CASES if "native" not in case.options
    for build, mode in ((Build(f"{TRIPLE}-gcc", "-O0"), "count"),
                        (Build(f"{TRIPLE}-gcc", "-O2"), "exact"), (LEAN, "exact"))
    if case.applies(build, mode)
    and (not build.lean or str(case).startswith(("throw", "longjmp", "odd_frames")))])
def test_case(shim, case, build, mode):
    case.check(build, mode, run_plain, functools.partial(run_recorded, shim))


def test_lean_build_keeps_endless_tail_calls(shim):
    program = compile_program("plugin/chains.c", "plugin/chains_other.c", build=LEAN)
    profile = run_recorded(shim, program, 1_000_000, mode="count").profile
    assert profile.calls("is_odd") == profile.calls("branch") == 500_000
    assert profile.find("main/make/make_in_other_file").calls == 100
