"""Containers made with unshare, and programs that wait at a known point."""
import contextlib
import subprocess
from pathlib import Path
from typing import Iterator

from .paths import SHIM, TREEPROF
from .process import Argument, Variables, environment, execute
from .tools import missing, require_tool


def namespaces(script: str = ":") -> list[Argument]:
    """The start of a command that runs in new namespaces, as PID 1, after a shell script."""
    start: list[Argument] = [require_tool("unshare"), "--map-root-user", "--pid", "--kill-child",
                             "--mount-proc"]
    if execute(*start, "true", status=None).status != 0:
        missing("permission to make user, PID and mount namespaces")
    return [*start, "sh", "-ec", f'{script}\nexec "$@"', "sh"]


def container(program: Path) -> list[Argument]:
    """The same with a root of its own: the program is /app, and ./data is its folder /data."""
    for folder in "root", "data":
        Path(folder).mkdir(exist_ok=True)
    shared = {"/usr", "/bin", "/lib", "/lib64", "/dev", "/proc", SHIM.parent, TREEPROF.parent}
    return namespaces(f"""
        mount -t tmpfs none root
        mkdir root/data root/tmp root/old
        for folder in {" ".join(f"'{folder}'" for folder in shared)}; do
            test -d "$folder" || continue
            mkdir -p "root$folder"
            mount --rbind "$folder" "root$folder"
        done
        mount --bind data root/data
        cp '{program}' root/app
        PATH=$PATH:/usr/sbin:/sbin
        pivot_root root root/old
        cd /data""")


@contextlib.contextmanager
def paused(*command: Argument, env: Variables | None = None) -> Iterator[subprocess.Popen[str]]:
    """Starts a command that prints "ready" and then reads a line. It goes on at the block's end."""
    pipe = subprocess.PIPE
    with subprocess.Popen([str(word) for word in command], env=environment(env), text=True,
                          stdin=pipe, stdout=pipe, stderr=pipe) as child:
        try:
            assert child.stdout and child.stdout.readline() == "ready\n", child.communicate()
            yield child
        finally:
            if child.returncode is None:
                child.communicate(timeout=60)


def innermost_child(pid: int) -> int:
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return innermost_child(int(children[0])) if children else pid
