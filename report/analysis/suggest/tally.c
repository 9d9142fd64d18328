/* Sums a profile by function. */
#include "report/analysis/suggest/suggest.h"

#include <stdlib.h>

/* Less wait than this may be one or two preemptions, unless every call has its part of it. */
#define LONG_WAIT_NS 30000000
#define SHORT_WAIT_NS 1000000
#define WAIT_PER_CALL_NS 5000

/* Of one function. CPU times include the hooks, as they are preempted too. */
struct times {
    uint64_t self_cpu_ns, self_wait_ns;
    uint64_t cpu_ns, wait_ns;
    bool is_in_tree;
};

struct tally {
    const struct profile *profile;
    struct candidate *of_symbol;
    struct times *times; /* Of each symbol. */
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

/* That is where the calls of a retired function go if they are still counted. */
static bool is_under_any_caller(const struct profile *profile, const struct thread *thread,
                                const struct node *node)
{
    if (node->parent == NO_NODE)
        return false;
    const struct symbol *parent = &profile->symbols.items[thread->nodes.items[node->parent].symbol];
    return parent->kind == SYMBOL_MARKER &&
           strcmp(profile_text(profile, parent->name), ANY_CALLER_NAME) == 0;
}

static void tally_times(struct times *times, const struct node *node)
{
    times->is_in_tree = true;
    times->self_cpu_ns =
        add_saturating(times->self_cpu_ns, less_or_zero(node->self_wall_ns, node->self_wait_ns));
    times->self_wait_ns = add_saturating(times->self_wait_ns, node->self_wait_ns);
    times->cpu_ns = add_saturating(times->cpu_ns, less_or_zero(node->wall_ns, node->wait_ns));
    times->wait_ns = add_saturating(times->wait_ns, node->wait_ns);
}

static void tally_node(struct tally *tally, const struct thread *thread, const struct node *node,
                       uint64_t net_ns)
{
    struct candidate *function = &tally->of_symbol[node->symbol];
    function->calls = add_saturating(function->calls, node->calls);
    function->net_ns = add_saturating(function->net_ns, net_ns);
    tally_times(&tally->times[node->symbol], node);
    function->is_undercounted |= node->flags & NODE_CALLS_INEXACT;
    function->is_retired |= (node->flags & NODE_CALLS_INEXACT && node->flags & NODE_ESTIMATED) ||
                            is_under_any_caller(tally->profile, thread, node);
    function->is_protected |= is_annotated(thread, node);
    function->is_root |= node->parent == NO_NODE;
    if (node->parent != NO_NODE && tally->profile->symbols.items[node->symbol].kind == SYMBOL_SPAN)
        tally->of_symbol[thread->nodes.items[node->parent].symbol].is_protected = true;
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
            tally->of_symbol[thread->nodes.items[event->node].symbol].is_protected = true;
    }
}

static double wait_per_cpu(const struct times *times)
{
    return times->self_cpu_ns ? (double)times->self_wait_ns / times->self_cpu_ns : 0;
}

static int compare_wait_per_cpu(const void *left, const void *right)
{
    return (wait_per_cpu(left) > wait_per_cpu(right)) - (wait_per_cpu(left) < wait_per_cpu(right));
}

/*
 * A busy machine gives each function wait in proportion to its CPU time. The factor is taken where
 * a quarter of all CPU time has less, so that functions which really block don't set it.
 */
static double machine_wait_per_cpu(const struct tally *tally)
{
    uint32_t count = tally->profile->symbols.count;
    struct times *sorted = allocate(count + 1, sizeof *sorted);
    double all = 0, so_far = 0;
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = tally->times[i];
        all += sorted[i].self_cpu_ns;
    }
    qsort(sorted, count, sizeof *sorted, compare_wait_per_cpu);
    uint32_t at = 0;
    while (at < count && (so_far += sorted[at].self_cpu_ns) < all / 4)
        at++;
    double factor = wait_per_cpu(&sorted[at]);
    free(sorted);
    return factor;
}

static bool blocks(const struct times *times, uint64_t calls, double machine_factor)
{
    double unexplained = times->wait_ns - (1 + 4 * machine_factor) * times->cpu_ns;
    return unexplained > LONG_WAIT_NS ||
           (unexplained > SHORT_WAIT_NS && unexplained > (double)WAIT_PER_CALL_NS * calls);
}

static text_id linker_name(const struct symbol *symbol)
{
    return symbol->mangled ? symbol->mangled : symbol->name;
}

static void name_function(struct candidate *function, const struct profile *profile)
{
    const struct symbol *symbol = &profile->symbols.items[function->symbol];
    const char *name = profile_text(profile, symbol->name);
    function->file = profile_text(profile, symbol->file);
    if (strstr(name, "+0x")) /* Known only by its address, so it can't be named to the compiler. */
        function->name = gcc_name_of("", "", function->file);
    else
        function->name =
            gcc_name_of(name, profile_text(profile, linker_name(symbol)), function->file);
}

/* The second is a Fortran program's. */
static bool is_main(const struct candidate *function)
{
    const char *name = function->name.searched;
    return strcmp(name, "main") == 0 || strcmp(name, "MAIN_") == 0;
}

static int compare_calls(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->calls != b->calls)
        return a->calls > b->calls ? -1 : 1;
    return strcmp(a->name.searched, b->name.searched);
}

void suggestion_tally(struct suggestion *suggestion, const struct profile *profile,
                      const bool *is_kept)
{
    struct tally tally = {profile, allocate(profile->symbols.count, sizeof *tally.of_symbol),
                          allocate(profile->symbols.count, sizeof *tally.times), 0};
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        for (uint32_t j = 0; j < process->threads.count; j++)
            tally_thread(&tally, &process->threads.items[j]);
    }
    double machine_factor = machine_wait_per_cpu(&tally);
    for (uint32_t i = 0; i < profile->symbols.count; i++) {
        /* A function that was running at a reset is there with no calls. */
        if (profile->symbols.items[i].kind != SYMBOL_FUNCTION || !tally.times[i].is_in_tree)
            continue;
        struct candidate function = tally.of_symbol[i];
        function.symbol = i;
        name_function(&function, profile);
        function.self_wait_ns = tally.times[i].self_wait_ns;
        function.blocks = blocks(&tally.times[i], function.calls, machine_factor);
        function.is_protected |= is_kept[i] || is_main(&function);
        suggestion->has_main |= is_main(&function);
        suggestion->calls_before = add_saturating(suggestion->calls_before, function.calls);
        suggestion->is_lower_bound |= function.is_undercounted;
        *ARRAY_ADD(suggestion->functions) = function;
    }
    free(tally.of_symbol);
    free(tally.times);
    if (suggestion->functions.count > 1)
        qsort(suggestion->functions.items, suggestion->functions.count, sizeof(struct candidate),
              compare_calls);
    suggestion->net_ns = tally.net_ns;
}
