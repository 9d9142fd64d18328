"""dependency('treeprof') in another meson project, as docs/building.md writes it."""
from pathlib import Path

import pytest

from support import BUILD, execute, record, require_tool
from support.sources import examples, fresh_copy

pytestmark = pytest.mark.slow


def example(language):
    return examples("docs/building.md", language)[0]


def build(text):
    """pkg-config finds nothing: neither treeprof, nor the libraries that its command needs."""
    Path("meson.build").write_text(text)
    Path("app.c").write_text("""
        #include <treeprof.h>
        #if __has_include(<format/sealed.h>) || __has_include(<base/memory.h>)
        #error A private header is on the path.
        #endif
        int main(void) { TREEPROF_SPAN("work"); return 0; }""")
    execute("meson", "setup", "out", "--werror", "-Dforce_fallback_for=treeprof",
            env={"PKG_CONFIG_LIBDIR": "/nonexistent", "PATH": f"{BUILD}:/usr/bin"})
    execute("meson", "install", "-C", "out", "--destdir", "installed")
    assert not Path("out/installed").exists()
    assert len(list(Path("out").rglob("*.o"))) == 1
    return record("out/app").profile


def test_as_a_subproject():
    fresh_copy(Path("subprojects/treeprof"))
    assert build(example("meson")).find("main/work").calls == 1


@pytest.mark.parametrize("arguments", ["version: '>= 1.0'", "fallback: 'treeprof'"])
def test_from_a_git_wrap(arguments, tmp_path):
    fresh_copy(Path("origin"))
    git = (require_tool("git"), "-C", "origin",
           "-c", "user.name=test", "-c", "user.email=test@invalid")
    execute(*git, "init")
    execute(*git, "add", ".")
    execute(*git, "commit", "--no-gpg-sign", "-m", "All")
    Path("subprojects").mkdir()
    Path("subprojects/treeprof.wrap").write_text(
        example("ini").replace("TREEPROF_GIT_URL", str(tmp_path / "origin")))
    profile = build(f"""project('app', 'c')
        executable('app', 'app.c', dependencies: dependency('treeprof', {arguments}))""")
    assert profile.find("work").calls == 1


def test_installed_where_only_the_path_leads(tmp_path):
    """As an unpacked tarball is. meson then asks CMake."""
    require_tool("cmake")
    execute("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", tmp_path / "unpacked")
    command, = tmp_path.glob("unpacked/**/bin/treeprof")
    Path("meson.build").write_text("""project('app', 'c')
        executable('app', 'app.c', dependencies: dependency('treeprof'))""")
    Path("app.c").write_text("#include <treeprof.h>\nint main(void) { return 0; }")
    setup = execute("meson", "setup", "out",
                    env={"PKG_CONFIG_LIBDIR": "/nonexistent", "PATH": f"{command.parent}:/usr/bin"})
    assert "WARNING" not in setup.stdout and "/unpacked/" in Path("out/build.ninja").read_text()
    execute("ninja", "-C", "out")
