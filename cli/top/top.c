/* treeprof top: browses a profile, and follows a running program. */
#include "cli/top/top.h"

#include "cli/commands.h"
#include "cli/ctl.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "cli/options.h"

#include <ncurses.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    NS_PER_MS = 1000000,
    LEAST_REFRESH_MS = 10,
    MOST_REFRESH_MS = 3600000
};

static bool find_paths(string_list *paths, const text_list *operands, struct error *error)
{
    if (operands->count == 0)
        return store_list_newest(paths, ".", error);
    ARRAY_EACH(operand, *operands) {
        uint32_t pid;
        if (cli_parse_pid(*operand, &pid) && access(*operand, F_OK) != 0) {
            char *path = live_find(pid, error);
            if (!path)
                return false;
            *ARRAY_ADD(*paths) = path;
        } else if (!store_list(paths, *operand, error)) {
            return false;
        }
    }
    return true;
}

/* Returns when to read next. A large profile is read less often, so that keys stay quick. */
static uint64_t read_again(struct top *top, uint64_t period_ns)
{
    uint64_t start = top_now_ns();
    if (top_data_read(&top->data, &top->message))
        top_rows_build(top);
    uint64_t spent = top_now_ns() - start;
    return start + (period_ns > 4 * spent ? period_ns : 4 * spent);
}

static bool handle_keys(struct top *top)
{
    wint_t key;
    for (int kind; (kind = get_wch(&key)) != ERR;) {
        if (!top_handle_key(top, key, kind == KEY_CODE_YES))
            return false;
    }
    return true;
}

static void browse(struct top *top, uint64_t period_ns)
{
    uint64_t due = top_now_ns() + period_ns;
    top_rows_build(top);
    while (handle_keys(top)) {
        bool following = top->data.running && !top->paused;
        if (following && top_now_ns() >= due)
            due = read_again(top, period_ns);
        top_screen_draw(top);
        uint64_t now = top_now_ns();
        int wait_ms = due > now ? (int)((due - now) / NS_PER_MS) + 1 : 0;
        /* Also wakes without a cause: a resize just before the poll would go unseen. */
        struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
        if (poll(&input, 1, following && wait_ms < 1000 ? wait_ms : 1000) > 0 &&
            input.revents & (POLLHUP | POLLERR | POLLNVAL))
            return;
    }
}

int command_top(int argc, char **argv)
{
    struct top top = {.place.item = NO_NODE};
    const char *metric = NULL;
    uint32_t refresh_ms = 1000;
    const struct cli_option options[] = {
        {"metric", 'm', OPTION_TEXT, &metric, "NAME", help_for_metric()},
        {"refresh", 0, OPTION_COUNT, &refresh_ms, "MS",
         "Milliseconds between readings of a running program (1000)"},
        {"full-names", 0, OPTION_FLAG, &top.full_names, NULL, "Show C++ names whole"},
        {0}};
    const struct cli_command command = {
        .name = "top",
        .usage = "[OPTIONS] [PID or FILE]",
        .summary = "Browses a profile in the terminal, and follows it while its program runs. With "
                   "no argument it takes the newest run in this folder. Press ? for the keys.",
        .examples = "treeprof top 4242\ntreeprof top --metric cpu app.4242.treeprof",
        .options = options,
    };
    text_list operands = cli_parse(&command, argc, argv);
    struct error error;
    bool ready = refresh_ms >= LEAST_REFRESH_MS && refresh_ms <= MOST_REFRESH_MS;
    if (!ready)
        fail(&error, "--refresh takes %d to %d milliseconds", LEAST_REFRESH_MS, MOST_REFRESH_MS);
    ready = ready && find_paths(&top.data.paths, &operands, &error) &&
            top_data_read(&top.data, &error) &&
            metric_find(&top.data.profile, metric, &top.metric, &error) && top_screen_open(&error);
    if (ready) {
        browse(&top, (uint64_t)refresh_ms * NS_PER_MS);
        top_screen_close();
    }
    top_data_free(&top.data);
    free(top.rows.items);
    free(top.history.items);
    free(top.folding.items);
    free(operands.items);
    return ready ? STATUS_OK : cli_fail(&error);
}
