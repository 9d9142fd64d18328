/* What the busy threads waited for, and where the idle ones sat. */
#include "report/model/children.h"
#include "report/output/text/outline.h"
#include "report/output/text/summary/parts.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_WAITS = 4
};

/* Both of the busy threads' time. */
#define LEAST_WAIT_SHARE 0.05
#define LEAST_ROW_PERCENT 3

struct thread_census {
    uint64_t busy, idle;
    uint64_t wait_ns, idle_ns;
    uint64_t named_ns; /* The busy threads' wait in calls that --with wraps, as of MPI or OpenMP. */
    uint64_t parts[METRIC_IDS]; /* Of the busy threads' wait. */
    uint64_t *idle_places;      /* For each symbol, the idle threads that waited longest there. */
};

static void count_idle(const struct summary *summary, struct thread_census *census,
                       const struct thread *thread)
{
    uint32_t longest = 0;
    for (uint32_t i = 0; i < thread->nodes.count; i++) {
        census->idle_ns = add_saturating(census->idle_ns, thread->nodes.items[i].self_wait_ns);
        if (thread->nodes.items[i].self_wait_ns > thread->nodes.items[longest].self_wait_ns)
            longest = i;
    }
    census->idle += thread->merged;
    census->idle_places[thread->nodes.items[summary_own_node(summary, thread, longest)].symbol] +=
        thread->merged;
}

static void count_busy(const struct view *view, struct thread_census *census,
                       const struct thread *thread)
{
    census->busy += thread->kind == THREAD_KERNEL ? thread->merged : 0;
    census->wait_ns =
        add_saturating(census->wait_ns, metric_sum(&(struct metric){.kind = METRIC_WAIT}, thread));
    ARRAY_EACH(node, thread->nodes) {
        const struct symbol *symbol = &view->profile->symbols.items[node->symbol];
        if (symbol->kind == SYMBOL_WRAPPED ||
            (node->parent == NO_NODE &&
             strcmp(profile_text(view->profile, symbol->name), OPENMP_IDLE_NAME) == 0))
            census->named_ns = add_saturating(census->named_ns, node->self_wait_ns);
    }
    for (enum metric_id id = 0; id < METRIC_IDS; id++)
        if (view->recorded[id] && metric_table[id].wait_part)
            census->parts[id] =
                add_saturating(census->parts[id], metric_sum(view->recorded[id], thread));
}

static struct thread_census take_census(const struct summary *summary, const bool *idle)
{
    const struct profile *profile = summary->view->profile;
    struct thread_census census = {.idle_places =
                                       allocate(profile->symbols.count, sizeof(uint64_t))};
    ARRAY_EACH(process, profile->processes) {
        ARRAY_EACH(thread, process->threads) {
            if (*idle++)
                count_idle(summary, &census, thread);
            else
                count_busy(summary->view, &census, thread);
        }
    }
    return census;
}

static uint32_t largest_of(const uint64_t *values, uint32_t count)
{
    uint32_t largest = 0;
    for (uint32_t i = 0; i < count; i++)
        largest = values[i] > values[largest] ? i : largest;
    return largest;
}

static void say_idle(struct summary *summary, const struct thread_census *census)
{
    const struct view *view = summary->view;
    uint32_t symbol = largest_of(census->idle_places, view->profile->symbols.count);
    char *place = summary_name(summary, symbol);
    bool are_all_there = census->idle_places[symbol] == census->idle;
    summary_say(summary, "Idle, and left out: %s thread%s that waited %s, %s%sin %s.",
                figure_count(census->idle).text, plural(census->idle),
                view_marked(summary->view, view->is_sampled ? MARK_ESTIMATE : 0,
                            figure_time(census->idle_ns))
                    .text,
                are_all_there ? "" : figure_count(census->idle_places[symbol]).text,
                are_all_there ? "" : " of them ", place);
    free(place);
}

/* The known parts that matter, largest first, as `: 60% lock, 30% run queue`. Free it. */
static char *describe_causes(const struct thread_census *census)
{
    uint64_t parts[METRIC_IDS];
    memcpy(parts, census->parts, sizeof parts);
    char *text = copy_text("");
    for (uint32_t id; parts[id = largest_of(parts, METRIC_IDS)] > census->wait_ns / 20;
         parts[id] = 0) {
        char *longer = format_text("%s%s%s %s", text, *text ? ", " : ": ",
                                   metric_table[id].wait_part, figure_time(parts[id]).text);
        free(text);
        text = longer;
    }
    return text;
}

