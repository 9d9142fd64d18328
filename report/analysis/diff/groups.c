/* A diff for each group of processes, such as each test of a suite. */
#include "report/analysis/diff/comparable.h"
#include "report/analysis/diff/grouping.h"
#include "report/analysis/diff/unjudged.h"

#include <stdlib.h>

enum {
    MOST_NAMED_GROUPS = 10
};

/*
 * Leaves the view only the symbols that it uses, or each group would cost as much as all of them,
 * and its `main` would be told apart from those of the others.
 */
static void keep_used_symbols(struct profile *view)
{
    const struct symbol *all = view->symbols.items;
    uint32_t *numbers = allocate(view->symbols.count, sizeof *numbers); /* Plus one. */
    memset(&view->symbols, 0, sizeof view->symbols);
    view->symbol_index = (struct index){0};
    ARRAY_EACH(process, view->processes) {
        ARRAY_EACH(thread, process->threads) {
            ARRAY_EACH(node, thread->nodes) {
                if (!numbers[node->symbol]) {
                    *ARRAY_ADD(view->symbols) = all[node->symbol];
                    numbers[node->symbol] = view->symbols.count;
                }
                node->symbol = numbers[node->symbol] - 1;
            }
        }
    }
    free(numbers);
}

/*
 * Leaves in a thread's times only the hooks' steady cost for each call. The rest comes in lumps, as
 * when the shim grows its file, and falls on whichever function then adds a path. That is one of a
 * few, so several runs often agree by chance, and show a rise with no noise.
 */
static void remove_uneven_cost(const struct process *process, struct thread *thread)
{
    double *steady_ps = allocate(thread->nodes.count, sizeof *steady_ps);
    for (uint32_t i = 0; i < thread->nodes.count; i++) {
        const struct node *node = &thread->nodes.items[i];
        steady_ps[i] += (double)node->timed_calls * (double)process->hook_inside_ps;
        if (node->parent != NO_NODE)
            steady_ps[node->parent] += (double)node->timed_calls * (double)process->hook_outside_ps;
    }
    for (uint32_t i = 0; i < thread->nodes.count; i++) {
        struct node *node = &thread->nodes.items[i];
        uint64_t cpu_ns = node->self_wall_ns - node->self_wait_ns;
        uint64_t hooks = node->overhead_ns < cpu_ns ? node->overhead_ns : cpu_ns;
        if (steady_ps[i] / 1000 >= (double)hooks)
            continue;
        node->overhead_ns = (uint64_t)(steady_ps[i] / 1000);
        node->self_wall_ns -= hooks - node->overhead_ns;
    }
    thread_sum_totals(thread);
    free(steady_ps);
}

/* Views borrow the sides' texts and processes, and own only their symbols. */
static void open_views(struct diff *diff, const struct process_group *group,
                       struct profile sides[SIDES], struct profile views[SIDES])
{
    for (int side = 0; side < SIDES; side++) {
        views[side] = sides[side];
        views[side].processes.items += group->first[side];
        views[side].processes.count = group->count[side];
    }
    diff_align_coverage(diff, views);
    for (int side = 0; side < SIDES; side++) {
        /* That may have added a text and a symbol. */
        struct profile grown = views[side];
        grown.processes = sides[side].processes;
        sides[side] = grown;
        keep_used_symbols(&views[side]);
        ARRAY_EACH(process, views[side].processes)
            ARRAY_EACH(thread, process->threads)
                remove_uneven_cost(process, thread);
    }
}

/* A filter may leave nothing of a group, and most tests do not touch any one counter. */
static bool has_figures(const struct diff *diff, const struct profile *view)
{
    struct metric metric;
    struct error ignored;
    return view->symbols.count > 0 && (diff->metric.kind != METRIC_COUNTER ||
                                       metric_find(view, diff->settings.metric, &metric, &ignored));
}

static void list_one_sided(struct diff *diff, const struct profile views[SIDES])
{
    bool is_strict = diff_has_gate(diff) && !diff->settings.allow_missing;
    if (diff->runs[AFTER] == 0 && is_strict)
        string_list_format(&diff->unjudged, "only in %s; if that is meant, use --allow-missing.",
                           diff->inputs[BEFORE]);
    else
        string_list_format(&diff->notes, "Only in %s, so not compared.",
                           diff->inputs[diff->runs[AFTER] ? AFTER : BEFORE]);
    if (is_strict)
        diff_find_failures(diff, views);
}

static void compare_views(struct diff *diff, const struct profile views[SIDES])
{
    struct error error;
    if (!has_figures(diff, &views[BEFORE]) && !has_figures(diff, &views[AFTER])) {
        string_list_format(&diff->notes, "Neither side has anything to compare.");
        if (diff_has_gate(diff))
            diff_find_failures(diff, views);
    } else if (!diff_build(diff, views, &error)) {
        string_list_format(diff_has_gate(diff) ? &diff->unjudged : &diff->notes, "%s.", error.text);
    }
}

