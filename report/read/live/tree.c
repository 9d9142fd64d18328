/* One tree of a live file, into a thread of the model. */
#include "report/read/live/tree.h"

#include "format/latency.h"
#include "report/model/metric.h"
#include "report/read/live/link_cache.h"
#include "report/read/live/openmp.h"
#include "report/read/live/undercounted.h"

enum {
    MOST_AMOUNTS_PER_NODE = 1 << 14
};

struct placed_search {
    const struct reading *reading;
    uint64_t link;
};

static bool placed_matches(const void *context, uint32_t item)
{
    const struct placed_search *search = context;
    return search->reading->placed.items[item].link == search->link;
}

/* Neighbours in the file stay neighbours in the index, which saves most of its cache misses. */
static uint64_t hash_link(uint64_t link)
{
    uint64_t place = link / sizeof(struct live_node);
    return hash_mix(0, place / 8) + place;
}

const struct placed_node *reading_placed(const struct reading *reading, uint64_t node_link)
{
    struct placed_search search = {reading, node_link};
    uint32_t item =
        index_find(&reading->placed_index, hash_link(node_link), placed_matches, &search);
    return item == INDEX_NONE ? NULL : &reading->placed.items[item];
}

static struct node *node_at(struct reading *reading, uint32_t index)
{
    return &reading->thread->nodes.items[index];
}

static bool hooks_timed(const struct reading *reading)
{
    return reading->live.mode != MODE_COUNT && reading->live.sample == SAMPLE_NONE;
}

static uint32_t top_level(struct reading *reading)
{
    return thread_child(reading->thread, NO_NODE, reading_marker(reading, LIVE_MARKER_ROOT),
                        (struct datum){0});
}

static void read_amounts(struct reading *reading, uint32_t index, uint64_t link)
{
    struct live_amount amount;
    for (unsigned count = 0;
         link && reading_record(reading, LIVE_AMOUNTS, link, &amount, sizeof amount);
         link = amount.next) {
        if (amount.kind == LIVE_AMOUNT_HEAP && amount.holder) {
            index = index == NO_NODE ? top_level(reading) : index;
            heap_read_holder(reading, index, amount.holder);
        }
        /* A lock amount may say that the thread waits now, which outlasts a reset. */
        if (!amount.value || (reading->tree_was_reset && amount.kind < LIVE_AMOUNT_LOCK))
            continue;
        index = index == NO_NODE ? top_level(reading) : index;
        if (amount.kind >= LIVE_AMOUNT_LOCK) {
            locks_read_amount(reading, index, &amount);
        } else if (++count > MOST_AMOUNTS_PER_NODE) {
            reading_damaged(reading, "a node has too many figures");
        } else if (amount.kind == LIVE_AMOUNT_LATENCY && amount.detail < LATENCY_BUCKETS) {
            thread_add_amount(reading->thread, index, AMOUNT_LATENCY, (text_id)amount.detail,
                              amount.value);
        } else if (amount.kind - LIVE_AMOUNT_FILE < FILE_FIGURES && amount.name) {
            thread_add_amount(reading->thread, index,
                              AMOUNT_FILE + (amount.kind - LIVE_AMOUNT_FILE),
                              reading_text(reading, amount.name), amount.value);
        } else if (amount.kind <= LIVE_AMOUNT_METRIC && amount.name) {
            text_id key = reading_text(reading, amount.name);
            bool is_metric = amount.kind == LIVE_AMOUNT_METRIC;
            if (is_metric && reading->process->metrics.count < 256)
                process_add_metric(reading->profile, reading->process,
                                   profile_text(reading->profile, key));
            const struct node *node = node_at(reading, index);
            uint64_t cpu_ns = node->self_wall_ns - node->self_wait_ns;
            /* A whole tick may have fallen on a path that ran for less. */
            if (is_metric && amount.value > cpu_ns &&
                metric_info(profile_text(reading->profile, key))->is_sampled_cpu)
                amount.value = cpu_ns;
            bool of_heap = is_metric && metric_info(profile_text(reading->profile, key))->of_heap;
            thread_add_amount(reading->thread,
                              of_heap ? heap_allocating_node(reading, index) : index,
                              is_metric ? AMOUNT_METRIC : AMOUNT_COUNTER, key, amount.value);
        }
    }
}

