/* Adaptive mode: the hooks measured each node's self time, and samples tell what ran in it. */
#include "report/read/live/samples.h"

#include <stdlib.h>

enum {
    NEGLIGIBLE_SHARE = 100 /* One part in so many. */
};

/* The part of a node's measured time and samples that is not yet shared out. */
struct pool {
    uint64_t samples, cpu_ns;
};

static uint64_t take_share(struct pool *pool, uint64_t samples)
{
    if (samples > pool->samples) /* Only a damaged file's counts overflow. */
        samples = pool->samples;
    uint64_t ns = samples ? (uint64_t)((__uint128_t)pool->cpu_ns * samples / pool->samples) : 0;
    pool->samples -= samples;
    pool->cpu_ns -= ns;
    return ns;
}

/* Time that samples move from one node to another changes the totals of the nodes between them. */
static void note_move(struct thread *thread, const struct sample_site *site, uint64_t *moved_ns)
{
    struct node *nodes = thread->nodes.items;
    uint32_t from = site->measured, to = site->node;
    if (from != NO_NODE)
        nodes[from].flags |= NODE_SELF_ESTIMATED;
    nodes[to].flags |= NODE_SELF_ESTIMATED;
    while (from != to) {
        /* A parent has a lower index than its children, and NO_NODE is above all. */
        uint32_t *lower = to == NO_NODE || (from != NO_NODE && from > to) ? &from : &to;
        moved_ns[*lower] = add_saturating(moved_ns[*lower], site->wall_ns ? site->wall_ns : 1);
        *lower = nodes[*lower].parent;
    }
}

/* A stray sample just outside a function's hooks does not make its measured total an estimate. */
static void mark_totals(struct thread *thread, const uint64_t *moved_ns, uint64_t *measured_ns)
{
    for (uint32_t i = thread->nodes.count; i-- > 0;) {
        struct node *node = &thread->nodes.items[i];
        if (moved_ns[i] > measured_ns[i] / NEGLIGIBLE_SHARE)
            node->flags |= NODE_ESTIMATED;
        if (node->parent != NO_NODE)
            measured_ns[node->parent] = add_saturating(measured_ns[node->parent], measured_ns[i]);
    }
}

void samples_share_measured_time(struct thread *thread, struct samples *samples)
{
    struct node *nodes = thread->nodes.items;
    struct pool *pools = allocate(thread->nodes.count, sizeof *pools);
    uint64_t *measured_ns = allocate(thread->nodes.count, sizeof *measured_ns);
    uint64_t *moved_ns = allocate(thread->nodes.count, sizeof *moved_ns);
    /* A node's own samples so far are those that fell into the hooks: their share stays with it. */
    for (uint32_t i = 0; i < thread->nodes.count; i++) {
        pools[i] = (struct pool){nodes[i].samples, nodes[i].self_wall_ns - nodes[i].self_wait_ns};
        measured_ns[i] = nodes[i].self_wall_ns;
    }
    ARRAY_EACH(site, samples->sites)
        if (site->measured != NO_NODE)
            pools[site->measured].samples =
                add_saturating(pools[site->measured].samples, site->samples);

    ARRAY_EACH(site, samples->sites) {
        /* In a retired function with no measured caller, samples bring their own time. */
        if (site->measured != NO_NODE) {
            struct node *measured = &nodes[site->measured];
            site->wall_ns = take_share(&pools[site->measured], site->samples);
            measured->self_wall_ns -= site->wall_ns;
            measured->overhead_ns = pools[site->measured].cpu_ns; /* In the end, the hooks'. */
        }
        site->overhead_ns =
            take_share(&(struct pool){site->samples, site->wall_ns}, site->hook_samples);
        if (site->node != site->measured)
            note_move(thread, site, moved_ns);
    }
    mark_totals(thread, moved_ns, measured_ns);
    free(moved_ns);
    free(measured_ns);
    free(pools);
}
