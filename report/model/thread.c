#include "report/model/model.h"

#include <stdlib.h>

void thread_free(struct thread *thread)
{
    free(thread->nodes.items);
    free(thread->amounts.items);
    free(thread->records.items);
    free(thread->lines.items);
    free(thread->locks.items);
    free(thread->events.items);
    index_free(&thread->children);
    *thread = (struct thread){0};
}

static uint64_t hash_node(const struct node *node)
{
    return hash_mix(hash_mix(node->tag_type, (uint64_t)node->parent << 32 | node->symbol),
                    node->tag_bits);
}

struct child_search {
    const struct node *nodes, *wanted;
};

static bool child_matches(const void *context, uint32_t item)
{
    const struct child_search *search = context;
    const struct node *a = &search->nodes[item], *b = search->wanted;
    return a->parent == b->parent && a->symbol == b->symbol && a->tag_type == b->tag_type &&
           a->tag_bits == b->tag_bits;
}

uint32_t thread_child(struct thread *thread, uint32_t parent, uint32_t symbol, struct datum tag)
{
    /* Nodes that were appended directly are indexed only now that somebody searches. */
    for (uint32_t i = thread->children.count; i < thread->nodes.count; i++)
        index_add(&thread->children, hash_node(&thread->nodes.items[i]), i);

    struct node wanted = {.parent = parent,
                          .symbol = symbol,
                          .tag_bits = tag.bits,
                          .tag_type = (uint16_t)tag.type,
                          .min_ns = NO_TIME};
    struct child_search search = {thread->nodes.items, &wanted};
    uint32_t found = index_find(&thread->children, hash_node(&wanted), child_matches, &search);
    if (found != INDEX_NONE)
        return found;
    *ARRAY_ADD(thread->nodes) = wanted;
    return thread->nodes.count - 1;
}

static struct amount *find_amount(const struct thread *thread, uint32_t node, enum amount_kind kind,
                                  text_id key)
{
    for (uint32_t link = thread->nodes.items[node].amounts; link;) {
        struct amount *amount = &thread->amounts.items[link - 1];
        if (amount->kind == kind && amount->key == key)
            return amount;
        link = amount->next;
    }
    return NULL;
}

void thread_add_amount(struct thread *thread, uint32_t node, enum amount_kind kind, text_id key,
                       uint64_t value)
{
    struct amount *amount = find_amount(thread, node, kind, key);
    if (amount) {
        amount->value = add_saturating(amount->value, value);
        return;
    }
    uint32_t *head = &thread->nodes.items[node].amounts;
    *ARRAY_ADD(thread->amounts) = (struct amount){*head, kind, key, value};
    *head = thread->amounts.count;
}

uint64_t thread_amount(const struct thread *thread, uint32_t node, enum amount_kind kind,
                       text_id key)
{
    const struct amount *amount = find_amount(thread, node, kind, key);
    return amount ? amount->value : 0;
}

void thread_add_record(struct thread *thread, uint32_t node, text_id key, struct datum value)
{
    struct node *owner = &thread->nodes.items[node];
    *ARRAY_ADD(thread->records) = (struct record){0, key, value};
    if (owner->last_record)
        thread->records.items[owner->last_record - 1].next = thread->records.count;
    else
        owner->records = thread->records.count;
    owner->last_record = thread->records.count;
}

void thread_sum_totals(struct thread *thread)
{
    index_free(&thread->children);
    ARRAY_EACH(node, thread->nodes) {
        node->wall_ns = node->self_wall_ns;
        node->wait_ns = node->self_wait_ns;
    }
    for (uint32_t i = thread->nodes.count; i-- > 0;) {
        const struct node *node = &thread->nodes.items[i];
        if (node->parent == NO_NODE)
            continue;
        struct node *parent = &thread->nodes.items[node->parent];
        parent->wall_ns = add_saturating(parent->wall_ns, node->wall_ns);
        parent->wait_ns = add_saturating(parent->wait_ns, node->wait_ns);
    }
}

void node_add_figures(struct node *into, const struct node *from)
{
    into->flags |= from->flags;
    into->calls = add_saturating(into->calls, from->calls);
    into->timed_calls = add_saturating(into->timed_calls, from->timed_calls);
    into->samples = add_saturating(into->samples, from->samples);
    into->self_wall_ns = add_saturating(into->self_wall_ns, from->self_wall_ns);
    into->self_wait_ns = add_saturating(into->self_wait_ns, from->self_wait_ns);
    into->untimed_wall_ns = add_saturating(into->untimed_wall_ns, from->untimed_wall_ns);
    into->overhead_ns = add_saturating(into->overhead_ns, from->overhead_ns);
    if (from->min_ns < into->min_ns)
        into->min_ns = from->min_ns;
    if (from->max_ns > into->max_ns)
        into->max_ns = from->max_ns;
}