static void read_records(struct reading *reading, uint32_t index, const struct live_node *live)
{
    struct live_record record = {.next = live->records};
    for (unsigned i = 0; i < live->record_count && record.next &&
                         reading_record(reading, LIVE_RECORDS, record.next, &record, sizeof record);
         i++) {
        struct datum value = reading_datum(reading, record.type, record.bits);
        if (!record.key || value.type == DATUM_NONE)
            continue;
        index = index == NO_NODE ? top_level(reading) : index;
        thread_add_record(reading->thread, index, reading_text(reading, record.key), value);
    }
}

/* Whether `name`, as __func__ gives it, is the last part of the function's whole name. */
static bool is_named(const char *function, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = function; length && (at = strstr(at, name)); at++) {
        bool starts = at == function || at[-1] == ':' || at[-1] == ' ';
        if (starts && strchr("(<[.", at[length]))
            return true;
    }
    return false;
}

static uint32_t fold_into(uint32_t node, struct live_node *live)
{
    live->calls = live->max_ticks = 0;
    live->min_ticks = UINT64_MAX;
    return node;
}

/* TREEPROF_FUNCTION in an instrumented function is that function's node, or its tagged sibling. */
static uint32_t fold_into_function(struct reading *reading, uint32_t function,
                                   struct live_node *live, struct datum tag)
{
    struct node *node = node_at(reading, function);
    if (tag.type != DATUM_NONE) {
        node->calls -= live->calls < node->calls ? live->calls : node->calls;
        node->timed_calls = node->timed_calls < node->calls ? node->timed_calls : node->calls;
        node->min_ns = node->calls ? node->min_ns : NO_TIME;
        node->max_ns = node->calls ? node->max_ns : 0;
        return thread_child(reading->thread, node->parent, node->symbol, tag);
    }
    return fold_into(function, live);
}

static uint32_t place_span(struct reading *reading, const struct placed_node *parent,
                           struct live_node *live, struct datum tag)
{
    const struct profile *profile = reading->profile;
    bool names_function;
    uint32_t symbol = symbol_of_site(reading, live->site, &names_function);
    if (names_function && parent->kind == LIVE_NODE_FUNCTION) {
        const struct symbol *function =
            &profile->symbols.items[node_at(reading, parent->node)->symbol];
        if (is_named(profile_text(profile, function->name),
                     profile_text(profile, profile->symbols.items[symbol].name)))
            return fold_into_function(reading, parent->node, live, tag);
    }
    return thread_child(reading->thread, parent->node, symbol, tag);
}

static uint32_t place(struct reading *reading, const struct placed_node *parent,
                      struct live_node *live)
{
    struct datum tag = reading_node_tag(reading, live);
    enum live_node_kind kind = live_key_kind(live->key);
    if (kind == LIVE_NODE_SPAN || kind == LIVE_NODE_UNTIMED)
        return place_span(reading, parent, live, tag);
    uint32_t symbol = reading_node_symbol(reading, live);
    if (openmp_folds(reading, parent->node, symbol))
        return fold_into(parent->node, live);
    return thread_child(reading->thread, parent->node, symbol, tag);
}

static uint64_t picoseconds_to_ns(uint64_t calls, uint64_t each_ps)
{
    __uint128_t ns = (__uint128_t)calls * each_ps / 1000;
    return ns > UINT64_MAX ? UINT64_MAX : (uint64_t)ns;
}

