"""Runs programs with a known environment and a timeout."""
import contextlib
import os
import shlex
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Mapping

from .paths import BUILD, TREEPROF

Argument = str | int | Path
Variables = Mapping[str, Argument | None]

TIMEOUT_SECONDS = 120


@dataclass
class Result:
    status: int  # -N after signal N.
    stdout_bytes: bytes
    stderr: str
    pid: int

    @property
    def stdout(self) -> str:
        return self.stdout_bytes.decode(errors="surrogateescape")


def environment(changes: Variables | None = None) -> dict[str, str]:
    """Ours, without the settings that steer treeprof, plus `changes`. None removes a variable."""
    variables: dict[str, Argument | None] = {
        name: value for name, value in os.environ.items()
        if not name.startswith(("TREEPROF_", "LD_PRELOAD", "DEBUGINFOD_", "COLUMNS"))}
    variables["XDG_CACHE_HOME"] = BUILD / "test-cache"  # Where the gcc plugin is kept.
    variables.update(changes or {})
    return {name: str(value) for name, value in variables.items() if value is not None}


def execute(*command: Argument, status: int | None = 0, env: Variables | None = None,
            stdin: str | bytes = b"", timeout: float = TIMEOUT_SECONDS, **options: Any) -> Result:
    """Runs a command and checks its status, unless that is None. `options` go to Popen.

    Returns once every descendant has closed the output. A timeout kills them all.
    """
    words = [str(word) for word in command]
    pipe = subprocess.PIPE
    options = {"stdout": pipe, "stderr": pipe, "start_new_session": True, **options}
    with subprocess.Popen(words, env=environment(env), stdin=pipe, **options) as child:
        try:
            out, err = child.communicate(stdin.encode() if isinstance(stdin, str) else stdin,
                                         timeout)
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            raise
    result = Result(child.returncode, out or b"", (err or b"").decode(errors="replace"), child.pid)
    if status is not None and result.status != status:
        raise AssertionError(f"{shlex.join(words)}: status {result.status}, not {status}\n"
                             f"{result.stdout[-2000:]}{result.stderr[-4000:]}")
    return result


def treeprof(*arguments: Argument, **options: Any) -> Result:
    """Runs the command, with the options of execute(). A sanitizer's report is a failure."""
    result = execute(TREEPROF, *arguments, **options)
    for sign in ("ERROR: AddressSanitizer", "ERROR: LeakSanitizer", ": runtime error: "):
        if sign in result.stderr:
            raise AssertionError(result.stderr)
    return result
