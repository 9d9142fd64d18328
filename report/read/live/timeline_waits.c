/*
 * Waits for locks and conditions, on the timeline. Each becomes a call of a marker that is named
 * for its cause, with records that name the waker, and a flow from the waker's thread.
 */
#include "report/model/locks.h"
#include "report/model/names.h"
#include "report/read/live/link_cache.h"
#include "report/read/live/locks.h"
#include "report/read/live/timeline.h"

#include <stdlib.h>

#define FIRST_FLOW_ID (1ULL << 62) /* Above the addresses and counts that programs use. */

void timeline_note_wait(struct reading *reading, struct timeline_reading *timeline, uint32_t index,
                        uint32_t thread)
{
    const struct timeline_item *item = &timeline->entries.items[index].item;
    struct timeline_wait wait;
    struct live_amount amount;
    if (item->value != sizeof wait || !timeline_mark_bytes(timeline, index, (char *)&wait) ||
        wait.ticks > item->start ||
        !reading_record(reading, LIVE_AMOUNTS,
                        reading->live.base + timeline_mark_name(item) * TIMELINE_NAME_UNIT, &amount,
                        sizeof amount) ||
        amount.kind < LIVE_AMOUNT_LOCK || lock_amount_type(amount.kind) >= LOCK_TYPES)
        return;
    *ARRAY_ADD(timeline->waits) =
        (struct read_wait){.thread = thread,
                           .start_ns = reading_monotonic_ns(reading, item->start - wait.ticks),
                           .end_ns = reading_monotonic_ns(reading, item->start),
                           .amount = amount,
                           .record = wait};
}

/* The function that woke the waiter, above any that only pass a signal on. NO_TEXT for none. */
static text_id waker_name(struct reading *reading, uint32_t node_number)
{
    uint64_t link = reading->live.base + (uint64_t)node_number * TIMELINE_NODE_UNIT, name = NO_TEXT;
    if (!node_number || link_cache_get(reading, link, CACHED_WAKER, &name))
        return (text_id)name;
    struct live_node node = {.parent = link};
    while (!name && reading_record(reading, LIVE_NODES, node.parent, &node, sizeof node) &&
           node.parent) {
        uint32_t symbol = reading_node_symbol(reading, &node);
        if (symbol_wraps_locking(reading->profile, symbol))
            continue;
        char *label = symbol_label(reading->profile, symbol, NAME_SHORT);
        name = profile_intern(reading->profile, label);
        free(label);
    }
    return (text_id)link_cache_add(reading, link, CACHED_WAKER, name);
}

static uint32_t cause_symbol(struct reading *reading, const struct live_amount *amount)
{
    struct lock_use use = locks_identify(reading, amount);
    const char *name =
        profile_text(reading->profile, use.name ? use.name : locks_given_name(reading, &use));
    bool is_bracketed = *name == '[';
    char *text = format_text("[wait for %s%s%s%s", profile_text(reading->profile, use.kind),
                             *name ? " " : "", name + is_bracketed, is_bracketed ? "" : "]");
    struct symbol symbol = {.name = profile_intern(reading->profile, text), .kind = SYMBOL_MARKER};
    free(text);
    return profile_intern_symbol(reading->profile, &symbol);
}

/* One end of a wait, on the thread that it belongs to. */
struct insertion {
    uint32_t thread;
    bool is_wake;
    uint64_t at_ns, flow_id;
    const struct read_wait *wait;
    text_id waker_thread;
};

typedef ARRAY(struct insertion) insertion_list;

static int by_thread_and_time(const void *left, const void *right)
{
    const struct insertion *a = left, *b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->at_ns > b->at_ns) - (a->at_ns < b->at_ns);
}

struct tid_search {
    const struct process *process;
    uint32_t tid;
};

static bool has_tid(const void *context, uint32_t item)
{
    const struct tid_search *search = context;
    return search->process->threads.items[item].tid == search->tid;
}

static insertion_list list_insertions(struct reading *reading,
                                      const struct timeline_reading *timeline)
{
    const struct process *process = reading->process;
    struct index by_tid = {0};
    for (uint32_t i = 0; i < process->threads.count; i++)
        if (process->threads.items[i].tid)
            index_add(&by_tid, hash_mix(0, process->threads.items[i].tid), i);
    insertion_list list = {0};
    ARRAY_EACH(wait, timeline->waits) {
        uint32_t tid = wait->record.waker_tid;
        struct tid_search search = {process, tid};
        uint32_t waker = tid ? index_find(&by_tid, hash_mix(0, tid), has_tid, &search) : INDEX_NONE;
        struct insertion waiting = {.thread = wait->thread, .at_ns = wait->start_ns, .wait = wait};
        if (waker != INDEX_NONE) {
            char *label = thread_label(reading->profile, &process->threads.items[waker], NAME_FULL);
            waiting.waker_thread = profile_intern(reading->profile, label);
            free(label);
            waiting.flow_id = FIRST_FLOW_ID + list.count;
            *ARRAY_ADD(list) =
                (struct insertion){.thread = waker,
                                   .is_wake = true,
                                   .at_ns = reading_monotonic_ns(reading, wait->record.woken_at),
                                   .flow_id = waiting.flow_id};
        }
        *ARRAY_ADD(list) = waiting;
    }
    index_free(&by_tid);
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, by_thread_and_time);
    return list;
}