static void add_times(struct reading *reading, const struct placed_node *placed,
                      const struct live_node *live)
{
    uint64_t wait_ticks = live->wait_ticks < live->self_ticks ? live->wait_ticks : live->self_ticks;
    struct node times = {.self_wall_ns = reading_ns(reading, live->self_ticks),
                         .self_wait_ns = reading_ns(reading, wait_ticks),
                         .overhead_ns = reading_ns(reading, live->slow_ticks),
                         .samples = live->samples,
                         .flags = live->self_ticks && !hooks_timed(reading) ? NODE_ESTIMATED : 0,
                         .min_ns = NO_TIME};
    if (placed->charged == NO_NODE)
        return;
    node_add_figures(node_at(reading, placed->charged), &times);
    if (placed->kind != LIVE_NODE_UNTIMED && placed->untimed)
        reading->placed.items[placed->untimed - 1].inner_ns += times.self_wall_ns;
}

static void add_calls(struct reading *reading, const struct placed_node *parent,
                      const struct placed_node *placed, const struct live_node *live)
{
    bool timed =
        hooks_timed(reading) && placed->kind != LIVE_NODE_UNTIMED && !parent->is_any_caller;
    bool ended = timed && live->min_ticks <= live->max_ticks;
    struct node figures = {.calls = live->calls,
                           .timed_calls = timed ? live->calls : 0,
                           .min_ns = ended ? reading_ns(reading, live->min_ticks) : NO_TIME,
                           .max_ns = ended ? reading_ns(reading, live->max_ticks) : 0};
    if (live->flags & LIVE_NODE_ANNOTATED)
        figures.flags |= NODE_ANNOTATED;
    if (live->flags & LIVE_NODE_LOST_CHILDREN ||
        (live->flags & LIVE_NODE_FLAT && placed->kind != LIVE_NODE_MARKER))
        figures.flags |= NODE_LOWER_BOUND;
    figures.overhead_ns = picoseconds_to_ns(figures.timed_calls, reading->live.hook_inside_ps);
    node_add_figures(node_at(reading, placed->node), &figures);

    /* The callers of flat nodes are not known, but they are mostly flat nodes too. */
    uint32_t caller = live->flags & LIVE_NODE_FLAT ? placed->node : parent->charged;
    if (caller != NO_NODE)
        node_at(reading, caller)->overhead_ns =
            add_saturating(node_at(reading, caller)->overhead_ns,
                           picoseconds_to_ns(figures.timed_calls, reading->live.hook_outside_ps));
}

static struct placed_node place_child(struct reading *reading, const struct placed_node *parent,
                                      struct live_node *live)
{
    struct placed_node placed = {.kind = (uint8_t)live_key_kind(live->key),
                                 .untimed = parent->untimed};
    if (parent->kind == LIVE_NODE_UNTIMED)
        placed.untimed = (uint32_t)(parent - reading->placed.items) + 1;
    if (placed.kind == LIVE_NODE_SAMPLED) {
        samples_place(reading, parent, live, &placed);
        placed.charged = parent->charged;
        return placed;
    }
    if (placed.kind == LIVE_NODE_CALL_SITE) {
        placed.node = placed.caller = samples_place_call_site(reading, parent->node, live);
        placed.charged = placed.node == parent->node ? parent->charged : placed.node;
        placed.kind = placed.node == parent->node ? parent->kind : LIVE_NODE_FUNCTION;
        add_times(reading, &placed, live);
        return placed;
    }
    placed.node = placed.caller = place(reading, parent, live);
    placed.is_any_caller = live->key == live_key(LIVE_NODE_MARKER, LIVE_MARKER_ANY_CALLER, 0);
    undercounted_note(reading, live->key, node_at(reading, placed.node)->symbol);
    bool truncated = live->key == live_key(LIVE_NODE_MARKER, LIVE_MARKER_TRUNCATED, 0) &&
                     parent->charged != NO_NODE;
    placed.charged = placed.kind == LIVE_NODE_UNTIMED || truncated ? parent->charged : placed.node;
    add_calls(reading, parent, &placed, live);
    add_times(reading, &placed, live);
    return placed;
}

