"""Names are looked up in a helper process, which leaves the program as it was."""
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import (BUILD, SHIM, compile_program, compile_text, execute, missing, record,
                     treeprof)
from support.recording import preload_variables
from support.slices import Timeline

IN_NAMESPACE = ["unshare", "--user", "--map-root-user"]


def program():
    return compile_program("shim/timeline/undisturbed.c", flags=["-D_GNU_SOURCE", "-Wl,-z,now"])


def run_in_namespace(scene, *options):
    if execute(*IN_NAMESPACE, *options, "true", status=None).status != 0:
        missing("user namespaces")
    variables = [f"{name}={value}" for name, value in preload_variables().items()]
    return execute(*IN_NAMESPACE, *options, "env", *variables, program(), scene)


@pytest.mark.parametrize("scene", ["unchanged", "subreaper", "no_descriptors_left", "small_stack",
                                   "in_handler", "cancelled", "forks", "log_to_broken_pipe",
                                   "sandbox_later", "inherited_filter"])
def test_the_program_is_undisturbed(scene):
    assert "lack functions" not in record(program(), scene).stderr


def test_with_every_feature():
    run = record(program(), "unchanged", trace="request", timeline=1, mode="adaptive")
    assert len(Timeline(run.file).named("request")) == 2 and run.stderr == ""


def test_pid_1_gets_no_child():
    assert run_in_namespace("unchanged", "--pid", "--fork").stderr == ""


def test_the_helper_never_becomes_the_init_of_a_new_namespace():
    assert "changed its PID namespace" in run_in_namespace("new_pid_namespace").stderr


@pytest.mark.parametrize("scene", ["sandbox_first", "inherited_filter_and_sandbox"])
def test_no_process_is_started_under_the_programs_own_seccomp_filter(scene):
    run = record(program(), scene)
    assert run.stderr.count("the program has set a seccomp filter") == 1
    assert "main" in treeprof("report", "now.treeprof").stdout
    assert run.profile.calls("request") == 1


def test_a_new_root_keeps_the_helper_but_gets_no_new_one():
    assert "lack functions" not in run_in_namespace("chroot_later").stderr
    assert "libtreeprof-reader.so can't be read" in run_in_namespace("chroot_first").stderr


@pytest.mark.skipif(os.getuid() != 0, reason="only root can change its user")
def test_another_user_gets_names_or_is_told():
    assert "lack functions" not in record(program(), "setuid_later").stderr
    run = record(program(), "setuid_first")
    assert ("has names" in run.stdout) != ("lack functions" in run.stderr)


@pytest.mark.slow
def test_the_texts_of_a_deep_trace_are_bounded_and_add_up():
    """Whole, they would take 1.9 and 3.9 GB."""
    duration, graph, chart = record(program(), "deep_trace", max_depth=10000).stdout.splitlines()
    for summary in graph, chart:
        total, length, is_marked = map(int, summary.split())
        assert total == int(duration) and 200 << 20 < length < 257 << 20 and is_marked


def test_traces_are_logged_to_the_stderr_of_the_call_alone():
    record(program(), "log_then_reuse_stderr")
    assert Path("log.txt").read_text().count("treeprof: trace") == 1
    assert Path("data.txt").read_text() == ""


def test_a_trace_of_many_chunks():
    duration, *lines = record(program(), "large_trace").stdout.splitlines()
    assert sum(int(line.rsplit(" ", 1)[1]) for line in lines) == int(duration)
    assert {line.split(";")[1].split("]")[0] for line in lines if ";" in line} == {
        f"item [{tag}" for tag in range(200)}


@pytest.mark.parametrize("present, cause", [
    ("treeprof", "libtreeprof-reader.so can't be read: No such file"),
    ("libtreeprof-reader.so", "the treeprof command, which looks up names, can't be started: No ")])
def test_a_missing_part_is_named_once(present, cause):
    shutil.copy(BUILD / present, ".")
    shim = Path(shutil.copy(SHIM, ".")).resolve()
    run = record(program(), "no_helper", env={"LD_PRELOAD": shim})
    assert run.stderr.count(cause) == 1 and run.profile.calls("request") == 1


def helpers_in_this_folder():
    def is_helper(folder):
        try:
            return ((folder / "comm").read_text() == "treeprof-names\n"
                    and (folder / "cwd").readlink() == Path.cwd())
        except OSError:
            return False
    return [int(folder.name) for folder in Path("/proc").glob("[0-9]*") if is_helper(folder)]


def wait_until_no_helper():
    deadline = time.monotonic() + 20
    while helpers_in_this_folder():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("ending", ["kill", "exec"])
def test_the_helper_is_replaced_and_ends_with_the_program(ending):
    variables = {name: str(value) for name, value in preload_variables().items()}
    with subprocess.Popen([program(), "pauses"], env={**os.environ, **variables}) as process:
        try:
            assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
            [helper] = helpers_in_this_folder()
            assert {link.readlink() for link in Path(f"/proc/{helper}/fd").iterdir()} == {
                Path("/dev/null")}
            os.kill(helper, signal.SIGKILL)
            wait_until_no_helper()
            process.send_signal(signal.SIGCONT)
            assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
            assert len(helpers_in_this_folder()) == 1
            process.send_signal(signal.SIGKILL if ending == "kill" else signal.SIGCONT)
            wait_until_no_helper()
        finally:
            process.kill()


PLUGIN = 'namespace web { void handle() {} } extern "C" void *entry() { web::handle(); return 0; }'
HOST = r"""
#include <dlfcn.h>
#include <pthread.h>
void *(*entry)(void *);
void first_call_on_a_small_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    pthread_attr_setguardsize(&attributes, 1 << 20);
    pthread_create(&thread, &attributes, entry, 0);
    pthread_join(thread, 0);
}
int main(int argc, char **argv)
{
    entry = dlsym(dlopen(argv[1], RTLD_NOW), "entry");
    return !dlopen(argv[2], RTLD_NOW);
}"""
CONSTRUCTOR = """void first_call_on_a_small_stack(void);
    __attribute__((constructor)) void start(void) { first_call_on_a_small_stack(); }"""


def test_a_first_call_on_a_small_stack_while_another_thread_holds_the_loader_lock():
    run = record(compile_text(HOST, flags=["-D_GNU_SOURCE", "-rdynamic"]),
                 compile_text(PLUGIN, "plugin.cpp", shared=True),
                 compile_text(CONSTRUCTOR, shared=True), trace="web::handle", timeout=20)
    assert Timeline(run.file).outlines() == ["web::handle()"]


RELOADER = r"""
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        rename(argv[i], "plugin.so");
        void *library = dlopen("./plugin.so", RTLD_NOW);
        ((void (*)(void))dlsym(library, "entry"))();
        dlclose(library);
    }
}"""


def test_a_library_that_is_rebuilt_and_loaded_again_is_searched_again():
    source = "void FIRST(void) {} void SECOND(void) {} void entry(void) { wanted(); other(); }"
    for name, order in ("a.so", ["wanted", "other"]), ("b.so", ["other", "wanted"]):
        flags = [f"-DFIRST={order[0]}", f"-DSECOND={order[1]}", "-fno-inline"]
        shutil.copy(compile_text(source, flags=flags, shared=True), name)
    run = record(compile_text(RELOADER), "a.so", "b.so", trace="wanted")
    listed = treeprof("report", "--view", "traces", run.file).stdout.split("\n\n")[0]
    assert len(listed.splitlines()) == 3 and " wanted " in listed and " other " not in listed
