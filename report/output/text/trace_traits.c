#include "report/output/text/trace_traits.h"

#include "report/output/text/trace_tree.h"

#include <stdlib.h>

enum {
    SMALL_SHARE = 10 /* A callee's callee with under a tenth of the trace tells nothing. */
};

struct trait_key {
    uint32_t symbol; /* Of a callee, with its tag unless it is a large one; NO_NODE for a record. */
    text_id name;    /* Of a record. */
    struct datum value;
};

struct trait {
    struct trait_key key;
    uint32_t traces;
    const struct trace *last;
};

struct search {
    const struct trace_traits *traits;
    struct trait_key key;
};

static uint64_t hash_of(struct trait_key key)
{
    return hash_mix(hash_mix(key.value.type, (uint64_t)key.symbol << 32 | key.name),
                    key.value.bits);
}

static bool has_key(const void *context, uint32_t item)
{
    const struct search *search = context;
    struct trait_key a = search->key, b = search->traits->traits.items[item].key;
    return a.symbol == b.symbol && a.name == b.name && a.value.type == b.value.type &&
           a.value.bits == b.value.bits;
}

static struct trait *find(const struct trace_traits *traits, struct trait_key key)
{
    uint32_t item =
        index_find(&traits->index, hash_of(key), has_key, &(struct search){traits, key});
    return item == INDEX_NONE ? NULL : &traits->traits.items[item];
}

static void count(struct trace_traits *traits, struct trait_key key, const struct trace *trace)
{
    struct trait *trait = find(traits, key);
    if (!trait) {
        index_add(&traits->index, hash_of(key), traits->traits.count);
        trait = ARRAY_ADD(traits->traits);
        trait->key = key;
    }
    trait->traces += trait->last != trace;
    trait->last = trace;
}

static bool is_marker(const struct trace_traits *traits, const struct thread *thread, uint32_t node)
{
    return traits->view->profile->symbols.items[thread->nodes.items[node].symbol].kind ==
           SYMBOL_MARKER;
}

/* Whether the event is a tagged call, or a record of the program's own and not that of a wait. */
static bool annotation_key(const struct trace_traits *traits, const struct thread *thread,
                           const struct event *event, struct trait_key *key)
{
    if (event->kind == EVENT_RECORD) {
        *key = (struct trait_key){NO_NODE, event->name, {event->value_bits, event->value_type}};
        return !is_marker(traits, thread, thread->events.items[event->parent].node);
    }
    if (event->kind != EVENT_CALL)
        return false;
    const struct node *node = &thread->nodes.items[event->node];
    *key = (struct trait_key){node->symbol, NO_TEXT, node_tag(node)};
    return node->tag_type != DATUM_NONE;
}

struct callee {
    uint32_t node, caller; /* Not always its parent: retired functions have no events. */
    uint64_t wall_ns;
};

typedef ARRAY(struct callee) callee_list;

static int by_caller_then_largest(const void *left, const void *right)
{
    const struct callee *a = left, *b = right;
    if (a->caller != b->caller)
        return a->caller < b->caller ? -1 : 1;
    if (a->wall_ns != b->wall_ns)
        return a->wall_ns > b->wall_ns ? -1 : 1;
    return a->node < b->node ? -1 : 1;
}

/* The trace's largest callee, that one's largest, and so on. Calls on one path count as one. */
static callee_list largest_callees(struct trace_traits *traits, const struct trace *trace)
{
    const struct thread *thread = trace->thread;
    while (traits->node_ns.count < thread->nodes.count)
        *ARRAY_ADD(traits->node_ns) = 0;
    uint64_t *node_ns = traits->node_ns.items;
    callee_list callees = {0};
    const struct event *end =
        thread->events.items + call_events_end(thread, trace_root_index(trace));
    for (const struct event *event = trace->root + 1; event < end; event++) {
        if (event->kind != EVENT_CALL || !event->wall_ns)
            continue;
        if (!node_ns[event->node])
            *ARRAY_ADD(callees) =
                (struct callee){event->node, thread->events.items[event->parent].node, 0};
        node_ns[event->node] = add_saturating(node_ns[event->node], event->wall_ns);
    }
    ARRAY_EACH(callee, callees) {
        callee->wall_ns = node_ns[callee->node];
        node_ns[callee->node] = 0;
    }
    if (callees.count)
        qsort(callees.items, callees.count, sizeof *callees.items, by_caller_then_largest);
    uint32_t kept = 0, above = trace->root->node;
    ARRAY_EACH(callee, callees) {
        if (callee->caller != above)
            continue;
        if (kept && callee->wall_ns < trace->root->wall_ns / SMALL_SHARE)
            break;
        above = callee->node;
        callees.items[kept++] = *callee;
    }
    callees.count = kept;
    return callees;
}

