/* treeprof ctl: starts, stops, resets and snapshots a running program. */
#include "cli/ctl.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "report/read/store/store.h"

#include <stdlib.h>
#include <sys/stat.h>

bool cli_parse_pid(const char *word, uint32_t *pid)
{
    if (word[strspn(word, "0123456789")] != '\0')
        return false;
    unsigned long long number = strtoull(word, NULL, 10);
    *pid = (uint32_t)number;
    return number > 0 && number <= INT32_MAX;
}

static bool same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool snapshot(const char *live_path, const char *path, struct error *error)
{
    if (same_file(live_path, path))
        return fail(error, "%s: the program is still writing this file; choose another name", path);
    struct profile profile = {0};
    bool done = store_read(&profile, live_path, NULL, error) && store_write(&profile, path, error);
    profile_free(&profile);
    return done;
}

enum {
    ACTION_SNAPSHOT = CONTROL_RESET + 1,
    ACTIONS
};

static int find_action(const char *word)
{
    static const char *const names[ACTIONS] = {[CONTROL_START] = "start",
                                               [CONTROL_STOP] = "stop",
                                               [CONTROL_RESET] = "reset",
                                               [ACTION_SNAPSHOT] = "snapshot"};
    int action = 0;
    while (action < ACTIONS && !cli_is_keyword(word, names[action]))
        action++;
    return action;
}

static int control(const char *const *words, uint32_t count)
{
    uint32_t pid;
    if (count < 2)
        return cli_error("ctl needs a PID and one of start, stop, reset and snapshot FILE");
    if (!cli_parse_pid(words[0], &pid))
        return cli_error("'%s' is not a process ID", words[0]);
    int action = find_action(words[1]);
    if (action == ACTIONS)
        return cli_error("unknown action '%s': use start, stop, reset or snapshot", words[1]);
    uint32_t needed = action == ACTION_SNAPSHOT ? 3 : 2;
    if (count < needed)
        return cli_error("snapshot needs the name of a file to write");
    if (count > needed)
        return cli_error("unexpected argument '%s'", words[needed]);

    struct error error;
    char *path = live_find(pid, &error);
    bool done = path && (action == ACTION_SNAPSHOT ? snapshot(path, words[2], &error)
                                                   : live_command(path, action, &error));
    free(path);
    return done ? STATUS_OK : cli_fail(&error);
}

int command_ctl(int argc, char **argv)
{
    const struct cli_command command = {
        .name = "ctl",
        .usage = "PID start|stop|reset\nPID snapshot FILE",
        .summary =
            "Controls the recording of a running program through its profile file, with no "
            "signal or socket. A snapshot is a sealed profile of all that was recorded since "
            "the start or the last reset.",
        .examples = "treeprof ctl 4242 start\n"
                    "treeprof ctl 4242 reset; sleep 10; treeprof ctl 4242 snapshot ten.treeprof",
        .options = (const struct cli_option[]){{0}},
    };
    text_list operands = cli_parse(&command, argc, argv);
    int status = control(operands.items, operands.count);
    free(operands.items);
    return status;
}
