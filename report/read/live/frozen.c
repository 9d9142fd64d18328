#include "report/read/live/frozen.h"

#include "format/heap.h"
#include "format/sampling.h"
#include "report/read/live/file.h"
#include "report/read/live/process.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    TRIES = 3,
    /* A copy is too slow if it takes this long, and also this part of the recorded time. */
    NEGLIGIBLE_NS = 10000000,
    NEGLIGIBLE_PARTS = 100
};

static unsigned char *frozen_place(const struct reading *reading, uint64_t link)
{
    return reading->frozen + (link - reading->live.base);
}

/* Callers follow the links of the copy, so each record that it links to is copied too. */
static bool freeze_bytes(struct reading *reading, uint64_t link, size_t stored, void *record,
                         size_t size)
{
    const void *bytes = link && !reading->failed ? reading_bytes(reading, link, stored) : NULL;
    if (bytes)
        copy_padded(record, size, memcpy(frozen_place(reading, link), bytes, stored), stored);
    return bytes;
}

#define FREEZE(reading, type, link, record) \
    freeze_bytes(reading, link, (reading)->record_sizes[type], record, sizeof *(record))

static bool peek_tree(struct reading *reading, uint64_t link, struct live_tree *tree)
{
    size_t stored = reading->record_sizes[LIVE_TREES];
    const void *bytes = link && !reading->failed ? reading_bytes(reading, link, stored) : NULL;
    if (bytes)
        copy_padded(tree, sizeof *tree, bytes, stored);
    return bytes;
}

static void freeze_lists(struct reading *reading, const struct live_node *node)
{
    struct live_amount amount = {.next = node->amounts};
    while (FREEZE(reading, LIVE_AMOUNTS, amount.next, &amount))
        if (amount.kind == LIVE_AMOUNT_HEAP)
            FREEZE(reading, LIVE_HOLDERS, amount.holder, &(struct live_holder){0});
    struct live_record record = {.next = node->records};
    for (unsigned i = 0; i < node->record_count; i++)
        FREEZE(reading, LIVE_RECORDS, record.next, &record);
}

/* If the thread has woken meanwhile, its node has the wait, which must not be added again. */
static void freeze_current(struct reading *reading, uint64_t link, const struct live_tree *tree,
                           struct live_node *node)
{
    struct live_tree later;
    if (!peek_tree(reading, link, &later) || later.last_ticks == tree->last_ticks ||
        tree->resets_seen < reading->live.control.resets)
        return;
    FREEZE(reading, LIVE_NODES, tree->current, node);
    memcpy(frozen_place(reading, link) + offsetof(struct live_tree, last_ticks), &later.last_ticks,
           sizeof later.last_ticks);
}

static void freeze_cpu_clock(struct reading *reading, uint64_t link, uint32_t tid)
{
    struct live_cpu_reading now;
    if (!process_thread_cpu(&reading->writer, tid, &now.cpu_ns))
        return;
    now.ticks = process_clock_now(&reading->live).ticks;
    memcpy(frozen_place(reading, link) + offsetof(struct live_tree, final), &now, sizeof now);
}

static void freeze_tree(struct reading *reading, uint64_t link)
{
    struct live_tree tree;
    if (!FREEZE(reading, LIVE_TREES, link, &tree))
        return;
    if (tree.state == LIVE_TREE_ACTIVE)
        freeze_cpu_clock(reading, link, tree.tid);
    struct live_node node;
    for (uint64_t at = tree.root; FREEZE(reading, LIVE_NODES, at, &node); at = node.next) {
        if (at == tree.current)
            freeze_current(reading, link, &tree, &node);
        freeze_lists(reading, &node);
    }
    struct live_blocked blocked = {.next = tree.sampling};
    while (freeze_bytes(reading, blocked.next, sizeof blocked, &blocked, sizeof blocked))
        continue;
}

/* Calls move from the tree of an ended thread to a merged one. In this order, none counts twice. */
static void freeze_trees(struct reading *reading)
{
    ARRAY(uint64_t) unmerged = {0};
    struct live_tree tree;
    for (uint64_t link = reading->first_tree; peek_tree(reading, link, &tree); link = tree.next) {
        if (tree.state == LIVE_TREE_ENDED && !tree.tid)
            freeze_tree(reading, link);
        else
            *ARRAY_ADD(unmerged) = link;
    }
    ARRAY_EACH(link, unmerged)
        freeze_tree(reading, *link);
    free(unmerged.items);
}

/* Whether a command was given, or a thread merged, since `live` was read. */
static bool was_disturbed(const struct reading *reading, const struct live_process *now)
{
    const struct live_process *before = &reading->live;
    return now->control.sequence != before->control.sequence ||
           now->moving_to != before->moving_to || now->moving_calls != before->moving_calls;
}

/* How long the copy has taken, or 0 if that doesn't matter. */
static uint64_t skew_ns(const struct reading *reading)
{
    const struct live_control *control = &reading->live.control;
    uint64_t ns = process_clock_now(&reading->live).monotonic_ns - reading->frozen_at.monotonic_ns;
    uint64_t since =
        control->resets ? control->reset_at + control->stopped_ticks : reading->live.first.ticks;
    uint64_t recorded_ns = reading_ns(reading, less_or_zero(reading->frozen_at.ticks, since));
    return !control->stopped && ns > NEGLIGIBLE_NS && ns > recorded_ns / NEGLIGIBLE_PARTS ? ns : 0;
}

static void warn_of_skew(struct reading *reading, uint64_t ns)
{
    char *sentence = format_text("The program ran on while its profile was copied, so some threads "
                                 "may cover up to %ju ms more than others. To avoid that, use "
                                 "`treeprof ctl PID stop` first.",
                                 (uintmax_t)(ns / 1000000 + 1));
    process_add_warning(reading->profile, reading->process, sentence);
    free(sentence);
}

void frozen_make(struct reading *reading)
{
    /* Only the pages that are written take memory. */
    reading->frozen = mmap(NULL, reading->mapped, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (reading->frozen == MAP_FAILED)
        memory_exhausted();
    for (int tries = 1;; tries++) {
        reading->frozen_at = process_clock_now(&reading->live);
        freeze_trees(reading);
        reading_renew_budget(reading);
        uint64_t skew = skew_ns(reading);
        struct live_file now;
        struct error ignored;
        if (tries == TRIES || !live_file_parse(&now, reading->bytes, reading->mapped, &ignored) ||
            !(skew || was_disturbed(reading, &now.process))) {
            if (skew)
                warn_of_skew(reading, skew);
            return;
        }
        reading->live.control = now.process.control;
        reading->live.cpu = now.process.cpu;
        reading->live.moving_from = now.process.moving_from;
        reading->live.moving_to = now.process.moving_to;
        reading->live.moving_calls = now.process.moving_calls;
        memcpy(reading->live.dropped, now.process.dropped, sizeof now.process.dropped);
        memcpy(reading->live.undercounted, now.process.undercounted,
               sizeof now.process.undercounted);
    }
}

void frozen_free(struct reading *reading)
{
    if (reading->frozen)
        munmap(reading->frozen, reading->mapped);
}