static void forget_figures(struct live_node *live)
{
    *live = (struct live_node){.key = live->key,
                               .parent = live->parent,
                               .tag = live->tag,
                               .next = live->next,
                               .module = live->module,
                               .min_ticks = UINT64_MAX,
                               .depth = live->depth,
                               .flags = live->flags & ~LIVE_NODE_LOST_CHILDREN};
}

/* The process died while it moved this node's figures, and had moved the calls. */
static bool was_moved(struct reading *reading, uint64_t link)
{
    struct live_node target;
    return link == reading->live.moving_from &&
           reading_record(reading, LIVE_NODES, reading->live.moving_to, &target, sizeof target) &&
           target.calls != reading->live.moving_calls;
}

static void add_suspended(struct reading *reading, uint32_t index, uint64_t ticks)
{
    process_add_metric(reading->profile, reading->process, metric_table[METRIC_SUSPENDED_NS].name);
    reading_add_metric(reading, index, METRIC_SUSPENDED_NS, reading_ns(reading, ticks));
}

static bool read_node(struct reading *reading, uint64_t link, struct live_node *live,
                      const struct remainder *remainder)
{
    bool suspended = reading->tree.state == LIVE_TREE_SUSPENDED;
    uint64_t amounts = live->amounts;
    if (reading->tree_was_reset || was_moved(reading, link))
        forget_figures(live);
    if (remainder && !suspended) {
        live->self_ticks += remainder->ticks;
        live->wait_ticks += remainder->wait_ticks;
    }
    struct placed_node placed = {
        .node = NO_NODE, .caller = NO_NODE, .charged = NO_NODE, .kind = LIVE_NODE_MARKER};
    if (reading->placed.count) {
        const struct placed_node *parent = reading_placed(reading, live->parent);
        if (!parent || reading_placed(reading, link))
            return reading_damaged(reading, "a node is out of order");
        placed = place_child(reading, parent, live);
    }
    placed.link = link;
    index_add(&reading->placed_index, hash_link(link), reading->placed.count);
    *ARRAY_ADD(reading->placed) = placed;
    if (live->amounts || reading->tree_was_reset)
        read_amounts(reading, placed.node, amounts);
    read_records(reading, placed.node, live);
    wrapped_add_wait(reading, placed.node, link, live);
    if (remainder && remainder->ticks && placed.charged != NO_NODE) {
        if (suspended)
            add_suspended(reading, placed.node, remainder->ticks);
        else if (remainder->estimated)
            node_at(reading, placed.charged)->flags |= NODE_ESTIMATED;
    }
    return true;
}

static void note_untimed_time(struct reading *reading)
{
    for (uint32_t i = reading->placed.count; i-- > 0;) {
        const struct placed_node *placed = &reading->placed.items[i];
        if (placed->kind != LIVE_NODE_UNTIMED)
            continue;
        node_at(reading, placed->node)->untimed_wall_ns += placed->inner_ns;
        if (placed->untimed)
            reading->placed.items[placed->untimed - 1].inner_ns += placed->inner_ns;
    }
}

void tree_read(struct reading *reading, struct remainder remainder)
{
    reading->placed.count = 0;
    struct remainder idle = openmp_split_remainder(reading, &remainder);
    reading->remainder_wait_ns = reading_ns(reading, remainder.wait_ticks);
    index_free(&reading->placed_index);
    struct live_node live;
    for (uint64_t at = reading->tree.root;
         at && reading_record(reading, LIVE_NODES, at, &live, sizeof live); at = live.next) {
        bool has_remainder = at == reading->tree.current && remainder.ticks;
        if (!read_node(reading, at, &live, has_remainder ? &remainder : NULL))
            return;
    }
    if (reading->failed)
        return;
    note_untimed_time(reading);
    samples_finish_tree(reading);
    openmp_finish_tree(reading, idle);
    if (!reading->failed)
        timeline_read_tree(reading);
}
