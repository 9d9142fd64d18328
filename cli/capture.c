#include "cli/capture.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_OUTPUT (1 << 20)

static bool start(const char *const *command, int output, bool with_stderr, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (with_stderr)
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int cause = posix_spawnp(pid, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause == 0;
}

static char *read_text(int fd)
{
    char *text = allocate(LONGEST_OUTPUT + 1, 1);
    size_t length = 0;
    for (ssize_t count;
         (count = TEMP_FAILURE_RETRY(read(fd, text + length, LONGEST_OUTPUT - length))) > 0;)
        length += (size_t)count;
    if (length > 0 && text[length - 1] == '\n')
        text[length - 1] = '\0';
    return text;
}

static bool capture(const char *const *command, bool with_stderr, char **text)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        *text = copy_text("");
        return false;
    }
    sighandler_t inherited = signal(SIGCHLD, SIG_DFL); /* If ignored, there is no status. */
    pid_t pid;
    bool started = start(command, ends[1], with_stderr, &pid);
    close(ends[1]);
    *text = read_text(ends[0]);
    close(ends[0]);
    int status;
    bool succeeded = started && TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) == pid && status == 0;
    signal(SIGCHLD, inherited);
    return succeeded;
}

char *capture_output(const char *const *command)
{
    char *text;
    if (capture(command, false, &text))
        return text;
    free(text);
    return NULL;
}

bool capture_messages(const char *const *command, char **messages)
{
    return capture(command, true, messages);
}
