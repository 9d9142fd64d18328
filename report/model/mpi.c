/*
 * Ranks share no clock, and a barrier to measure their waits would change the program. So the rank
 * that is quickest on a path tells what its calls need when no one is late, and the rest is
 * waiting. In case every rank waits, that is capped at what a modest network would take.
 */
#include "report/model/mpi.h"

#include "internal/mpi_calls.h"
#include "report/model/combine.h"
#include "report/model/metric.h"

#include <math.h>
#include <stdlib.h>

enum {
    NETWORK_NS_PER_CALL = 20000,
    NETWORK_NS_PER_BYTE = 2
};

/* One rank's calls on one path. */
struct use {
    uint32_t node, rank;
    enum mpi_waits waits;
    struct mpi_figures figures;
};

/* A rank's nonblocking calls count the bytes that its completing calls wait for. */
struct pending {
    uint64_t bytes, completing_ns;
};

struct gathering {
    const struct profile *profile;
    struct mpi_account *account;
    struct metric time, bytes;
    uint32_t *symbols;
    ARRAY(struct use) uses;
};

static void add_figures(struct mpi_figures *sum, const struct mpi_figures *part)
{
    sum->calls = add_saturating(sum->calls, part->calls);
    sum->ns = add_saturating(sum->ns, part->ns);
    sum->bytes = add_saturating(sum->bytes, part->bytes);
    sum->waiting_ns = add_saturating(sum->waiting_ns, part->waiting_ns);
}

/* What follows MPI_ in the name of a wrapped call; NULL for any other node. */
static const char *call_name(const struct profile *profile, const struct node *node)
{
    const struct symbol *symbol = &profile->symbols.items[node->symbol];
    const char *name = profile_text(profile, symbol->name);
    return symbol->kind == SYMBOL_WRAPPED && strncmp(name, "MPI_", 4) == 0 ? name + 4 : NULL;
}

static enum mpi_waits waits_of(const char *name)
{
#define ROW(name, fortran, arguments, strings, waits, rule) {#name, WAITS_##waits},
    static const struct {
        const char *name;
        enum mpi_waits waits;
    } rows[] = {MPI_BUFFER_TABLE(ROW) MPI_PLAIN_TABLE(ROW)};
    for (size_t i = 0; name && i < COUNT_OF(rows); i++)
        if (strcmp(rows[i].name, name) == 0)
            return rows[i].waits;
    return WAITS_NEVER;
}

/* A filter may have moved a call's figures to a node that is no call. */
static struct mpi_figures figures_of(const struct gathering *gathering, const struct thread *thread,
                                     uint32_t index)
{
    const struct node *node = &thread->nodes.items[index];
    return (struct mpi_figures){.calls = call_name(gathering->profile, node) ? node->calls : 0,
                                .ns = metric_self(&gathering->time, thread, index),
                                .bytes = metric_self(&gathering->bytes, thread, index)};
}

/* Returns the thread's time in MPI. */
static uint64_t gather_thread(struct gathering *gathering, const struct thread *thread,
                              uint32_t rank)
{
    const struct node *nodes = thread->nodes.items;
    bool *is_needed = allocate(thread->nodes.count, sizeof *is_needed);
    uint32_t *placed = allocate(thread->nodes.count, sizeof *placed);
    for (uint32_t i = thread->nodes.count; i-- > 0;) {
        struct mpi_figures figures = figures_of(gathering, thread, i);
        is_needed[i] |= figures.calls || figures.ns;
        if (is_needed[i] && nodes[i].parent != NO_NODE)
            is_needed[nodes[i].parent] = true;
    }
    uint64_t ns = 0;
    for (uint32_t i = 0; i < thread->nodes.count; i++) {
        if (!is_needed[i])
            continue;
        placed[i] = thread_child(&gathering->account->tree,
                                 nodes[i].parent == NO_NODE ? NO_NODE : placed[nodes[i].parent],
                                 gathering->symbols[nodes[i].symbol], node_tag(&nodes[i]));
        struct mpi_figures figures = figures_of(gathering, thread, i);
        if (figures.calls || figures.ns)
            *ARRAY_ADD(gathering->uses) = (struct use){
                placed[i], rank, waits_of(call_name(gathering->profile, &nodes[i])), figures};
        ns = add_saturating(ns, figures.ns);
    }
    free(is_needed);
    free(placed);
    return ns;
}

static void gather_process(struct gathering *gathering, const struct process *process)
{
    struct mpi_account *account = gathering->account;
    uint32_t count = account->ranks.count, uses = gathering->uses.count;
    bool is_new = !count || process->rank < 0 ||
                  account->ranks.items[count - 1].process->rank != process->rank;
    uint32_t index = is_new ? count : count - 1;
    uint64_t longest = 0;
    ARRAY_EACH(thread, process->threads) {
        uint64_t ns = gather_thread(gathering, thread, index);
        longest = ns > longest ? ns : longest;
    }
    if (gathering->uses.count == uses)
        return;
    if (is_new)
        *ARRAY_ADD(account->ranks) = (struct mpi_rank){.process = process};
    struct mpi_rank *rank = &account->ranks.items[index];
    uint64_t wall_ns = less_or_zero(process->duration_ns, process->unrecorded_ns);
    rank->wall_ns = add_saturating(rank->wall_ns, wall_ns);
    /* Threads that have ended may count as one. */
    rank->thread_ns = add_saturating(rank->thread_ns, longest < wall_ns ? longest : wall_ns);
}

