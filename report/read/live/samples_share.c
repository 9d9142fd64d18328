/* Adaptive mode: the hooks measured each node's self time, and samples tell what ran in it. */
#include "report/read/live/samples.h"

#include <stdlib.h>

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

static void mark_estimated(struct thread *thread, const struct sample_site *site)
{
    uint32_t highest = site->measured == NO_NODE ? 0 : site->measured;
    if (site->measured != NO_NODE)
        thread->nodes.items[site->measured].flags |= NODE_ESTIMATED;
    thread->nodes.items[site->node].flags |= NODE_ESTIMATED;
    for (uint32_t node = site->node; node != NO_NODE && node >= highest;
         node = thread->nodes.items[node].parent)
        thread->nodes.items[node].flags |= NODE_ESTIMATED;
}

void samples_share_measured_time(struct thread *thread, struct samples *samples)
{
    struct node *nodes = thread->nodes.items;
    struct pool *pools = allocate(thread->nodes.count, sizeof *pools);
    /* A node's own samples so far are those that fell into the hooks: their share stays with it. */
    for (uint32_t i = 0; i < thread->nodes.count; i++)
        pools[i] = (struct pool){nodes[i].samples, nodes[i].self_wall_ns - nodes[i].self_wait_ns};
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
            mark_estimated(thread, site);
    }
    free(pools);
}
