"""The symbolizer alone, through tests/symbolizer/lookup.c, and what binutils say about a file."""
import re
from pathlib import Path
from typing import Any, Iterable, NamedTuple

from .compiler import Build, compile_program
from .paths import ROOT
from .process import Argument, execute

SOURCES = [*sorted((ROOT / "symbolizer").glob("*.c")), *sorted((ROOT / "base").glob("*.c"))]
FLAGS = ["-D_GNU_SOURCE", f"-I{ROOT}", "-ldw", "-lelf", "-lz", "-liberty", "-llzma", "-ldl",
         "-fno-sanitize-recover=all"]


class Place(NamedTuple):
    name: str
    mangled: str
    file: str
    line: int
    address: int
    at_file: str
    at_line: int


class Answer(NamedTuple):
    places: list[list[Place]]  # For each address.
    warning: str


def lookup_program() -> Path:
    return compile_program("symbolizer/lookup.c", *SOURCES, build=Build("gcc", "-O1"),
                           instrument=False, flags=[*FLAGS, "-fsanitize=address,undefined"])


def look_up(kind: str, module: Argument, addresses: Iterable[int], *identity: Argument,
            **options: Any) -> Answer:
    result = execute(lookup_program(), kind, module, *identity,
                     stdin="".join(f"{address:x}\n" for address in addresses), **options)
    return Answer([_places(line.split("\t")[:-1]) for line in result.stdout.split("\n")[:-1]],
                  result.stderr)


def _places(fields: list[str]) -> list[Place]:
    rows = (fields[start:start + 7] for start in range(0, len(fields), 7))
    return [Place(row[0], row[1], row[2], int(row[3]), int(row[4]), row[5], int(row[6]))
            for row in rows]


def functions(module: Path) -> list[tuple[str, range]]:
    """Each function symbol that has a size, with its addresses."""
    rows = re.findall(r"^\s*\d+: (\w+) +([1-9]\d*|0x\w+) FUNC +\w+ +\w+ +\d+ (\S+)$",
                      execute("readelf", "--wide", "--syms", module).stdout, re.M)
    return sorted({(name, range(int(start, 16), int(start, 16) + int(size, 0)))
                   for start, size, name in rows}, key=lambda row: (row[1].start, row[0]))


def extent_of(module: Path, name: str) -> range:
    return next(extent for found, extent in functions(module) if found == name)


def build_id(module: Path) -> str:
    return execute("readelf", "--notes", module).stdout.partition("Build ID: ")[2].split()[0]


def line_of(source: Path, mark: str) -> int:
    """The number of the line that ends in this comment."""
    return source.read_text().partition(f"/* {mark} */\n")[0].count("\n") + 1
