"""Four programs that others wrote, built from Debian's packages. Each takes a number of rounds.

    program = DUKTAPE.compile(instrument=False)
    execute(program, DUKTAPE.rounds(seconds=2))
"""
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

from .compiler import Build, compile_program
from .paths import TESTS
from .process import Argument
from .tools import require_file


@dataclass(frozen=True)
class RealProgram:
    driver: str
    library: str  # Its source, or its header.
    rounds_per_second: int  # Roughly, with gcc -O2 and no instrumentation.
    flags: tuple[str, ...] = ()

    def __str__(self) -> str:
        return Path(self.driver).stem.removesuffix("_driver")

    def rounds(self, seconds: float) -> int:
        return max(1, round(seconds * self.rounds_per_second))

    def sources(self) -> list[Path]:
        library = require_file(self.library)
        return [TESTS / "system/real" / self.driver, *([library] if library.suffix == ".c" else [])]

    def compile(self, build: Build = Build(), instrument: bool | str = True,
                flags: Iterable[Argument] = ()) -> Path:
        return compile_program(*self.sources(), build=build, instrument=instrument,
                               flags=[*flags, *self.flags], name=str(self))


DUKTAPE = RealProgram("duktape_driver.c", "/usr/share/duktape/duktape.c", 600,
                      ("-I/usr/share/duktape", "-lm"))
STB_IMAGE = RealProgram("stb_image.c", "/usr/include/stb/stb_image.h", 40, ("-lm",))
JSON = RealProgram("json.cpp", "/usr/include/nlohmann/json.hpp", 1800)
EIGEN = RealProgram("eigen_regex.cpp", "/usr/include/eigen3/Eigen/Core", 900, ("-DNDEBUG",))

# Hooks before inlining make EIGEN hundreds of times slower, so it is mainly for lean builds.
REAL_PROGRAMS = [DUKTAPE, STB_IMAGE, JSON]
LEAN_PROGRAMS = [*REAL_PROGRAMS, EIGEN]