static void compare_group(struct diff *diff, const struct process_group *group,
                          struct profile sides[SIDES])
{
    struct profile views[SIDES];
    open_views(diff, group, sides, views);
    memcpy(diff->runs, group->runs, sizeof diff->runs);
    if (diff->runs[BEFORE] && diff->runs[AFTER])
        compare_views(diff, views);
    else
        list_one_sided(diff, views);
    /* A script that now starts the program more often looks the same as more repeats. */
    if (diff->is_compared && group->most_repeats[AFTER] > group->most_repeats[BEFORE])
        string_list_format(&diff->notes,
                           "Repeats within a run: %u in %s, but %u in %s. Figures are per repeat.",
                           group->most_repeats[BEFORE], diff->inputs[BEFORE],
                           group->most_repeats[AFTER], diff->inputs[AFTER]);
    for (int side = 0; side < SIDES; side++)
        free(views[side].symbols.items);
}

/* One sentence, and the groups that have it. */
struct remark {
    char *names;
    const char *latest;
    uint32_t groups;
};

static void add_name(struct remark *remark, const char *name)
{
    if (remark->latest == name) /* Both sides may give the same sentence. */
        return;
    remark->latest = name;
    if (++remark->groups > MOST_NAMED_GROUPS)
        return;
    char *longer = remark->names ? format_text("%s, %s", remark->names, name) : copy_text(name);
    free(remark->names);
    remark->names = longer;
}

/* Says each sentence of the groups once, after the names of those that have it. */
static void gather(struct diff *diff, bool unjudged)
{
    struct profile sentences = {0};
    ARRAY(struct remark) remarks = {0};
    ARRAY_EACH(group, diff->groups) {
        ARRAY_EACH(sentence, *(unjudged ? &group->unjudged : &group->notes)) {
            uint32_t place = profile_intern(&sentences, *sentence) - 1;
            add_name(place < remarks.count ? &remarks.items[place] : ARRAY_ADD(remarks),
                     group->name);
        }
    }
    string_list *into = unjudged ? &diff->unjudged : &diff->notes;
    ARRAY_EACH(remark, remarks) {
        const char *sentence = sentences.texts.items[remark - remarks.items].bytes;
        if (remark->groups == diff->groups.count && remark->groups > 1)
            string_list_add(into, copy_text(sentence));
        else if (remark->groups > MOST_NAMED_GROUPS)
            string_list_format(into, "%s and %u more: %s", remark->names,
                               remark->groups - MOST_NAMED_GROUPS, sentence);
        else
            string_list_format(into, "%s: %s", remark->names, sentence);
        free(remark->names);
    }
    free(remarks.items);
    profile_free(&sentences);
}

/* For such tests --allow-missing would be the wrong cure, as they would never be judged. */
static void note_changing_commands(struct diff *diff)
{
    bool lacks[SIDES] = {false};
    ARRAY_EACH(group, diff->groups)
        for (int side = 0; side < SIDES; side++)
            lacks[side] |= group->runs[side] == 0;
    if (diff->settings.by == BY_COMMAND && lacks[BEFORE] && lacks[AFTER])
        string_list_format(&diff->notes, "If a test's arguments vary, as temporary names do, use "
                                         "--by program or --by meta:KEY.");
}

static bool check_any_compared(const struct diff *diff, struct error *error)
{
    const char *const *inputs = diff->inputs;
    const char *examples[SIDES] = {"", ""};
    ARRAY_EACH(group, diff->groups) {
        if (group->is_compared)
            return true;
        examples[group->runs[AFTER] ? AFTER : BEFORE] = group->name;
    }
    ARRAY_EACH(group, diff->groups) {
        const string_list *causes = group->unjudged.count ? &group->unjudged : &group->notes;
        if (group->runs[BEFORE] && group->runs[AFTER])
            return fail(error, "no group can be compared; %s: %s", group->name,
                        causes->items[causes->count - 1]);
    }
    return fail(error, "can't compare %s with %s: they have no %s in common, as '%s' and '%s'",
                inputs[BEFORE], inputs[AFTER], diff_group_noun(diff), examples[BEFORE],
                examples[AFTER]);
}

bool diff_build_groups(struct diff *diff, struct profile sides[SIDES], struct error *error)
{
    struct metric metrics[SIDES];
    process_groups groups = {0};
    if (!diff_find_metrics(diff, sides, metrics, error) ||
        !group_processes(&groups, diff, sides, error))
        return false;
    struct diff blank = *diff;
    blank.settings.by = BY_NOTHING;
    if (!blank.settings.metric) /* The default must not differ between groups. */
        blank.settings.metric = diff->metric.name;
    ARRAY_EACH(group, groups)
        blank.settings.groups_compared += group->count[BEFORE] && group->count[AFTER];
    ARRAY_EACH(group, groups) {
        struct diff *part = ARRAY_ADD(diff->groups);
        *part = blank;
        part->name = group->name;
        compare_group(part, group, sides);
        for (int side = 0; part->is_compared && side < SIDES; side++)
            if (part->runs[side] > diff->runs[side])
                diff->runs[side] = part->runs[side];
    }
    free(groups.items);
    gather(diff, false);
    gather(diff, true);
    note_changing_commands(diff);
    return check_any_compared(diff, error);
}

const char *diff_group_noun(const struct diff *diff)
{
    if (diff->settings.by == BY_METADATA)
        return diff->settings.meta_key;
    return diff->settings.by == BY_PROGRAM ? "program" : "command";
}