static struct trait_key callee_key(const struct trace *trace, const struct callee *callee)
{
    return (struct trait_key){.symbol = trace->thread->nodes.items[callee->node].symbol};
}

struct trace_traits trace_traits_count(const struct view *view, const trace_list *traces)
{
    struct trace_traits traits = {.view = view, .traces = traces->count};
    ARRAY_EACH(trace, *traces) {
        const struct thread *thread = trace->thread;
        uint32_t root = trace_root_index(trace);
        struct trait_key key;
        for (uint32_t i = root, end = call_events_end(thread, root); i < end; i++)
            if (annotation_key(&traits, thread, &thread->events.items[i], &key))
                count(&traits, key, trace);
        callee_list callees = largest_callees(&traits, trace);
        ARRAY_EACH(callee, callees)
            count(&traits, callee_key(trace, callee), trace);
        free(callees.items);
    }
    return traits;
}

void trace_traits_free(struct trace_traits *traits)
{
    free(traits->traits.items);
    free(traits->node_ns.items);
    index_free(&traits->index);
}

char *trace_telling_label(const struct trace_traits *traits, const struct trace *trace)
{
    const struct view *view = traits->view;
    const struct thread *thread = trace->thread;
    uint32_t root = trace_root_index(trace), own_records = 0;
    /* Twice the traces that have it, plus one unless the call's label shows it already. */
    uint64_t least = 2 * (uint64_t)traits->traces;
    const struct event *rarest = NULL;
    for (uint32_t i = root, end = call_events_end(thread, root); i < end; i++) {
        const struct event *event = &thread->events.items[i];
        struct trait_key key;
        if (!annotation_key(traits, thread, event, &key))
            continue;
        bool is_shown = i == root || (event->kind == EVENT_RECORD && event->parent == root &&
                                      own_records++ < RECORDS_IN_LABEL);
        uint64_t score = 2 * (uint64_t)find(traits, key)->traces + !is_shown;
        if (score < least) {
            least = score;
            rarest = is_shown ? NULL : event;
        }
    }
    char *label = call_label(view->profile, thread, root, view->name_style);
    if (!rarest)
        return label;
    char *inner =
        rarest->kind == EVENT_RECORD
            ? record_event_label(view->profile, rarest)
            : node_label(view->profile, &thread->nodes.items[rarest->node], view->name_style);
    char *both = format_text("%s  %s", label, inner);
    free(label);
    free(inner);
    return both;
}

static uint64_t own_time(const struct trace *trace)
{
    const struct thread *thread = trace->thread;
    uint32_t root = trace_root_index(trace);
    uint64_t ns = trace->root->wall_ns;
    for (uint32_t i = root + 1, end = call_events_end(thread, root); i < end; i++)
        if (thread->events.items[i].kind == EVENT_CALL && thread->events.items[i].parent == root)
            ns = less_or_zero(ns, thread->events.items[i].wall_ns);
    return ns;
}

char *trace_telling_callee(struct trace_traits *traits, const struct trace *trace)
{
    callee_list callees = largest_callees(traits, trace);
    /* Where the traces are alike, the last that holds most of the time. */
    const struct callee *chosen = callees.items;
    ARRAY_EACH(callee, callees) {
        bool is_rare = find(traits, callee_key(trace, callee))->traces <= traits->traces / 2;
        if (is_rare || callee->wall_ns >= trace->root->wall_ns / 2)
            chosen = callee;
        if (is_rare)
            break;
    }
    uint64_t wall_ns = trace->root->wall_ns, own_ns = own_time(trace);
    char *text;
    if (!callees.count) {
        text = copy_text("");
    } else if (chosen->wall_ns < wall_ns / SMALL_SHARE && chosen->wall_ns < own_ns) {
        text = format_text("%s [self]", figure_percent(own_ns, wall_ns).text);
    } else {
        char *name = node_label(traits->view->profile, &trace->thread->nodes.items[chosen->node],
                                traits->view->name_style);
        text = format_text("%s %s", figure_percent(chosen->wall_ns, wall_ns).text, name);
        free(name);
    }
    free(callees.items);
    return text;
}
