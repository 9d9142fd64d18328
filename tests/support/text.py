"""Reads what the text views print."""
import contextlib
import os
import pty
import re
from concurrent.futures import ThreadPoolExecutor

from .process import Argument, treeprof


def parse_table(text: str, name: str = "function") -> list[tuple[str, dict[str, str | None]]]:
    """The rows of the first table with this name column. Names keep their indent."""
    lines = text.splitlines() + [""]
    start = next(i for i, line in enumerate(lines) if re.search(rf"  {name}(  |$)", line))
    titles = {match[0]: match for match in re.finditer(r"\S+( \S+)*", lines[start])}
    at = titles[name].start()
    end = titles["location"].start() if "location" in titles else None
    rows = []
    for line in lines[start + 1:lines.index("", start)]:
        cells = {match.end(): match[0] for match in re.finditer(r"\S+( \S+)*", line[:at])}
        label = line[at:end if cells else None].rstrip()
        rows.append((label, {title: cells.get(match.end()) for title, match in titles.items()}))
    return rows


def _read_screen(descriptor: int) -> str:
    shown = b""
    with open(descriptor, "rb", buffering=0) as screen, contextlib.suppress(OSError):
        while piece := screen.read(4096):  # EIO is the end.
            shown += piece
    return shown.decode().replace("\r", "")


def shown_on_terminal(*words: Argument, **variables: Argument | None) -> str:
    """What the command prints when its standard output is a terminal."""
    ours, theirs = pty.openpty()
    with ThreadPoolExecutor() as pool:
        shown = pool.submit(_read_screen, ours)
        try:
            treeprof(*words, stdout=theirs, env={"TERM": "xterm", "NO_COLOR": None, **variables})
        finally:
            os.close(theirs)
        return shown.result()
