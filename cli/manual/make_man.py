"""Prints the man page: make_man.py TEMPLATE TREEPROF

Each command's section is its --help, which cli/help.c lays out in paragraphs.
"""
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator

OPTION = re.compile(r" {2}(?:(-\w), | {4})(--[\w-]+)(?: (\S+(?: \S+)*))?(?: {2,}(.*))?")
VALUE = re.compile(r" {28}\S")  # A line that help_add_value makes.


def escape(text: str) -> str:
    for plain, roff in (("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("^", r"\(ha"),
                        ("`", r"\(ga"), ("~", r"\(ti")):
        text = text.replace(plain, roff)
    return r"\&" + text if text.startswith(".") else text


def literal(lines: list[str]) -> Iterator[str]:
    yield from (".PP", ".RS 4", ".EX", *map(escape, lines), ".EE", ".RE")


def options(lines: list[str]) -> Iterator[str]:
    for line in lines:
        match = OPTION.fullmatch(line)
        if not match:
            if VALUE.match(line):
                yield ".br"
            yield escape(line.strip())
            continue
        letter, name, argument, text = match.groups()
        names = ", ".join(rf"\fB{escape(word)}\fR" for word in (letter, name) if word)
        yield ".TP"
        yield names + (rf" \fI{escape(argument)}\fR" if argument else "")
        if text:
            yield escape(text)


def paragraph(lines: list[str]) -> Iterator[str]:
    if lines[0].startswith("Usage: "):
        yield from literal([line[len("Usage: "):] for line in lines])
    elif lines[0] == "Examples:":
        yield from literal([line[2:] for line in lines[1:]])
    elif lines[0] == "Options:":
        yield from options(lines[1:])
    elif any(line.startswith(" ") for line in lines):
        yield from literal(lines)
    else:
        yield from (".PP", *map(escape, lines))


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def commands(treeprof: str) -> Iterator[str]:
    listing = output_of(treeprof, "--help").split("Commands:\n")[1].split("\n\n")[0]
    for name in (line.split()[0] for line in listing.splitlines()):
        yield f".SS treeprof {name}"
        for text in output_of(treeprof, name, "--help").strip().split("\n\n"):
            yield from paragraph(text.splitlines())


def main(template: str, program: str) -> None:
    treeprof = str(Path(program).resolve())
    page = Path(template).read_text(encoding="utf-8")
    page = page.replace("@VERSION@", output_of(treeprof, "--version").strip())
    sys.stdout.buffer.write(page.replace("@COMMANDS@", "\n".join(commands(treeprof))).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
