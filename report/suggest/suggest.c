#include "report/suggest/suggest.h"

#include <stdlib.h>

#define HOOKS_NS 30       /* What a timed call costs, near enough on any machine. */
#define FEWEST_CALLS 1000 /* With fewer, a function is never worth leaving out. */
#define LONGEST_TINY_NS 5000
/* The hooks may keep 1 part in this many of the time. Time under hooks overstates the true time. */
#define BUDGET_PARTS 100
#define MAJOR_PARTS 20 /* A function matters if it has 1 part in this many of the time. */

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
            node->self_wall_ns > node->overhead_ns ? node->self_wall_ns - node->overhead_ns : 0;
        net_ns[i] = add_saturating(net_ns[i], own);
        if (node->parent != NO_NODE)
            net_ns[node->parent] = add_saturating(net_ns[node->parent], net_ns[i]);
        /* Waiting hides no hook cost, so only CPU time earns a budget. */
        tally->net_ns =
            add_saturating(tally->net_ns, own > node->self_wait_ns ? own - node->self_wait_ns : 0);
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

/* Returns the CPU time less the hooks' cost. */
static uint64_t gather(struct suggestion *suggestion, const struct profile *profile)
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
        function.name = gcc_name_of(profile_text(profile, profile->symbols.items[i].name));
        suggestion->calls_before = add_saturating(suggestion->calls_before, function.calls);
        suggestion->is_lower_bound |= function.is_retired;
        *ARRAY_ADD(suggestion->functions) = function;
    }
    free(tally.of_symbol);
    if (suggestion->functions.count > 1)
        qsort(suggestion->functions.items, suggestion->functions.count, sizeof(struct candidate),
              compare_calls);
    suggestion->calls_after = suggestion->calls_before;
    return tally.net_ns;
}

static void leave_out(struct suggestion *suggestion, struct candidate *function, enum fate fate)
{
    function->fate = fate;
    suggestion->calls_after -=
        function->calls < suggestion->calls_after ? function->calls : suggestion->calls_after;
}

/* Where an inline function's only copy is in libstdc++, there is no file to go by. */
static bool is_in_header(const struct profile *profile, const struct candidate *function,
                         const char *header)
{
    const char *file = profile_text(profile, profile->symbols.items[function->symbol].file);
    if (*file)
        return strstr(file, header) != NULL;
    return strstr(header, "/c++/") && (strncmp(function->name.searched, "std::", 5) == 0 ||
                                       strncmp(function->name.searched, "__gnu_cxx::", 11) == 0);
}

static void exclude_header(struct suggestion *suggestion, const struct profile *profile,
                           const char *header)
{
    ARRAY_EACH(function, suggestion->functions) {
        if (function->is_annotated && is_in_header(profile, function, header))
            return;
    }
    *ARRAY_ADD(suggestion->files) = header;
    ARRAY_EACH(function, suggestion->functions) {
        if (function->fate == FATE_KEPT && is_in_header(profile, function, header))
            leave_out(suggestion, function, FATE_SYSTEM);
    }
}

static bool is_tiny(const struct candidate *function)
{
    return function->is_retired || function->net_ns / LONGEST_TINY_NS < function->calls;
}

/* Marks the most called tiny functions, until the calls of the rest fit the budget. */
static void mark_hot(struct suggestion *suggestion, uint64_t net_ns)
{
    /* Without times, as in count mode, aim to keep one call in a few hundred. */
    uint64_t budget = net_ns ? net_ns / BUDGET_PARTS / HOOKS_NS : suggestion->calls_before / 300;
    uint64_t cooler_calls = 0;
    for (uint32_t i = suggestion->functions.count; i-- > 0;) {
        struct candidate *function = &suggestion->functions.items[i];
        if (function->fate != FATE_KEPT || !is_tiny(function))
            continue;
        cooler_calls = add_saturating(cooler_calls, function->calls);
        function->is_hot =
            function->is_retired || (cooler_calls > budget && function->calls >= FEWEST_CALLS);
    }
}

/* A pattern may cost a function that matters only if it saves more than that is worth. */
static bool is_acceptable(const struct suggestion *suggestion, const char *pattern, uint64_t net_ns)
{
    uint64_t saved_calls = 0;
    bool loses_major = false;
    for (uint32_t i = 0; i < suggestion->functions.count; i++) {
        const struct candidate *other = &suggestion->functions.items[i];
        if (other->fate != FATE_KEPT || !strstr(other->name.searched, pattern))
            continue;
        /* A root that is hot is a callback from uninstrumented code. */
        if (other->is_annotated || (other->is_root && !other->is_hot))
            return false;
        saved_calls = add_saturating(saved_calls, other->is_retired ? UINT64_MAX : other->calls);
        loses_major |= !is_tiny(other) && other->net_ns > net_ns / MAJOR_PARTS;
    }
    return !loses_major || saved_calls > net_ns / BUDGET_PARTS / HOOKS_NS;
}

static void add_pattern(struct suggestion *suggestion, const char *pattern)
{
    uint32_t kept = 0;
    ARRAY_EACH(earlier, suggestion->patterns) {
        if (!strstr(*earlier, pattern))
            suggestion->patterns.items[kept++] = *earlier;
    }
    suggestion->patterns.count = kept;
    *ARRAY_ADD(suggestion->patterns) = pattern;
    ARRAY_EACH(other, suggestion->functions) {
        if (other->fate == FATE_KEPT && strstr(other->name.searched, pattern))
            leave_out(suggestion, other, other->is_hot ? FATE_EXCLUDED : FATE_LOST);
    }
}

/* A function known only by its address can't be named to the compiler. */
static bool has_name(const struct profile *profile, const struct candidate *function)
{
    return !strstr(profile_text(profile, profile->symbols.items[function->symbol].name), "+0x");
}

struct suggestion suggestion_make(const struct profile *profile, text_list system_headers)
{
    struct suggestion suggestion = {0};
    uint64_t net_ns = gather(&suggestion, profile);
    ARRAY_EACH(header, system_headers)
        exclude_header(&suggestion, profile, *header);
    free((void *)system_headers.items);
    mark_hot(&suggestion, net_ns);
    ARRAY_EACH(function, suggestion.functions) {
        const char *pattern = function->name.pattern;
        if (function->is_hot && function->fate == FATE_KEPT && pattern &&
            has_name(profile, function) && is_acceptable(&suggestion, pattern, net_ns))
            add_pattern(&suggestion, pattern);
    }
    return suggestion;
}

void suggestion_free(struct suggestion *suggestion)
{
    ARRAY_EACH(function, suggestion->functions) {
        free(function->name.searched);
        free(function->name.pattern);
    }
    free(suggestion->functions.items);
    free((void *)suggestion->files.items);
    free((void *)suggestion->patterns.items);
}