/* The innermost call that is still open at this time, which is no earlier than the last event. */
static uint32_t call_at(const struct thread *thread, uint64_t ns)
{
    uint32_t at = thread->events.count ? thread->events.count - 1 : NO_NODE;
    for (; at != NO_NODE; at = thread->events.items[at].parent) {
        const struct event *event = &thread->events.items[at];
        if (event->kind == EVENT_CALL && ns - event->start_ns < event->wall_ns)
            break;
    }
    return at;
}

static void add_point(struct thread *thread, enum event_kind kind, uint32_t parent, uint64_t ns,
                      text_id name, struct datum value)
{
    if (value.bits)
        *ARRAY_ADD(thread->events) = (struct event){.kind = kind,
                                                    .value_type = (uint8_t)value.type,
                                                    .parent = parent,
                                                    .node = NO_NODE,
                                                    .name = name,
                                                    .value_bits = value.bits,
                                                    .start_ns = ns};
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* A wait is cut short at `next_ns`, where a signal handler made calls during it. */
static void insert(struct reading *reading, struct thread *thread,
                   const struct insertion *insertion, uint64_t next_ns)
{
    uint64_t start_ns = insertion->at_ns;
    uint32_t parent = call_at(thread, start_ns), call = thread->events.count;
    struct datum flow = {insertion->flow_id, DATUM_UNSIGNED};
    if (insertion->is_wake)
        add_point(thread, EVENT_FLOW, parent, start_ns, NO_TEXT, flow);
    if (insertion->is_wake || parent == NO_NODE)
        return;
    const struct read_wait *wait = insertion->wait;
    struct event around = thread->events.items[parent];
    uint64_t end_ns =
        earlier(earlier(wait->end_ns, next_ns), add_saturating(around.start_ns, around.wall_ns));
    uint64_t wall_ns = less_or_zero(end_ns, start_ns);
    uint32_t node =
        thread_child(thread, around.node, cause_symbol(reading, &wait->amount), (struct datum){0});
    *ARRAY_ADD(thread->events) =
        (struct event){.kind = EVENT_CALL,
                       .parent = parent,
                       .node = node,
                       .start_ns = start_ns,
                       .wall_ns = wall_ns,
                       .cpu_ns = earlier(wall_ns, reading_ns(reading, wait->record.cpu_ticks))};
    add_point(thread, EVENT_RECORD, call, start_ns, profile_intern(reading->profile, "waker"),
              (struct datum){waker_name(reading, wait->record.waker_node), DATUM_STRING});
    add_point(thread, EVENT_RECORD, call, start_ns, profile_intern(reading->profile, "thread"),
              (struct datum){insertion->waker_thread, DATUM_STRING});
    add_point(thread, EVENT_FLOW, call, start_ns + less_or_zero(wall_ns, 1), NO_TEXT, flow);
}

static void merge_into(struct reading *reading, struct thread *thread, const struct insertion *next,
                       const struct insertion *end)
{
    struct event *old = thread->events.items;
    uint32_t count = thread->events.count, *moved_to = allocate(count, sizeof *moved_to);
    memset(&thread->events, 0, sizeof thread->events);
    for (uint32_t i = 0; i <= count; i++) {
        uint64_t ns = i < count ? old[i].start_ns : UINT64_MAX;
        for (; next < end && next->at_ns < ns; next++)
            insert(reading, thread, next, ns);
        if (i == count)
            break;
        old[i].parent = old[i].parent == NO_NODE ? NO_NODE : moved_to[old[i].parent];
        moved_to[i] = thread->events.count;
        *ARRAY_ADD(thread->events) = old[i];
    }
    free(moved_to);
    free(old);
}

void timeline_add_waits(struct reading *reading, const struct timeline_reading *timeline)
{
    insertion_list list = list_insertions(reading, timeline);
    for (uint32_t first = 0, end; first < list.count; first = end) {
        uint32_t thread = list.items[first].thread;
        for (end = first; end < list.count && list.items[end].thread == thread;)
            end++;
        if (thread < reading->process->threads.count)
            merge_into(reading, &reading->process->threads.items[thread], list.items + first,
                       list.items + end);
    }
    free(list.items);
}
