"""Completion, typed into a real zsh. It must offer what bash's does."""
import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, TREEPROF, require_tool, treeprof
from support.terminal import private_terminal

# Ctrl-L also empties the line. The count in the prompt shows that zsh has caught up.
SETTINGS = """
fpath=($PWD/functions $fpath)
autoload -U compinit && compinit -u -D
bindkey -e
LISTMAX=1000
unsetopt list_ambiguous
PROMPT='0> '
next() { BUFFER= PROMPT="$((++count))> "; zle clear-screen }
zle -N next && bindkey '^L' next
"""


@pytest.fixture
def tab(tmp_path):
    """Types a line and Tab, and gives the line and the list that are then on the screen."""
    Path("functions").mkdir()
    shutil.copy(ROOT / "cli/manual/treeprof.zsh", "functions/_treeprof")
    Path(".zshrc").write_text(SETTINGS)
    with private_terminal() as terminal:
        terminal.tmux("new-session", "-d", "-x", 200, "-y", 100, "-c", tmp_path, "env",
                      f"ZDOTDIR={tmp_path}", f"PATH={TREEPROF.parent}:/usr/bin",
                      require_tool("zsh"), "--no-global-rcs")
        terminal.expect("^0>")
        count = 0

        def complete(line):
            nonlocal count
            count += 1
            terminal.press("C-l")
            terminal.expect(f"^{count}>")
            terminal.press("-l", f"treeprof {line}\t#")
            first, _, rest = terminal.expect("^.*#").partition("\n")
            return first.split("treeprof ", 1)[1].rstrip("# "), rest.strip()

        yield complete


def words(listing):
    return {word for line in listing.splitlines() for word in line.split(" -- ")[0].split()}


def test_every_command_and_option(tab):
    listing = treeprof("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    commands = {line.split()[0] for line in listing.splitlines()}
    offered = tab("")[1]
    assert words(offered) >= commands and "Run a program and record" in offered
    assert tab("--v")[0] == "--version"
    for command in commands:
        text = treeprof(command, "--help").stdout
        options = re.findall(r"^  (?:(-\w), |    )(--[\w-]+)", text, re.M)
        assert words(tab(f"{command} -")[1]) == {name for pair in options for name in pair if name}


def test_values_and_operands(tab):
    for name in ("a.treeprof", "a.txt"):
        Path(name).touch()
    for typed, completed in [
        ("report a", "report a.treeprof"),
        ("report --view lea", "report --view leaves"),
        ("report --view=lea", "report --view=leaves"),
        ("export -f speed", "export -f speedscope"),
        ("diff -o a.tx", "diff -o a.txt"),
        ("run --mode ad", "run --mode adaptive"),
        ("run --with alloc,loc", "run --with alloc,locks,"),
        ("run --mode=exact -- sha256s", "run --mode=exact -- sha256sum"),
        ("run -q ./app a.tx", "run -q ./app a.txt"),
        ("run ./app --mod", "run ./app --mod"),
        ("run -- ./app --mod", "run -- ./app --mod"),
        ("flags --lean sha256s", "flags --lean sha256sum"),
        ("ctl 1 sn", "ctl 1 snapshot"),
        ("absent --", "absent --"),
    ]:
        assert tab(typed) == (completed, "")
    refusal = treeprof("export", "--format", "?", status=2).stderr
    assert words(tab("export --format ")[1]) == set(refusal.split("use ")[1].strip().split(", "))
