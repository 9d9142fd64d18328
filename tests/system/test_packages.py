"""What scripts/package makes of the build that the other tests use."""
import shutil
from pathlib import Path

import pytest

from support import (BUILD, INSTRUMENT, ROOT, TESTS, compile_program, execute, expect_tree, load,
                     require_tool)
from support.debian import clean_debian
from support.shim import BASIC_TREE
from support.sources import examples

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """The Debian package and the tarball."""
    folder = tmp_path_factory.mktemp("packages") / "a folder"
    require_tool("dpkg-shlibdeps")
    printed = execute(ROOT / "scripts/package", folder, env={"TREEPROF_BUILD": BUILD},
                      timeout=600).stdout
    (deb,), (tarball,) = folder.glob("*.deb"), folder.glob("*.tar.gz")
    assert printed.splitlines() == [str(tarball), str(deb)]
    return deb, tarball


def test_lintian_finds_nothing(packages):
    execute(require_tool("lintian"), "--allow-root", "--fail-on", "error,warning", packages[0],
            timeout=600)


def test_in_a_clean_debian(packages):
    lean, plain = [block for block in examples("README.md", "sh") if "app.c" in block][:2]
    assert "--lean" in lean and "LD_PRELOAD=libtreeprof.so" in plain
    recommended = execute("dpkg-deb", "--field", packages[0], "Recommends").stdout.replace(",", "")
    install = "apt-get install --yes --no-install-recommends"
    with clean_debian() as debian:
        shutil.copy(packages[0], debian.root / "treeprof.deb")
        shutil.copy(compile_program("shim/cases/basic.c"), debian.home / "basic")
        shutil.copy(ROOT / "examples/demo.c", debian.home / "app.c")

        # Depends alone must do for a program that was compiled elsewhere.
        debian.as_root(f"apt-get update; {install} /treeprof.deb")
        assert debian.as_user("id -u").stdout != "0\n"
        assert "not found" not in debian.as_user("ldd /usr/lib/libtreeprof*.so").stdout
        debian.as_user("treeprof run --with heap,io,locks --trace branch -o basic.treeprof ./basic")
        assert load(debian.home / "basic.treeprof").find("main/branch").calls > 0
        assert "branch" in debian.as_user("treeprof report --hide-below 0; rm *.treeprof").stdout

        debian.as_root(f"{install} {recommended}")
        result = debian.as_user(lean)
        assert "wait_for_server" in result.stdout and "without --lean" not in result.stderr
        assert list(debian.home.glob(".cache/treeprof/gcc-*/*.so"))

        # Only a profile that the shim had sealed still has its names once the program is gone.
        debian.as_user(f"rm *.treeprof\n{plain}\nrm app")
        profile, = debian.home.glob("app.*.treeprof")
        assert load(profile).find("main/fetch_batch/wait_for_server").calls == 20
        assert "count_primes" in debian.as_user("treeprof report").stdout

        debian.as_root("apt-get purge --yes treeprof")
        assert not list(debian.root.glob("usr/**/*treeprof*"))


def test_tarball_runs_from_anywhere(packages, tmp_path):
    Path("some where").mkdir()
    execute("tar", "-xf", packages[1], "-C", "some where")
    prefix, = (tmp_path / "some where").iterdir()
    assert (prefix / "share/doc/treeprof/examples/demo.c").is_file()
    command = prefix / "bin/treeprof"
    source = TESTS / "shim/cases/basic.c"

    lean = execute(command, "flags", "--lean", "gcc", env={"XDG_CACHE_HOME": tmp_path}).stdout
    assert "-fplugin" in lean
    execute("gcc", *lean.split(), source, "-o", "app")
    execute(command, "run", "-o", "lean.treeprof", "--", "./app")

    prefix = prefix.rename(tmp_path / "moved")
    search = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    include = execute("pkg-config", "--cflags", "treeprof", env=search).stdout.split()
    shim = execute("pkg-config", "--variable=shim", "treeprof", env=search).stdout.strip()
    assert Path(shim).resolve() == prefix / "lib/libtreeprof.so"
    execute("gcc", "-g", INSTRUMENT, *include, "-include", "treeprof.h", source, "-o", "app")
    execute("./app", env={"LD_PRELOAD": shim, "TREEPROF_OUTPUT": "plain.treeprof"})
    Path("app").unlink()
    for name in "lean.treeprof", "plain.treeprof":
        expect_tree(load(name), BASIC_TREE)

    Path("CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.18)
        project(app C)
        find_package(treeprof REQUIRED)
        add_executable(app app.c)
        target_link_libraries(app treeprof::header)
        treeprof_instrument(app FULL)""")
    Path("app.c").write_text(f'#include <treeprof.h>\n#include "{source}"\n')
    on_path = {"PATH": f"{prefix}/bin:/usr/bin"}
    execute(require_tool("cmake"), "-B", "out", env=on_path)
    execute("cmake", "--build", "out")
    execute("treeprof", "run", "-o", "cmake.treeprof", "--", "out/app", env=on_path)
    expect_tree(load("cmake.treeprof"), BASIC_TREE)
    assert f"treeprof_DIR:PATH={prefix}/" in Path("out/CMakeCache.txt").read_text()
