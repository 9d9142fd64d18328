/* What a node holds beside its calls and times: amounts and records. */
#include "shim/core/tree.h"

#include "format/locks.h"
#include "shim/os/text.h"

enum {
    /* A program may have a lock in each of a million objects. */
    LOCKS_PER_NODE = 32,
    NAMED_LOCKS_PER_NODE = 128,
    AMOUNTS_PER_LOCK = 3
};

struct live_amount *node_amount(struct track *track, struct live_node *node,
                                const struct live_amount *like)
{
    for (struct live_amount *amount = node->amounts; amount; amount = amount->next)
        if (amount->detail == like->detail && amount->name == like->name &&
            amount->kind == like->kind && amount->module == like->module)
            return amount;
    enum arena_use use = node->flags & LIVE_NODE_FLAT ? ARENA_RESERVE : ARENA_NORMAL;
    struct live_amount *amount = slab_allocate(&track->slab, sizeof *amount, use);
    if (amount) {
        *amount = *like;
        amount->value = 0;
        amount->next = node->amounts;
        PUBLISH(node->amounts, amount);
    }
    return amount;
}

void node_add_metric(struct track *track, struct live_node *node, struct live_string *name,
                     uint64_t value)
{
    struct live_amount like = {.kind = LIVE_AMOUNT_METRIC, .name = name};
    struct live_amount *amount = name ? node_amount(track, node, &like) : NULL;
    if (amount)
        amount->value += value;
    else
        tree_drop(track->tree, LIVE_DROPPED_METRICS, 1);
}

bool node_add_record(struct track *track, struct live_node *node, const struct live_record *record)
{
    if (node->record_count >= LIVE_RECORDS_PER_NODE)
        return false;
    /* Slots beyond the count are left from before a reset. */
    struct live_record **slot = &node->records;
    for (unsigned i = 0; i < node->record_count; i++)
        slot = &(*slot)->next;
    if (!*slot)
        *slot = slab_allocate(&track->slab, sizeof **slot, ARENA_NORMAL);
    if (!*slot)
        return false;
    /* A snapshot may be reading the old value: it must never take a number for a link. */
    PUBLISH((*slot)->type, TREEPROF_TYPE_NONE);
    PUBLISH((*slot)->key, record->key);
    PUBLISH((*slot)->bits, record->bits);
    PUBLISH((*slot)->type, record->type);
    PUBLISH(node->record_count, (uint16_t)(node->record_count + 1));
    return true;
}

void node_clear(struct live_node *node)
{
    node->calls = node->self_ticks = node->wait_ticks = node->slow_ticks = node->samples = 0;
    node->min_ticks = UINT64_MAX;
    node->max_ticks = 0;
    node->record_count = 0;
    node->flags &= (uint16_t)~LIVE_NODE_LOST_CHILDREN;
    for (struct live_amount *amount = node->amounts; amount; amount = amount->next)
        amount->value = 0;
}

void tree_clear(struct live_tree *tree)
{
    for (struct live_node *node = tree->root; node; node = node->next) {
        /* treeprof_take can't wait for adaptive mode's stub, so a call may come after its copy. */
        uint64_t late_calls = node->calls_taken ? node->calls + 1 - node->calls_taken : 0;
        node_clear(node);
        node->calls = late_calls;
        node->calls_taken = 0;
    }
    memset(tree->dropped, 0, sizeof tree->dropped);
}

void locks_fit_amount(const struct live_node *node, struct live_amount *like)
{
    unsigned listed = 0;
    for (const struct live_amount *amount = node->amounts; amount; amount = amount->next) {
        if (amount->kind >= LIVE_AMOUNT_LOCK && amount->detail == like->detail)
            return;
        listed += amount->kind >= LIVE_AMOUNT_LOCK;
    }
    if (listed >= AMOUNTS_PER_LOCK * (like->module ? NAMED_LOCKS_PER_NODE : LOCKS_PER_NODE)) {
        like->detail = LOCK_OTHERS;
        like->module = NULL;
    }
}
