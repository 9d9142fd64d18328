"""Drives treeprof top in a real terminal."""
import contextlib
import os
import re
import shlex
import tempfile
import time
from typing import Iterator

from .paths import TREEPROF
from .process import Argument, execute
from .tools import require_tool


class Terminal:
    """A tmux server of its own, on a socket in a private folder."""

    def __init__(self, folder: str) -> None:
        self.prefix = [require_tool("tmux"), "-u", "-f", "/dev/null", "-S", f"{folder}/socket"]

    def tmux(self, *words: Argument, status: int | None = 0) -> str:
        return execute(*self.prefix, *words, status=status,
                       env={"LC_ALL": "C.UTF-8", "TMUX": None, "SHELL": "/bin/sh"}).stdout

    def start(self, *arguments: Argument, before: str = "") -> None:
        command = shlex.join(map(str, (TREEPROF, "top", *arguments)))
        self.tmux("new-session", "-d", "-x", 110, "-y", 24, "-c", os.getcwd(),
                  f'{before} {command}; echo "status $?"; read line')

    def press(self, *keys: str) -> None:
        self.tmux("send-keys", *keys)

    def expect(self, pattern: str, absent: str | None = None) -> str:
        deadline = time.monotonic() + 30
        while True:
            screen = self.tmux("capture-pane", "-p")
            if re.search(pattern, screen) and not (absent and re.search(absent, screen)):
                return screen
            assert time.monotonic() < deadline, f"no {pattern!r} in\n{screen}"
            time.sleep(0.05)

    def quit(self) -> None:
        self.press("q")
        self.expect("status 0")


@contextlib.contextmanager
def private_terminal() -> Iterator[Terminal]:
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        terminal = Terminal(folder)
        try:
            yield terminal
        finally:
            terminal.tmux("kill-server", status=None)
