#include "report/analysis/diff/subtract.h"

#include "report/model/metric.h"

#include <stdlib.h>

/* A figure can shrink a little: a tag moves a call, and a running thread's remainder is a guess. */
static void reduce(uint64_t *value, uint64_t by)
{
    *value -= by < *value ? by : *value;
}

static void cap(uint64_t *value, uint64_t most)
{
    if (*value > most)
        *value = most;
}

static void subtract_figures(struct node *node, const struct node *earlier)
{
    reduce(&node->calls, earlier->calls);
    reduce(&node->timed_calls, earlier->timed_calls);
    reduce(&node->samples, earlier->samples);
    reduce(&node->self_wall_ns, earlier->self_wall_ns);
    reduce(&node->self_wait_ns, earlier->self_wait_ns);
    reduce(&node->untimed_wall_ns, earlier->untimed_wall_ns);
    reduce(&node->overhead_ns, earlier->overhead_ns);
    cap(&node->timed_calls, node->calls);
    cap(&node->self_wait_ns, node->self_wall_ns);
    cap(&node->overhead_ns, node->self_wall_ns);
    /* The extremes may belong to calls from before the interval. */
    if (earlier->min_ns != NO_TIME) {
        node->min_ns = NO_TIME;
        node->max_ns = 0;
    }
}

static void subtract_amounts(const struct profile *profile, struct thread *later, uint32_t node,
                             const struct thread *earlier, uint32_t earlier_node)
{
    for (uint32_t *link = &later->nodes.items[node].amounts; *link;) {
        struct amount *amount = &later->amounts.items[*link - 1];
        if (amount->kind != AMOUNT_METRIC ||
            !metric_info(profile_text(profile, amount->key))->is_level)
            reduce(&amount->value, thread_amount(earlier, earlier_node, amount->kind, amount->key));
        if (amount->value == 0)
            *link = amount->next;
        else
            link = &amount->next;
    }
}

/* Records are only ever appended, so the earlier ones head the list. */
static void subtract_records(struct thread *later, struct node *node, const struct thread *earlier,
                             const struct node *earlier_node)
{
    for (uint32_t link = earlier_node->records; link && node->records;) {
        node->records = later->records.items[node->records - 1].next;
        link = earlier->records.items[link - 1].next;
    }
    if (!node->records)
        node->last_record = 0;
}

struct detail_search {
    const struct thread *thread;
    struct line_cost line;
    struct lock_use lock;
};

static uint64_t hash_line(const struct line_cost *line)
{
    return hash_mix(hash_mix(line->node, line->file), line->line);
}

static bool line_matches(const void *context, uint32_t item)
{
    const struct detail_search *search = context;
    const struct line_cost *a = &search->thread->lines.items[item], *b = &search->line;
    return a->node == b->node && a->file == b->file && a->line == b->line &&
           (a->samples || a->wall_ns);
}

static uint64_t hash_lock(const struct lock_use *lock)
{
    return hash_mix(hash_mix(lock->node, lock->held), lock->address);
}

static bool lock_matches(const void *context, uint32_t item)
{
    const struct detail_search *search = context;
    const struct lock_use *a = &search->thread->locks.items[item], *b = &search->lock;
    return a->node == b->node && a->held == b->held && a->address == b->address &&
           (a->contentions || a->wait_ns);
}

/* Takes what both have from both: several entries may share one key. */
static void cancel(uint64_t *a, uint64_t *b)
{
    uint64_t common = *a < *b ? *a : *b;
    *a -= common;
    *b -= common;
}

static void subtract_lines(struct thread *later, const struct thread *earlier,
                           const uint32_t *placed)
{
    struct index index = {0};
    for (uint32_t i = 0; i < later->lines.count; i++)
        index_add(&index, hash_line(&later->lines.items[i]), i);
    ARRAY_EACH(line, earlier->lines) {
        struct detail_search search = {.thread = later, .line = *line};
        struct line_cost *left = &search.line;
        left->node = placed[line->node];
        uint32_t found;
        while ((found = index_find(&index, hash_line(left), line_matches, &search)) != INDEX_NONE) {
            struct line_cost *same = &later->lines.items[found];
            cancel(&same->samples, &left->samples);
            cancel(&same->wall_ns, &left->wall_ns);
            cancel(&same->wait_ns, &left->wait_ns);
            cap(&same->wait_ns, same->wall_ns);
            if (same->samples || same->wall_ns)
                break;
        }
    }
    index_free(&index);
}

static void subtract_locks(struct thread *later, const struct thread *earlier,
                           const uint32_t *placed)
{
    struct index index = {0};
    for (uint32_t i = 0; i < later->locks.count; i++)
        index_add(&index, hash_lock(&later->locks.items[i]), i);
    ARRAY_EACH(lock, earlier->locks) {
        struct detail_search search = {.thread = later, .lock = *lock};
        struct lock_use *left = &search.lock;
        left->node = placed[lock->node];
        uint32_t found;
        while ((found = index_find(&index, hash_lock(left), lock_matches, &search)) != INDEX_NONE) {
            struct lock_use *same = &later->locks.items[found];
            cancel(&same->contentions, &left->contentions);
            cancel(&same->wait_ns, &left->wait_ns);
            if (same->contentions || same->wait_ns)
                break;
        }
    }
    index_free(&index);
}

void thread_subtract(const struct profile *profile, struct thread *later,
                     const struct thread *earlier)
{
    uint32_t *placed = allocate(earlier->nodes.count, sizeof *placed);
    for (uint32_t i = 0; i < earlier->nodes.count; i++) {
        const struct node *node = &earlier->nodes.items[i];
        uint32_t parent = node->parent == NO_NODE ? NO_NODE : placed[node->parent];
        placed[i] = thread_child(later, parent, node->symbol, node_tag(node));
        subtract_figures(&later->nodes.items[placed[i]], node);
        subtract_amounts(profile, later, placed[i], earlier, i);
        subtract_records(later, &later->nodes.items[placed[i]], earlier, node);
    }
    subtract_lines(later, earlier, placed);
    subtract_locks(later, earlier, placed);
    free(placed);
    thread_sum_totals(later);
    ARRAY_EACH(node, later->nodes)
        cap(&node->untimed_wall_ns, node->wall_ns);
}

bool *thread_active_nodes(const struct thread *thread)
{
    bool *active = allocate(thread->nodes.count, sizeof *active);
    for (uint32_t i = thread->nodes.count; i-- > 0;) {
        const struct node *node = &thread->nodes.items[i];
        if (node->calls || node->samples || node->self_wall_ns || node->amounts || node->records)
            active[i] = true;
        if (active[i] && node->parent != NO_NODE)
            active[node->parent] = true;
    }
    return active;
}
