#include "shim/core/adaptive/counts.h"

#include "shim/core/adaptive/adaptive.h"
#include "shim/core/dropped.h"
#include "shim/core/modules.h"

static struct counter *first_counter(struct thread *thread)
{
    return (struct counter *)((char *)thread + COUNTERS_OFFSET);
}

static struct live_node *any_caller(struct track *track)
{
    if (track->modules_seen != modules_version())
        tree_forget_unloaded(track);
    uint64_t marker = live_key(LIVE_NODE_MARKER, LIVE_MARKER_ANY_CALLER, 0);
    return tree_callee(track, track->tree->root, untagged(marker));
}

struct live_node *counts_node(struct track *track, uintptr_t function)
{
    struct live_node *node = tree_callee(track, any_caller(track), untagged(function));
    if (node->key != function)
        dropped_note_callee(function);
    return node;
}

struct live_node *counts_node_like(struct track *track, const struct live_node *model)
{
    struct live_node *parent = any_caller(track);
    struct live_node *node =
        parent->flags & LIVE_NODE_FLAT ? NULL : tree_child_like(track, parent, model);
    return node ? node : tree_overflow_like(track, model);
}

void counts_add(struct thread *thread, uintptr_t function)
{
    if (counts_add_fast(thread, function))
        return;
    struct live_node *node = counts_node(&thread->own, function);
    adaptive_flag_node(node, function_state(function));
    node->calls++;
    if (node->key != function) { /* Not even a flat node fits, so each call must say so. */
        tree_drop(thread->own.tree, LIVE_DROPPED_OVERFLOW_CALLS, 1);
        return;
    }
    struct counter *counter = counts_find(thread, function);
    if (counter + 1 == first_counter(thread) + COUNTERS_SIZE / sizeof *counter)
        return;
    thread->counted_in = thread->own.tree;
    thread->counted_modules = thread->own.modules_seen;
    counter->calls = &node->calls;
    PUBLISH(counter->function, function);
}

void counts_catch_up(struct thread *thread)
{
    if (!thread->counted_in ||
        (thread->counted_in == thread->own.tree && thread->counted_modules == modules_version()))
        return;
    thread->counted_in = NULL;
    for (size_t i = 0; i < COUNTERS_SIZE / sizeof(struct counter); i++)
        if (first_counter(thread)[i].function) /* A write would give each page memory. */
            first_counter(thread)[i].function = 0;
}
