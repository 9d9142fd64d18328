"""The project's own files, as a user gets them."""
import re
import shutil
from pathlib import Path

from .paths import ROOT
from .process import execute
from .tools import require_tool


def fresh_copy(target: Path) -> None:
    """What a clone would hold if all were committed, so that the test sees work in progress."""
    names = execute(require_tool("git"), "-C", ROOT, "ls-files", "-z", "--cached", "--others",
                    "--exclude-standard").stdout.split("\0")
    for name in names:
        if (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name)


def examples(page: str, language: str) -> list[str]:
    """The blocks of code in a page of the manual, such as README.md."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)
