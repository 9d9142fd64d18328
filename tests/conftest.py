"""What every test gets. The helpers are in support/: start with its __init__.py."""
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Each test starts in an empty folder, where its programs leave their profiles."""
    monkeypatch.chdir(tmp_path)
