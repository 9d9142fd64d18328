"""--help, the man page and bash completion name every command and option."""
import re
import sys
from pathlib import Path

import pytest

from support import ROOT, TREEPROF, execute, require_tool, treeprof

pytestmark = pytest.mark.command

COMMANDS = "run report diff merge export top ctl seal flags suggest".split()
MANUAL = ROOT / "cli/manual"


def options_of(command):
    return set(re.findall(r"^  (?:-\w, |    )(--[\w-]+)", treeprof(command, "--help").stdout, re.M))


def complete(*words):
    script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _treeprof; '
              'printf "%s\\n" "${COMPREPLY[@]}"')
    result = execute("bash", "-c", script, "bash", MANUAL / "treeprof.bash", TREEPROF, *words)
    assert result.stderr == ""
    return set(result.stdout.split())


def test_top_level():
    text = treeprof("--help").stdout
    assert all(re.search(rf"^  {command} ", text, re.M) for command in COMMANDS)
    assert re.fullmatch(r"treeprof \d+\.\d+\.\d+\n", treeprof("--version").stdout)
    assert treeprof("help", "report").stdout == treeprof("report", "-h").stdout
    assert "Usage" in treeprof(status=2).stderr
    assert "unknown command 'reprot'" in treeprof("reprot", status=2).stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_help_and_completion(command):
    text = treeprof(command, "--help").stdout
    assert text.index("Examples:") < text.index("Options:")
    assert "--help" in options_of(command)
    assert complete(command, "--") == options_of(command)


def test_a_long_meaning_goes_on_under_itself():
    first, second = re.search(r"^( +heap +)\S.*\n( +)includes", treeprof("run", "--help").stdout,
                              re.M).groups()
    assert len(first) == len(second)


def test_man_page():
    source = execute(sys.executable, MANUAL / "make_man.py", MANUAL / "treeprof.1.in", TREEPROF)
    page = execute(require_tool("groff"), "-k", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=200n",
                   stdin=source.stdout)
    assert page.stderr == ""
    sections = dict(re.findall(r"^   treeprof (\w+)\n(.*?)(?=^ {0,3}\S)", page.stdout, re.M | re.S))
    assert list(sections) == COMMANDS
    for command, text in sections.items():
        assert set(re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", text, re.M)) >= options_of(command)


def test_completion_of_words():
    for name in ("a.treeprof", "a.txt"):
        Path(name).touch()
    assert complete("") == {*COMMANDS, "--help", "--version"}
    assert complete("report", "a") == {"a.treeprof"}
    assert complete("report", "--view", "f") == {"flat", "files"}
    assert complete("report", "--view", "=", "le") == {"leaves"}
    assert complete("run", "--mode", "exact", "--with", "alloc,lo") == {"alloc,locks"}
    assert complete("run", "--mode", "=", "exact", "--", "bas") >= {"bash"}
    assert complete("run", "./app", "--") == set()
    assert complete("ctl", "1", "s") == {"start", "stop", "snapshot"}


def test_completion_offers_every_export_format():
    refusal = treeprof("export", "--format", "?", status=2).stderr
    formats = complete("export", "--format", "")
    assert formats == set(refusal.split("use ")[1].strip().split(", "))
    assert formats == complete("export", "-f", "")
