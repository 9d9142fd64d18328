/* Starts the program, passes signals on to it, and waits for its end. */
#include "base/text.h"
#include "cli/messages.h"
#include "cli/run/run.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The signal state that `run` was started with, which the program must inherit. */
struct signal_state {
    sigset_t mask;
    sighandler_t on_child;
};

/* All but those that stop a job: the shell must see `run` stop. */
static sigset_t relayed_signals(void)
{
    sigset_t signals;
    sigfillset(&signals);
    sigdelset(&signals, SIGTSTP);
    sigdelset(&signals, SIGTTIN);
    sigdelset(&signals, SIGTTOU);
    return signals;
}

static _Noreturn void exec_program(char **command, const struct signal_state *inherited, int report)
{
    signal(SIGCHLD, inherited->on_child);
    sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
    execvp(command[0], command);
    int cause = errno;
    _exit(write(report, &cause, sizeof cause) < 0 ? STATUS_RUN_FAILED : STATUS_NOT_EXECUTABLE);
}

/* Returns the child, or -1. `cause` is the errno of a failed fork or exec, else 0. */
static pid_t start(char **command, const struct signal_state *inherited, int *cause)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0) {
        *cause = errno;
        return -1;
    }
    pid_t child = fork();
    if (child == 0)
        exec_program(command, inherited, report[1]);
    *cause = child < 0 ? errno : 0;
    close(report[1]);
    if (child > 0 && TEMP_FAILURE_RETRY(read(report[0], cause, sizeof *cause)) != sizeof *cause)
        *cause = 0;
    close(report[0]);
    return child;
}

/* So that the other end of a pipe sees the program close it. Also fills a closed stderr's place. */
static void release_streams(void)
{
    int null = open("/dev/null", O_RDWR);
    if (null < 0)
        return;
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    if (fcntl(STDERR_FILENO, F_GETFD) < 0)
        dup2(null, STDERR_FILENO);
    if (null > STDERR_FILENO)
        close(null);
}

/* A terminal signals its whole foreground group, but a hang-up only the session's leader. */
static bool needs_relay(const siginfo_t *signal, pid_t child)
{
    if (signal->si_signo == SIGCHLD)
        return false;
    if (signal->si_code <= 0)
        return signal->si_pid != child && signal->si_pid != getpid();
    bool from_terminal =
        signal->si_signo == SIGINT || signal->si_signo == SIGQUIT || signal->si_signo == SIGWINCH ||
        ((signal->si_signo == SIGHUP || signal->si_signo == SIGCONT) && getsid(0) != getpid());
    return !from_terminal || getpgid(child) != getpgrp();
}

static bool asks_to_stop(int signal)
{
    return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

/* Leaves the child a zombie, whose CPU clock can still be read. True if a signal asked to stop. */
static bool relay_until_end(pid_t child, const sigset_t *signals)
{
    bool told_to_stop = false;
    for (;;) {
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid)
            return told_to_stop;
        if (sigwaitinfo(signals, &info) < 0)
            continue;
        told_to_stop |= asks_to_stop(info.si_signo) && info.si_pid != child;
        if (!needs_relay(&info, child))
            continue;
        if (info.si_code == SI_QUEUE)
            sigqueue(child, info.si_signo, info.si_value);
        else
            kill(child, info.si_signo);
    }
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* From the zombie's `PID (NAME) STATE ...`. Returns whether it is known to have reaped no child. */
static bool read_last_state(pid_t child, const char *program, struct run_outcome *outcome)
{
    const int fields_before_children_faults = 8;
    char state[512];
    run_read_process_file(child, "stat", state, sizeof state);
    char *name = strchr(state, '(');
    char *rest = strrchr(state, ')');
    if (!name || !rest)
        return false;
    *rest = '\0';
    if (strncmp(name + 1, path_base(program), sizeof outcome->other_name - 1) != 0)
        snprintf(outcome->other_name, sizeof outcome->other_name, "%s", name + 1);
    for (int i = 0; rest && i <= fields_before_children_faults; i++)
        rest = strchr(rest + 1, ' ');
    return rest && strncmp(rest, " 0 ", 3) == 0;
}

static struct run_outcome reap(pid_t child, const char *program)
{
    struct run_outcome outcome = {.started = true, .ending = {.pid = (uint32_t)child}};
    outcome.ending.monotonic_ns = read_clock(CLOCK_MONOTONIC);
    outcome.ending.cpu = cpu_time_read((uint32_t)child, read_clock);
    bool had_no_children = read_last_state(child, program, &outcome);
    int status = W_EXITCODE(STATUS_RUN_FAILED, 0);
    struct rusage usage = {0};
    TEMP_FAILURE_RETRY(wait4(child, &status, 0, &usage));
    if (had_no_children) /* Otherwise this peak may be a child's. */
        outcome.ending.peak_rss_bytes = (uint64_t)usage.ru_maxrss * 1024;
    int signal = outcome.ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    outcome.status = signal ? STATUS_AFTER_SIGNAL + signal : WEXITSTATUS(status);
    outcome.ending.status = outcome.status;
    return outcome;
}

/* Lets Ctrl-C stop the sealing, which loses nothing. Takes one meant for the program, if any. */
static bool allow_interrupt(void)
{
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    bool was_pending = sigtimedwait(&interrupt, NULL, &(struct timespec){0}) == SIGINT;
    sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
    return was_pending;
}

/* Every repeat inherits the state from before the first. */
static const struct signal_state *take_signals(const sigset_t *signals)
{
    static struct signal_state inherited;
    static bool is_saved;
    if (!is_saved)
        inherited.on_child = signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, signals, is_saved ? NULL : &inherited.mask);
    is_saved = true;
    return &inherited;
}

struct run_outcome run_child(char **command, bool is_last)
{
    sigset_t signals = relayed_signals();
    int cause;
    pid_t child = start(command, take_signals(&signals), &cause);
    if (is_last)
        release_streams();
    if (cause) {
        cli_error("can't run %s: %s", command[0], strerror(cause));
        if (child < 0)
            return (struct run_outcome){.status = STATUS_RUN_FAILED};
        waitpid(child, NULL, 0);
        return (struct run_outcome){.status =
                                        cause == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE};
    }
    bool told_to_stop = relay_until_end(child, &signals);
    struct run_outcome outcome = reap(child, command[0]);
    if (outcome.ending.signal != SIGINT)
        told_to_stop |= allow_interrupt();
    outcome.told_to_stop = told_to_stop;
    return outcome;
}
