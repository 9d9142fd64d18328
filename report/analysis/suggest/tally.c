/* Sums a profile by function. */
#include "report/analysis/suggest/suggest.h"

#include <stdlib.h>

struct tally {
    const struct profile *profile;
    struct candidate *of_symbol;
    uint64_t net_ns;
};

static bool is_annotated(const struct thread *thread, const struct node *node)
{
    if (node->flags & NODE_ANNOTATED || node->tag_type != DATUM_NONE || node->records)
        return true;
    for (uint32_t link = node->amounts; link; link = thread->amounts.items[link - 1].next) {
        if (thread->amounts.items[link - 1].kind == AMOUNT_COUNTER)
            return true;
    }
    return false;
}

static void tally_node(struct tally *tally, const struct thread *thread, const struct node *node,
                       uint64_t net_ns)
{
    struct candidate *function = &tally->of_symbol[node->symbol];
    function->calls = add_saturating(function->calls, node->calls);
    function->net_ns = add_saturating(function->net_ns, net_ns);
    function->self_wait_ns = add_saturating(function->self_wait_ns, node->self_wait_ns);
    function->is_retired |= (node->flags & NODE_CALLS_INEXACT) != 0;
    function->is_annotated |= is_annotated(thread, node);
    function->is_root |= node->parent == NO_NODE;
    if (node->parent != NO_NODE && tally->profile->symbols.items[node->symbol].kind == SYMBOL_SPAN)
        tally->of_symbol[thread->nodes.items[node->parent].symbol].is_annotated = true;
}

static void tally_thread(struct tally *tally, const struct thread *thread)
{
    uint64_t *net_ns = allocate(thread->nodes.count, sizeof *net_ns);
    for (uint32_t i = thread->nodes.count; i-- > 0;) {
        const struct node *node = &thread->nodes.items[i];
        uint64_t own =
            less_or_zero(less_or_zero(node->self_wall_ns, node->self_wait_ns), node->overhead_ns);
        net_ns[i] = add_saturating(net_ns[i], own);
        if (node->parent != NO_NODE)
            net_ns[node->parent] = add_saturating(net_ns[node->parent], net_ns[i]);
        tally->net_ns = add_saturating(tally->net_ns, own);
        tally_node(tally, thread, node, net_ns[i]);
    }
    free(net_ns);
    for (uint32_t i = 0; i < thread->events.count; i++) {
        const struct event *event = &thread->events.items[i];
        if (event->kind == EVENT_CALL && event->flags & EVENT_TRACE)
            tally->of_symbol[thread->nodes.items[event->node].symbol].is_annotated = true;
    }
}

static int compare_calls(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->calls != b->calls)
        return a->calls > b->calls ? -1 : 1;
    return strcmp(a->name.searched, b->name.searched);
}

void suggestion_tally(struct suggestion *suggestion, const struct profile *profile)
{
    struct tally tally = {profile, allocate(profile->symbols.count, sizeof(struct candidate)), 0};
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        for (uint32_t j = 0; j < process->threads.count; j++)
            tally_thread(&tally, &process->threads.items[j]);
    }
    for (uint32_t i = 0; i < profile->symbols.count; i++) {
        struct candidate function = tally.of_symbol[i];
        if (profile->symbols.items[i].kind != SYMBOL_FUNCTION ||
            !(function.calls || function.is_annotated))
            continue;
        function.symbol = i;
        function.file = profile_text(profile, profile->symbols.items[i].file);
        const char *name = profile_text(profile, profile->symbols.items[i].name);
        /* A function known only by its address can't be named to the compiler. */
        function.name = gcc_name_of(strstr(name, "+0x") ? "" : name);
        suggestion->calls_before = add_saturating(suggestion->calls_before, function.calls);
        suggestion->is_lower_bound |= function.is_retired;
        *ARRAY_ADD(suggestion->functions) = function;
    }
    free(tally.of_symbol);
    if (suggestion->functions.count > 1)
        qsort(suggestion->functions.items, suggestion->functions.count, sizeof(struct candidate),
              compare_calls);
    suggestion->net_ns = tally.net_ns;
}