static int by_node_then_rank(const void *left, const void *right)
{
    const struct use *a = left, *b = right;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

/* Leaves one use for each node and rank. */
static void sort_and_merge(struct gathering *gathering)
{
    struct use *uses = gathering->uses.items;
    qsort(uses, gathering->uses.count, sizeof *uses, by_node_then_rank);
    uint32_t last = 0;
    for (uint32_t i = 1; i < gathering->uses.count; i++) {
        if (by_node_then_rank(&uses[last], &uses[i]) == 0)
            add_figures(&uses[last].figures, &uses[i].figures);
        else
            uses[++last] = uses[i];
    }
    gathering->uses.count = last + 1;
}

static struct pending *list_pending(const struct gathering *gathering)
{
    struct pending *all = allocate(gathering->account->ranks.count, sizeof *all);
    ARRAY_EACH(use, gathering->uses) {
        struct pending *pending = &all[use->rank];
        if (use->waits == WAITS_NEVER)
            pending->bytes = add_saturating(pending->bytes, use->figures.bytes);
        else if (use->waits == WAITS_TO_COMPLETE)
            pending->completing_ns = add_saturating(pending->completing_ns, use->figures.ns);
    }
    return all;
}

/* Never 0: a call may have begun before a reset, and have only time. */
static double network_ns(const struct use *use, const struct pending *pending)
{
    double bytes = (double)use->figures.bytes;
    if (use->waits == WAITS_TO_COMPLETE && pending->completing_ns)
        bytes += (double)pending->bytes * (double)use->figures.ns / (double)pending->completing_ns;
    return fmax((double)use->figures.calls, 1) * NETWORK_NS_PER_CALL + bytes * NETWORK_NS_PER_BYTE;
}

static void estimate_waiting(struct use *uses, uint32_t count, const struct pending *pending)
{
    if (uses->waits == WAITS_NEVER)
        return;
    double pace = uses->waits == WAITS_AND_WORKS ? INFINITY : 1; /* Against the network's. */
    for (struct use *use = uses; use < uses + count; use++)
        pace = fmin(pace, (double)use->figures.ns / network_ns(use, &pending[use->rank]));
    for (struct use *use = uses; use < uses + count; use++) {
        double needed = ceil(pace * network_ns(use, &pending[use->rank]));
        if (needed < (double)use->figures.ns)
            use->figures.waiting_ns = use->figures.ns - (uint64_t)needed;
    }
}

static void add_path(struct gathering *gathering, const struct use *uses, uint32_t count)
{
    struct mpi_account *account = gathering->account;
    struct mpi_path path = {.node = uses->node};
    const struct use *quickest = uses;
    for (const struct use *use = uses; use < uses + count; use++) {
        add_figures(&path.figures, &use->figures);
        add_figures(&account->ranks.items[use->rank].figures, &use->figures);
        path.max_ns = use->figures.ns > path.max_ns ? use->figures.ns : path.max_ns;
        quickest = use->figures.ns < quickest->figures.ns ? use : quickest;
    }
    path.min_ns = count < account->ranks.count ? 0 : quickest->figures.ns;
    bool is_meeting = uses->waits == WAITS_FOR_ALL || uses->waits == WAITS_AND_WORKS;
    if (is_meeting && quickest->figures.ns < path.figures.ns / count / 2)
        path.late = account->ranks.items[quickest->rank].process;
    const char *name = call_name(gathering->profile, &account->tree.nodes.items[path.node]);
    if (name && (strncmp(name, "Init", 4) == 0 || strcmp(name, "Finalize") == 0))
        account->start_and_end_ns = add_saturating(account->start_and_end_ns, path.figures.ns);
    add_figures(&account->all, &path.figures);
    *ARRAY_ADD(account->paths) = path;
}

static void add_paths(struct gathering *gathering)
{
    sort_and_merge(gathering);
    struct pending *pending = list_pending(gathering);
    struct use *uses = gathering->uses.items;
    /* Without a launcher it has no rank. One that has may be the only file of a job that is read.
     */
    bool is_alone =
        gathering->account->ranks.count == 1 && gathering->account->ranks.items->process->rank < 0;
    for (uint32_t first = 0, end = 0; first < gathering->uses.count; first = end) {
        while (end < gathering->uses.count && uses[end].node == uses[first].node)
            end++;
        if (!is_alone)
            estimate_waiting(uses + first, end - first, pending);
        add_path(gathering, uses + first, end - first);
    }
    free(pending);
}

struct mpi_account mpi_account_of(const struct profile *profile)
{
    struct mpi_account account = {0};
    struct gathering gathering = {.profile = profile, .account = &account};
    struct error absent;
    if (!metric_find(profile, metric_table[METRIC_MPI_NS].name, &gathering.time, &absent) ||
        !metric_find(profile, metric_table[METRIC_MPI_BYTES].name, &gathering.bytes, &absent))
        return account;
    gathering.symbols = symbols_by_name(profile);
    ARRAY_EACH(process, profile->processes)
        gather_process(&gathering, process);
    if (gathering.uses.count)
        add_paths(&gathering);
    free(gathering.symbols);
    free(gathering.uses.items);
    return account;
}

void mpi_account_free(struct mpi_account *account)
{
    thread_free(&account->tree);
    free(account->ranks.items);
    free(account->paths.items);
}
