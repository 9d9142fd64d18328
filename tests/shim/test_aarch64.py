"""The shim, cross-built for aarch64, runs the tree cases under qemu-user."""
import fcntl
import platform

import pytest

from support import BUILD, ROOT, Build, execute, record, require_tool
from support.case import CASES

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


@pytest.mark.parametrize("case, build, mode", [
    pytest.param(case, build, mode, id=f"{case}-{build.level}-{mode}")
    for case in CASES if "native" not in case.options
    for build, mode in ((Build(f"{TRIPLE}-gcc", "-O0"), "count"),
                        (Build(f"{TRIPLE}-gcc", "-O2"), "exact"))
    if case.applies(build, mode)])
def test_case(shim, case, build, mode):
    # Without G_SLICE, qemu itself can deadlock when a threaded program forks.
    variables = {"G_SLICE": "always-malloc", "LD_PRELOAD": None}
    qemu = (require_tool("qemu-aarch64"), "-L", f"/usr/{TRIPLE}")

    def run_plain(program, **options):
        return execute(*qemu, program, env=variables, **options)

    def run_recorded(program, **options):
        return record(*qemu, "-E", f"LD_PRELOAD={shim}", program, env=variables, **options)

    case.check(build, mode, run_plain, run_recorded)
