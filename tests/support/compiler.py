"""Compiles test programs, and keeps them in the build folder until an input changes."""
import fcntl
import functools
import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

from .paths import BUILD, ROOT, TESTS
from .process import Argument, execute, treeprof
from .tools import missing, require_tool

INSTRUMENT = "-finstrument-functions"
STORE = BUILD / "test-programs"
INCLUDE_FOLDERS = (ROOT / "include", TESTS, TESTS / "support")


@dataclass(frozen=True)
class Build:
    compiler: str = "gcc"  # The C driver; C++ sources get its sibling.
    level: str = "-O2"
    flags: tuple[str, ...] = ()
    lean: bool = False  # Instruments with `treeprof flags --lean`.

    def __str__(self) -> str:
        return "".join((self.compiler, "-lean" * self.lean, self.level, *self.flags))

    def driver(self, cplusplus: bool) -> str:
        if not cplusplus:
            return self.compiler
        folder, slash, name = self.compiler.rpartition("/")
        return folder + slash + name.replace("clang", "clang++").replace("gcc", "g++")

    def instrumentation(self) -> list[str]:
        return lean_flags(self.compiler) if self.lean else [INSTRUMENT]


@functools.cache
def lean_flags(compiler: str) -> list[str]:
    result = treeprof("flags", "--lean", require_tool(compiler))
    if "has no plugin headers" in result.stderr:
        missing(f"the package with the plugin headers of {compiler}")
    assert not result.stderr
    return result.stdout.split()


def without_plugin_headers(compiler: str) -> Path:
    """A script, in the current folder, that acts as the compiler would without that package."""
    script = Path("bare-cc").resolve()
    script.write_text('#!/bin/sh\n[ "$1" = -print-file-name=plugin ] && exec echo plugin\n'
                      f'exec {require_tool(compiler)} "$@"\n')
    script.chmod(0o755)
    return script


# Use as @pytest.mark.parametrize("build", BUILDS, ids=str).
BUILDS = [Build(compiler, level) for compiler in ("gcc", "clang") for level in ("-O0", "-O2")]
LEAN = Build(lean=True)
# At -O2, these keep the calls that the source makes, except for tail recursion.
KEEP_CALLS = ("-fno-inline", "-fno-ipa-pure-const", "-fno-ipa-modref")
LEAN_BUILDS = [LEAN, Build("clang", lean=True)]


def compile_program(*sources: str | Path, build: Build = Build(), flags: Iterable[Argument] = (),
                    instrument: bool | str = True, shared: bool = False,
                    name: str | None = None) -> Path:
    """Compiles and links sources (absolute, or under tests/) with -g and -pthread.

    `flags` come last, so they may name libraries, or be -c. `instrument` may be another flag.
    Other tests share the result: copy it before you change it.
    """
    paths = [TESTS / source for source in sources]
    driver = require_tool(build.driver(any(path.suffix in (".cc", ".cpp") for path in paths)))
    command = [driver, "-g", build.level, "-pthread", *build.flags]
    command += [f"-I{folder}" for folder in INCLUDE_FOLDERS]
    if instrument:
        command += build.instrumentation() if instrument is True else [str(instrument)]
    if shared:
        command += ["-shared", "-fPIC"]
    command += [str(word) for word in (*paths, *flags)]
    name = name or (f"lib{paths[0].stem}.so" if shared else paths[0].stem)
    return _build_once(command, STORE / _fingerprint(command, paths) / name)


def compile_text(text: str, filename: str = "program.c", build: Build = Build(),
                 flags: Iterable[Argument] = (), instrument: bool | str = True,
                 shared: bool = False) -> Path:
    """compile_program() for source that a test holds or generates."""
    source = STORE / hashlib.sha256(text.encode()).hexdigest()[:20] / filename
    source.parent.mkdir(parents=True, exist_ok=True)
    with open(source.parent / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not source.exists():
            source.write_text(text)
    return compile_program(source, build=build, flags=flags, instrument=instrument, shared=shared)


def _build_once(command: list[str], output: Path) -> Path:
    output.parent.mkdir(parents=True, exist_ok=True)
    finished = output.with_name(f".{output.name}.done")
    with open(output.parent / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (finished.exists() and output.exists()):
            execute(*command, "-o", output, cwd=output.parent, timeout=1800)
            finished.touch()
    return output


def _fingerprint(command: list[str], sources: list[Path]) -> str:
    digest = hashlib.sha256(repr((command, _version(command[0]))).encode())
    inputs: set[Path] = set()
    for source in sources:
        _add_with_headers(source, inputs)
    for path in sorted(inputs):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:20]


def _add_with_headers(path: Path, found: set[Path]) -> None:
    """Follows the includes that lie beside the source or in the project."""
    if path in found:
        return
    found.add(path)
    for header in re.findall(rb'^\s*#\s*include\s*["<]([\w./+-]+)[">]', path.read_bytes(), re.M):
        for folder in (path.parent, *INCLUDE_FOLDERS):
            if (folder / header.decode()).is_file():
                _add_with_headers((folder / header.decode()).resolve(), found)


@functools.cache
def _version(driver: str) -> str:
    return execute(driver, "--version").stdout
