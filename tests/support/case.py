"""A tree case: one program whose first comment holds its options and its expected tree."""
import re
import shlex
from pathlib import Path
from typing import Any, Callable

from .compiler import Build, compile_program
from .expected import expect_tree
from .paths import TESTS
from .process import Result
from .profile import Profile
from .recording import NOTES, Recording, noted

OPTIONS = ("flags", "settings", "status", "modes", "compilers", "complete", "dropped", "warnings",
           "check", "native", "inlined", "tree", "tree gcc", "tree clang")
# These count calls that went wrong, so a case must declare them.
UNEXPECTED = ("repaired_frames", "unmatched_exits", "signal_calls", "vfork_calls")


class Case:
    def __init__(self, source: Path) -> None:
        self.source = source
        self.options: dict[str, str] = {}
        comment = source.read_text().partition("*/")[0]
        text = re.sub(r"^(/\*| \*) ?", "", comment, flags=re.M)
        # A value goes on over indented lines. Prose has capitals, so it is no option.
        for name, value in re.findall(r"^([a-z]+(?: gcc| clang)?):(.*(?:\n  .*)*)", text, re.M):
            assert name in OPTIONS, f"{source}: '{name}' is none of {OPTIONS}"
            self.options[name] = f"{self.options.get(name, '')}\n{value}"
        self._plain_runs: dict[Path, Result] = {}

    def __str__(self) -> str:
        return self.source.stem

    def words(self, option: str, default: str = "") -> list[str]:
        return shlex.split(self.options.get(option, default))

    def applies(self, build: Build, mode: str) -> bool:
        return (mode in self.words("modes", mode)
                and _family(build) in self.words("compilers", _family(build)))

    def check(self, build: Build, mode: str, run_plain: Callable[..., Result],
              run_recorded: Callable[..., Recording]) -> None:
        program = compile_program(self.source, build=build,
                                  flags=["-D_GNU_SOURCE", *self.words("flags")])
        status = int(self.words("status", "0")[0])
        settings = dict(word.split("=", 1) for word in self.words("settings"))
        if program not in self._plain_runs:
            self._plain_runs[program] = run_plain(program, status=status)
        plain = self._plain_runs[program]
        Path(NOTES).unlink(missing_ok=True)
        run = run_recorded(program, status=status, mode=mode, **settings)
        assert run.stdout == plain.stdout
        self._check_stderr(run.stderr, plain.stderr)
        tree = self.options.get(f"tree {_family(build)}") or self.options["tree"]
        expect_tree(run.profile, tree, absent=self.words("inlined") if build.lean else ())
        self._check_processes(run.profile)
        self._check_expressions(run.profile, build, mode)

    def _check_stderr(self, recorded: str, plain: str) -> None:
        lines = recorded.splitlines()
        warnings = [line for line in lines if line.startswith("treeprof:")]
        assert str(len(warnings)) in self.words("warnings", "0"), recorded
        assert [line for line in lines if line not in warnings] == plain.splitlines()

    def _check_processes(self, profile: Profile) -> None:
        complete = sorted(str(process.complete).lower() for process in profile.processes)
        assert complete == sorted(self.words("complete", "true " * len(complete)))
        for process in profile.processes:
            for key in set(UNEXPECTED) - set(self.words("dropped")):
                assert not process.dropped.get(key), process.dropped

    def _check_expressions(self, profile: Profile, build: Build, mode: str) -> None:
        names: dict[str, Any] = {
            "profile": profile, "find": profile.find, "calls": profile.calls, "ms": 10**6,
            "dropped": lambda key: sum(each.dropped.get(key, 0) for each in profile.processes),
            "noted": noted,
            "lean": build.lean,
            "timed": mode != "count",
            "retired": any(thread.retired for thread in profile.threads),
        }
        for expression in filter(str.strip, self.options.get("check", "").splitlines()):
            assert eval(expression.strip(), names), f"{expression}\n{profile.outline()}"


def _family(build: Build) -> str:
    return "clang" if "clang" in build.compiler else "gcc"


CASES = [Case(source) for source in sorted((TESTS / "shim/cases").iterdir())
         if source.suffix in (".c", ".cc", ".cpp")]
