/* Reads a profile again and again, and keeps the totals and the last interval. */
#include "cli/top/top.h"

#include "report/analysis/diff/subtract.h"
#include "report/model/combine.h"

#include <stdlib.h>
#include <time.h>

uint64_t top_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static void free_processes(struct process *processes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        process_free(&processes[i]);
    free(processes);
}

/* What has to stay the same for two refreshes to be subtracted. */
static uint64_t identity_of(const struct profile *profile)
{
    uint64_t identity = 0;
    ARRAY_EACH(process, profile->processes)
        identity =
            hash_mix(hash_mix(hash_mix(identity, process->run), process->pid), process->resets);
    return identity;
}

static bool replace_processes(struct top_data *data, struct error *error)
{
    struct profile *profile = &data->profile;
    __typeof__(profile->processes) old = profile->processes;
    memset(&profile->processes, 0, sizeof profile->processes);
    ARRAY_EACH(path, data->paths) {
        if (!store_read(profile, *path, data->symbolizer, error)) {
            free_processes(profile->processes.items, profile->processes.count);
            profile->processes = old;
            return false;
        }
    }
    free_processes(old.items, old.count);
    profile_sort_and_dedup(profile);
    return true;
}

/* The nodes of `previous` come first, whether or not they still have figures. */
static struct thread sum_threads(struct profile *profile, const struct thread *previous)
{
    struct thread tree = {0};
    ARRAY_EACH(node, previous->nodes)
        thread_child(&tree, node->parent, node->symbol, node_tag(node));
    uint32_t *symbols = symbols_by_name(profile);
    ARRAY_EACH(process, profile->processes) {
        ARRAY_EACH(thread, process->threads) {
            tree_add_thread(&tree, thread, symbols, NULL);
        }
    }
    free(symbols);
    thread_sum_totals(&tree);
    return tree;
}

bool top_data_read(struct top_data *data, struct error *error)
{
    if (!data->symbolizer)
        data->symbolizer = symbolizer_create();
    uint64_t identity = identity_of(&data->profile), now = top_now_ns();
    if (!replace_processes(data, error))
        return false;
    data->running = false;
    ARRAY_EACH(process, data->profile.processes)
        data->running |= process->running;

    struct thread previous = data->totals;
    data->totals = sum_threads(&data->profile, &previous);
    data->whole_flags = profile_flags(&data->profile);
    thread_free(&data->interval);
    if (data->read_at_ns) {
        data->interval_ns = now - data->read_at_ns;
        tree_add_thread(&data->interval, &data->totals, NULL, NULL);
        /* After a reset, all that there is lies within the interval. */
        if (identity == identity_of(&data->profile))
            thread_subtract(&data->profile, &data->interval, &previous);
        thread_sum_totals(&data->interval);
    }
    thread_free(&previous);
    data->read_at_ns = now;
    return true;
}

void top_data_free(struct top_data *data)
{
    thread_free(&data->totals);
    thread_free(&data->interval);
    profile_free(&data->profile);
    if (data->symbolizer)
        symbolizer_free(data->symbolizer);
    string_list_free(&data->paths);
}