/* The part of a node's wait that has no recorded cause. */
static uint64_t unexplained_wait(const struct summary *summary, uint32_t node, uint64_t wait_ns)
{
    const struct metric *const *recorded = summary->view->recorded;
    for (enum metric_id id = 0; wait_ns && id < METRIC_IDS; id++)
        if (recorded[id] && metric_table[id].wait_part)
            wait_ns = less_or_zero(wait_ns, metric_self(recorded[id], summary->tree, node));
    return wait_ns;
}

/*
 * A thread that is preempted waits wherever it happens to compute, while a function that blocks
 * uses next to no CPU. Returns the unexplained wait of the functions that compute.
 */
static uint64_t wait_amid_work(const struct summary *summary, const uint64_t *waits)
{
    enum {
        MOST_LOAD = 10 /* Threads that want each CPU. */
    };
    const struct thread *tree = summary->tree;
    const struct profile *profile = summary->view->profile;
    struct {
        uint64_t waited, ran;
    } *sums = allocate(profile->symbols.count, sizeof *sums);
    uint32_t *owners = allocate(tree->nodes.count, sizeof *owners);
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.items[i];
        /* Samples of CPU time leave the wait with the caller that was timed. */
        bool is_untimed = node->flags & NODE_ESTIMATED && !node->wait_ns && node->parent != NO_NODE;
        owners[i] = is_untimed ? owners[node->parent] : node->symbol;
        sums[owners[i]].ran =
            add_saturating(sums[owners[i]].ran, node->self_wall_ns - node->self_wait_ns);
        sums[owners[i]].waited =
            add_saturating(sums[owners[i]].waited, unexplained_wait(summary, i, waits[i]));
    }
    uint64_t wait_ns = 0;
    for (uint32_t i = 0; i < profile->symbols.count; i++)
        if (sums[i].ran > sums[i].waited / MOST_LOAD &&
            profile->symbols.items[i].kind != SYMBOL_WRAPPED)
            wait_ns = add_saturating(wait_ns, sums[i].waited);
    free(owners);
    free(sums);
    return wait_ns;
}

/* Nothing where the run queue was recorded. Free it. */
static char *guess_preemption(const struct summary *summary, const uint64_t *waits,
                              uint64_t wait_ns)
{
    uint64_t amid_ns =
        summary->view->recorded[METRIC_QUEUE_NS] ? 0 : wait_amid_work(summary, waits);
    if (amid_ns <= wait_ns / 10)
        return copy_text("");
    return format_text("; %s of the wait was amid computation, perhaps for a free CPU",
                       figure_percent(amid_ns, wait_ns).text);
}

/*
 * Moves each wait up to where the program's own code called into a library or a lock's wrapper.
 * Time in the run queue has no such place.
 */
static void place_waits(const struct summary *summary, uint64_t *waits)
{
    const struct view *view = summary->view;
    const struct thread *tree = summary->tree;
    const struct metric *queue = view->is_sampled ? NULL : view->recorded[METRIC_QUEUE_NS];
    for (uint32_t i = 0; queue && i < tree->nodes.count; i++)
        waits[i] = less_or_zero(waits[i], metric_self(queue, tree, i));
    for (uint32_t i = tree->nodes.count; i-- > 0;) {
        const struct node *node = &tree->nodes.items[i];
        if (node->parent == NO_NODE || !summary_is_plumbing(summary, node->symbol) ||
            !summary_is_plumbing(summary, tree->nodes.items[node->parent].symbol))
            continue;
        waits[node->parent] = add_saturating(waits[node->parent], waits[i]);
        waits[i] = 0;
    }
}

