#include "shim/process/seal.h"

#include "config.h"
#include "shim/os/lookup.h"
#include "shim/os/settings.h"
#include "shim/os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* glibc's clone, by the name that sanitizers don't intercept. */
int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...); /* NOLINT */

enum {
    STACK_SIZE = 16384,
    KEPT_VARIABLES = 16
};

struct job {
    _Alignas(16) char child_stack[STACK_SIZE], grandchild_stack[STACK_SIZE];
    char command[PATH_MAX];
    const char *arguments[6], *environment[KEPT_VARIABLES + 1];
};

static bool succeeded(long pid)
{
    int status = 1;
    return pid > 0 && SYS(SYS_wait4, pid, &status, __WALL, NULL) == pid && status == 0;
}

static int run_command(void *context)
{
    struct job *job = context;
    for (int fd = 0; fd <= 2; fd++) {
        SYS(SYS_close, fd);
        SYS(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
    }
    SYS(SYS_execve, job->command, job->arguments, job->environment);
    return 127;
}

/* A child that called exec would send the program SIGCHLD. This one only waits. */
static int intermediate_child(void *context)
{
    struct job *job = context;
    /* While it held copies, a pipe or socket that another thread closes would stay open. */
    SYS(SYS_close_range, 0, UINT_MAX, 0);
    uint64_t default_action[4] = {0};
    SYS(SYS_rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));
    return !succeeded(__clone(run_command, job->grandchild_stack + STACK_SIZE,
                              CLONE_VM | CLONE_VFORK | SIGCHLD, job));
}

static bool command_needs(const char *variable)
{
    return text_after(variable, "LD_LIBRARY_PATH=") || text_after(variable, "TREEPROF_DEBUG") ||
           text_after(variable, "DEBUGINFOD_") || text_after(variable, "HOME=");
}

bool seal_file(const char *path)
{
    struct job *job = system_map(sizeof *job);
    if (!job)
        return false;
    struct builder command = builder_on(job->command, sizeof job->command);
    lookup_beside_shim(&command, "treeprof");
    if (SYS(SYS_faccessat, AT_FDCWD, job->command, X_OK) < 0) {
        command = builder_on(job->command, sizeof job->command);
        lookup_beside_shim(&command, BINDIR_FROM_LIBDIR "/treeprof");
    }
    memcpy(job->arguments, (const char *[]){"treeprof", "seal", "--quiet", "--", path, NULL},
           sizeof job->arguments);
    size_t kept = 0;
    for (char *const *variable = settings.environment; *variable && kept < KEPT_VARIABLES;
         variable++)
        if (command_needs(*variable))
            job->environment[kept++] = *variable;

    int saved_errno = errno;
    uint64_t mask = signals_block();
    bool sealed = succeeded(
        __clone(intermediate_child, job->child_stack + STACK_SIZE, CLONE_VM | CLONE_VFORK, job));
    signals_restore(mask);
    errno = saved_errno;
    system_unmap(job, sizeof *job);
    return sealed;
}
