"""Runs a program under the shim, each time into a new folder."""
import functools
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable

from .paths import SHIM
from .process import Argument, Result, Variables, execute, treeprof
from .profile import Profile, load

NOTES = "notes.txt"


@dataclass
class Recording(Result):
    folder: Path

    @property
    def files(self) -> list[Path]:
        return sorted(self.folder.glob("*.treeprof"))

    @property
    def file(self) -> Path:
        assert len(self.files) == 1, f"{self.files}\n{self.stderr}"
        return self.files[0]

    @functools.cached_property
    def profile(self) -> Profile:
        """Of all the processes."""
        assert self.files, f"no profile was written\n{self.stderr}"
        return load(*self.files)


def preload_variables(**settings: Argument) -> dict[str, Argument]:
    """LD_PRELOAD and the shim's variables: max_depth=3 gives TREEPROF_MAX_DEPTH=3."""
    return {"LD_PRELOAD": SHIM,
            **{f"TREEPROF_{name.upper()}": value for name, value in settings.items()}}


def record(*command: Argument, status: int | None = 0, env: Variables | None = None,
           timeout: float = 120, stdin: str | bytes = b"", preexec_fn: Any = None,
           **settings: Argument) -> Recording:
    """Under a plain preload. `settings` are those of preload_variables()."""
    folder = _new_folder()
    settings.setdefault("output", folder / "%e.%p.treeprof")
    variables = preload_variables(**settings)
    result = execute(*command, status=status, env={**variables, **(env or {})}, timeout=timeout,
                     stdin=stdin, preexec_fn=preexec_fn)
    return Recording(**vars(result), folder=folder)


def record_with_run(*command: Argument, options: Iterable[Argument] = (),
                    **how: Any) -> Recording:
    """Under `treeprof run OPTIONS`. `how` goes to execute()."""
    folder = _new_folder()
    result = treeprof("run", "-o", folder / "%e.%p.treeprof", *options, "--", *command, **how)
    return Recording(**vars(result), folder=folder)


def noted(name: str) -> int:
    """The last figure that a program gave to note() of testing.h."""
    return int(dict(line.split() for line in Path(NOTES).read_text().splitlines())[name])


def _new_folder() -> Path:
    return Path(tempfile.mkdtemp(prefix="profiles-", dir=".")).resolve()
