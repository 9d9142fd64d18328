/* A live tree keeps its nodes through resets and stops. The model leaves out the empty ones. */
#include "report/read/live/tree.h"

#include <stdlib.h>

static bool has_figures(const struct node *node)
{
    return node->calls || node->samples || node->self_wall_ns || node->amounts || node->records;
}

static void keep(uint32_t *places, uint32_t node)
{
    if (node != NO_NODE)
        places[node] = 1;
}

static void mark_kept(struct thread *thread, uint32_t *places)
{
    ARRAY_EACH(line, thread->lines)
        keep(places, line->node);
    ARRAY_EACH(lock, thread->locks)
        keep(places, lock->node);
    ARRAY_EACH(event, thread->events)
        if (event->node < thread->nodes.count)
            keep(places, event->node);
    for (uint32_t i = thread->nodes.count; i-- > 0;) {
        const struct node *node = &thread->nodes.items[i];
        if (!places[i] && !has_figures(node))
            continue;
        keep(places, i);
        keep(places, node->parent);
    }
}

static uint32_t moved(const uint32_t *places, uint32_t node)
{
    return node == NO_NODE ? NO_NODE : places[node];
}

void tree_tidy(struct thread *thread)
{
    uint32_t *places = allocate(thread->nodes.count, sizeof *places), kept = 0;
    mark_kept(thread, places);
    for (uint32_t i = 0; i < thread->nodes.count; i++) {
        struct node node = thread->nodes.items[i];
        places[i] = places[i] ? kept++ : NO_NODE;
        if (places[i] == NO_NODE)
            continue;
        uint64_t cpu_ns = node.self_wall_ns - node.self_wait_ns;
        node.overhead_ns = node.overhead_ns < cpu_ns ? node.overhead_ns : cpu_ns;
        node.parent = moved(places, node.parent);
        thread->nodes.items[places[i]] = node;
    }
    ARRAY_EACH(line, thread->lines)
        line->node = moved(places, line->node);
    ARRAY_EACH(lock, thread->locks)
        lock->node = moved(places, lock->node);
    ARRAY_EACH(event, thread->events)
        event->node = event->node < thread->nodes.count ? places[event->node] : NO_NODE;
    thread->nodes.count = kept;
    free(places);
    thread_sum_totals(thread);
}

void tree_spread_lower_bounds(const struct profile *profile, struct thread *thread)
{
    for (uint32_t i = thread->nodes.count; i-- > 0;) {
        const struct node *node = &thread->nodes.items[i];
        struct node *parent = node->parent == NO_NODE ? NULL : &thread->nodes.items[node->parent];
        /* A marker's total is whole: only the flat nodes below it lack their callees. */
        if (parent && profile->symbols.items[parent->symbol].kind != SYMBOL_MARKER)
            parent->flags |= node->flags & NODE_LOWER_BOUND;
    }
}