/* A library's function gets a row for each of its callers. */
static void list_waits(struct summary *summary, const uint64_t *waits, uint64_t whole)
{
    struct view *view = summary->view;
    uint64_t least = least_of_share(LEAST_ROW_PERCENT, summary->busy_ns);
    struct inverted inverted =
        tree_invert(view->profile, summary->tree, (struct inversion){waits, least / 4, 8});
    const struct node *nodes = inverted.tree.nodes.items;
    bool *is_split = allocate(inverted.tree.nodes.count, sizeof *is_split);
    ARRAY(uint32_t) rows = {0};
    for (uint32_t i = inverted.tree.nodes.count; i-- > 0;) {
        uint32_t parent = nodes[i].parent;
        bool is_place = parent == NO_NODE ? !is_split[i]
                                          : nodes[parent].parent == NO_NODE &&
                                                summary_is_plumbing(summary, nodes[parent].symbol);
        if (!is_place || inverted.weights[i] < least)
            continue;
        *ARRAY_ADD(rows) = i;
        is_split[parent == NO_NODE ? i : parent] = true;
    }
    sort_by_value(rows.items, rows.count, inverted.weights);
    unsigned marks = view->is_sampled ? MARK_ESTIMATE : 0;
    for (uint32_t i = 0; i < rows.count && i < MOST_WAITS; i++)
        summary_add_callers(summary, &summary->listings[LISTING_WAITS], &inverted, rows.items[i],
                            whole)
            ->value = view_marked(view, marks, figure_time(inverted.weights[rows.items[i]]));
    free(rows.items);
    free(is_split);
    inverted_free(&inverted);
}

/* A server that polls for its clients needs no second run to say so. */
static bool tells_its_cause(const struct listing *listing)
{
    static const char *const words[] = {"poll", "Poll", "sleep", "Sleep"};
    bool tells = false;
    for (size_t i = 0; listing->entries.count && i < COUNT_OF(words); i++) {
        const char *name = listing->entries.items[0].name, *word = strstr(name, words[i]);
        tells |= word && word < name + strcspn(name, " ");
    }
    return tells;
}

static void suggest_causes(struct summary *summary, const struct thread_census *census)
{
    const struct metric *const *recorded = summary->view->recorded;
    uint64_t unexplained = census->wait_ns;
    for (enum metric_id id = 0; id < METRIC_IDS; id++)
        unexplained = less_or_zero(unexplained, census->parts[id]);
    unexplained = MIN(unexplained, less_or_zero(census->wait_ns, census->named_ns));
    if ((!recorded[METRIC_LOCK_WAIT_NS] || !recorded[METRIC_IO_WAIT_NS] ||
         !recorded[METRIC_QUEUE_NS]) &&
        summary_share(summary, unexplained) > 0.25 &&
        !tells_its_cause(&summary->listings[LISTING_WAITS]))
        summary_suggest_run(summary, summary_share(summary, unexplained), "learn why it waited",
                            "--with locks,io,sched");
}

static char *describe_wait(const struct summary *summary, const struct thread_census *census)
{
    char *who = census->busy + census->idle < 2 ? copy_text("It")
                : census->busy == 1
                    ? copy_text("The busy thread")
                    : format_text("The %s %sthreads", figure_count(census->busy).text,
                                  census->idle ? "busy " : "");
    char *causes = describe_causes(census);
    unsigned marks =
        marks_of_self(&(struct metric){.kind = METRIC_WAIT}, summary->view->whole_flags);
    char *text = format_text("%s waited %s, %s of %s time%s", who,
                             view_marked(summary->view, marks, figure_time(census->wait_ns)).text,
                             figure_percent(census->wait_ns, summary->busy_ns).text,
                             census->busy > 1 ? "their" : "its", causes);
    free(who);
    free(causes);
    return text;
}

static void explain_waits(struct summary *summary, const struct thread_census *census,
                          uint64_t *waits, const char *sentence)
{
    struct listing *listing = &summary->listings[LISTING_WAITS];
    bool has_causes = strchr(sentence, ':');
    char *guess = guess_preemption(summary, waits, census->wait_ns);
    place_waits(summary, waits);
    list_waits(summary, waits, census->wait_ns);
    listing->value_title = "wait";
    listing->name_title = "function < main callers";
    if (listing->entries.count)
        listing->title = format_text("%s%s%s", sentence, guess, has_causes ? "." : ":");
    else
        summary_say(summary, "%s%s.", sentence, has_causes || *guess ? guess : ", in many places");
    free(guess);
    suggest_causes(summary, census);
}

void summarise_waits(struct summary *summary, const bool *idle, uint64_t *waits)
{
    if (!summary->tree->nodes.count || !profile_has_waits(summary->view->profile))
        return;
    struct thread_census census = take_census(summary, idle);
    char *sentence = describe_wait(summary, &census);
    if (summary_share(summary, census.wait_ns) >= LEAST_WAIT_SHARE)
        explain_waits(summary, &census, waits, sentence);
    else if (census.idle || strchr(sentence, ':')) /* Otherwise the heading has said it. */
        summary_say(summary, "%s.", sentence);
    if (census.idle)
        say_idle(summary, &census);
    free(sentence);
    free(census.idle_places);
}
