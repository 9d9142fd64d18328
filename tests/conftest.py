"""What every test gets. The helpers are in support/: start with its __init__.py."""
import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")


def pytest_configure() -> None:
    """Under nohup or in a shell's background, the tests' programs would inherit ignored signals.

    A handler that does nothing serves pytest as well, and does not outlive an exec.
    """
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Each test starts in an empty folder, where its programs leave their profiles."""
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(tryfirst=True)  # type: ignore[misc]  # Before xdist reads the groups.
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Plans a run under `--dist loadgroup`, where one worker runs the whole of a group.

    Tests that share compiled programs form a group, so that no worker waits for another's compiler.
    Slow tests start first, and the many short tree cases come last, so the workers end together.
    """
    from support.case import Case  # Not at the top: its asserts must be rewritten.
    from support.real import RealProgram

    for item in items:
        if not item.get_closest_marker("xdist_group"):
            shared = _parameter(item, Case) or _parameter(item, RealProgram) or item.path.stem
            item.add_marker(pytest.mark.xdist_group(str(shared)))
    items.sort(key=lambda item: (_parameter(item, Case) is not None,
                                 item.get_closest_marker("slow") is None))


def _parameter(item: pytest.Item, kind: type) -> object:
    values = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return next((value for value in values if isinstance(value, kind)), None)
