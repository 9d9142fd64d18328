"""The shim, built for another system, in a folder of its own below the build's."""
import fcntl
import functools
from pathlib import Path

from .paths import BUILD, ROOT
from .process import execute


@functools.cache
def other_shim(name: str, *options: str, cross_file: str | None = None) -> Path:
    """`options` are meson's, and `cross_file` is the text of one."""
    folder = BUILD / name
    with open(BUILD / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if cross_file:
            (BUILD / f"{name}.ini").write_text(cross_file)
            options += (f"--cross-file={BUILD / name}.ini",)
        if (folder / "build.ninja").exists():
            options += ("--reconfigure",)
        execute("meson", "setup", "-Dshim_only=true", "-Dwerror=true", *options, folder, ROOT,
                timeout=600)
        execute("ninja", "-C", folder, timeout=600)
    return folder / "libtreeprof.so"
