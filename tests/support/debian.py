"""A clean Debian 12 in a folder, from the archive that this machine's apt uses."""
import contextlib
import os
import shutil
from pathlib import Path
from typing import Any, Iterator

from .paths import BUILD
from .process import Argument, Result, execute
from .tools import missing, require_tool

RELEASE = "bookworm"
USER = "newcomer"
PATH = "/usr/local/bin:/usr/bin:/usr/sbin"
# Mounts and processes end with the command, so the folder can be deleted safely.
APART = ("unshare", "--mount", "--pid", "--kill-child")


def _archive() -> str:
    archives = execute(require_tool("apt-get"), "indextargets", "--format", "$(REPO_URI)",
                       f"Codename: {RELEASE}", "Origin: Debian", "Component: main").stdout.split()
    return archives[0] if archives else missing(f"an apt source for Debian {RELEASE}")


def _proxy() -> dict[str, Argument]:
    variables: dict[str, Argument] = {}
    for scheme in "http", "https":
        proxy = execute("apt-config", "dump", "--format", "%v", f"Acquire::{scheme}::Proxy").stdout
        if proxy := os.environ.get(f"{scheme}_proxy", proxy if "://" in proxy else ""):
            variables[f"{scheme}_proxy"] = proxy
    return variables


class Debian:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.home = root / "home" / USER

    def _enter(self, *command: Argument, **options: Any) -> Result:
        variables = (f"{name}={value}" for name, value in _proxy().items())
        return execute(*APART, f"--mount-proc={self.root}/proc", "chroot", self.root, "env", "-i",
                       f"PATH={PATH}", *variables, *command, env={"PATH": PATH}, timeout=1800,
                       **options)

    def as_root(self, script: str, **options: Any) -> Result:
        return self._enter("DEBIAN_FRONTEND=noninteractive", "sh", "-ec", script, **options)

    def as_user(self, script: str, **options: Any) -> Result:
        return self._enter("runuser", "--login", USER, "-c", f"set -e\n{script}", **options)


@contextlib.contextmanager
def clean_debian() -> Iterator[Debian]:
    """With apt and what Debian calls required, and one user who is not root."""
    if os.geteuid() != 0 or execute(*APART, "true", status=None).status != 0:
        missing("root, with permission to make namespaces,")
    debian = Debian(BUILD / "debian")
    shutil.rmtree(debian.root, ignore_errors=True)
    try:
        execute(*APART, require_tool("/usr/sbin/debootstrap"), "--variant=minbase", RELEASE,
                debian.root, _archive(), env={**_proxy(), "PATH": PATH}, timeout=1800)
        shutil.copy("/etc/hosts", debian.root / "etc")  # It may hold the archive's name.
        (debian.root / "etc/dpkg/dpkg.cfg.d/unsafe-io").write_text("force-unsafe-io\n")
        debian.as_root(f"useradd --create-home {USER}")
        yield debian
    finally:
        shutil.rmtree(debian.root, ignore_errors=True)
