#include "shim/os/command.h"

#include "config.h"
#include "shim/os/lookup.h"
#include "shim/os/settings.h"
#include "shim/os/system.h"
#include "shim/os/task.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* glibc's clone, by the name that sanitizers don't intercept. */
int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...); /* NOLINT */

enum {
    STACK_SIZE = 16384,
    KEPT_VARIABLES = 16
};

struct command {
    _Alignas(16) char child_stack[STACK_SIZE], grandchild_stack[STACK_SIZE];
    char path[PATH_MAX];
    const char *const *arguments;
    const char *environment[KEPT_VARIABLES + 1];
    long program, child;
    long error; /* A negative errno, which the child or the grandchild may set. */
};

static uint64_t filters_at_load;

void command_prepare(void)
{
    filters_at_load = task_count_seccomp_filters();
}

bool command_is_unsafe(void)
{
    return task_count_seccomp_filters() > filters_at_load;
}

/* Like a system call, it returns a negative errno. */
static long start_task(int (*function)(void *), char *stack, int flags, struct command *command)
{
    int saved_errno = errno;
    long pid = __clone(function, stack + STACK_SIZE, CLONE_VM | flags, command);
    if (pid >= 0)
        return pid;
    pid = -errno;
    errno = saved_errno;
    return pid;
}

static bool succeeded(long pid)
{
    int status = 1;
    return SYS(SYS_wait4, pid, &status, __WALL, NULL) == pid && status == 0;
}

static int execute(void *context)
{
    struct command *command = context;
    for (int fd = 0; fd <= 2; fd++) {
        SYS(SYS_close, fd);
        SYS(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
    }
    command->error = SYS(SYS_execve, command->path, command->arguments, command->environment);
    return 127;
}

/* A child that called exec would send the program SIGCHLD. This one only waits. */
static int intermediate_child(void *context)
{
    struct command *command = context;
    /* While it held copies, a pipe or socket that another thread closes would stay open. */
    SYS(SYS_close_range, 0, UINT_MAX, 0);
    /* It must not keep a killed program's memory. The end of PID 1 ends it anyway. */
    if (command->program != 1)
        SYS(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    uint64_t default_action[4] = {0};
    SYS(SYS_rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));
    long pid = start_task(execute, command->grandchild_stack, CLONE_VFORK | SIGCHLD, command);
    if (pid < 0)
        command->error = pid;
    return pid < 0 || !succeeded(pid);
}

static bool is_needed(const char *variable)
{
    return text_after(variable, "LD_LIBRARY_PATH=") || text_after(variable, "TREEPROF_DEBUG") ||
           text_after(variable, "DEBUGINFOD_") || text_after(variable, "HOME=");
}

static long start(const char *const *arguments, int flags, struct command **started)
{
    struct command *command = system_map(sizeof *command);
    if (!command)
        return -ENOMEM;
    struct builder path = builder_on(command->path, sizeof command->path);
    lookup_beside_shim(&path, "treeprof");
    if (SYS(SYS_faccessat, AT_FDCWD, command->path, X_OK) < 0) {
        path = builder_on(command->path, sizeof command->path);
        lookup_beside_shim(&path, BINDIR_FROM_LIBDIR "/treeprof");
    }
    command->arguments = arguments;
    command->program = SYS(SYS_getpid);
    size_t kept = 0;
    for (char *const *variable = settings.environment; *variable && kept < KEPT_VARIABLES;
         variable++)
        if (is_needed(*variable))
            command->environment[kept++] = *variable;
    long child = start_task(intermediate_child, command->child_stack, flags, command);
    if (child < 0) {
        system_unmap(command, sizeof *command);
        return child;
    }
    command->child = child;
    *started = command;
    return 0;
}

long command_start(const char *const *arguments, struct command **started)
{
    return start(arguments, 0, started);
}

bool command_has_ended(struct command *command)
{
    siginfo_t info = {0};
    return SYS(SYS_waitid, P_PID, command->child, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) <
               0 ||
           info.si_pid != 0;
}

long command_finish(struct command *command)
{
    bool failed = !succeeded(command->child);
    long result = command->error ? command->error : failed;
    system_unmap(command, sizeof *command);
    return result;
}

/* With CLONE_VFORK, since valgrind runs no other task that shares memory and is not a thread. */
long command_run(const char *const *arguments)
{
    struct command *command = NULL;
    uint64_t mask = signals_block();
    long result = start(arguments, CLONE_VFORK, &command);
    if (command)
        result = command_finish(command);
    signals_restore(mask);
    return result;
}
