"""The shim, built for another system, in a folder of its own below the build's."""
import fcntl
import functools
import zlib
from pathlib import Path
from typing import Any

from .paths import BUILD, ROOT
from .process import Argument, Result, execute
from .recording import Recording, record
from .tools import require_tool

AARCH64 = "aarch64-linux-gnu"
# Without G_SLICE, qemu itself can deadlock when a threaded program forks.
QEMU_VARIABLES = {"G_SLICE": "always-malloc", "LD_PRELOAD": None}


@functools.cache
def other_shim(name: str, *options: str, cross_file: str | None = None) -> Path:
    """`options` are meson's, and `cross_file` is the text of one."""
    # Meson keeps a folder's first compiler flags, whatever it is told later.
    name += f"-{zlib.crc32(repr((options, cross_file)).encode()):08x}"
    folder = BUILD / name
    with open(BUILD / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if cross_file:
            (BUILD / f"{name}.ini").write_text(cross_file)
            options += (f"--cross-file={BUILD / name}.ini",)
        if not (folder / "build.ninja").exists():
            execute("meson", "setup", "-Dshim_only=true", "-Dwerror=true", *options, folder, ROOT,
                    timeout=600)
        execute("ninja", "-C", folder, timeout=600)
    return folder / "libtreeprof.so"


def aarch64_shim() -> Path:
    """With branch protection, as distributions build it."""
    require_tool(f"{AARCH64}-gcc")
    return other_shim("aarch64", "-Dc_args=-mbranch-protection=standard", cross_file=f"""
[binaries]
c = '{AARCH64}-gcc'
strip = '{AARCH64}-strip'

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
""")


def qemu() -> tuple[str, ...]:
    """It signs return addresses, with a quicker cipher than the standard one."""
    return require_tool("qemu-aarch64"), "-cpu", "max,pauth-impdef=on", "-L", f"/usr/{AARCH64}"


def execute_on_aarch64(*command: Argument, **options: Any) -> Result:
    return execute(*qemu(), *command, env=QEMU_VARIABLES, **options)


def record_on_aarch64(*command: Argument, **options: Any) -> Recording:
    return record(*qemu(), "-E", f"LD_PRELOAD={aarch64_shim()}", *command, env=QEMU_VARIABLES,
                  **options)
