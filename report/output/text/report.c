#include "report/model/combine.h"
#include "report/model/idle.h"
#include "report/output/text/folding.h"
#include "report/output/text/traces.h"
#include "report/output/text/view.h"

#include <stdlib.h>

const struct report_view report_views[] = {
    {"tree", "The call tree (default)", .print_tree = view_tree},
    {"flat", "Sums by function", .print_tree = view_flat},
    {"leaves", "Paths that call nothing", .print_tree = view_leaves},
    {"summary", "Hot spots, waits and what to try next", .print_profile = view_summary},
    {"inverted", "From self time up to the callers", .print_tree = view_inverted},
    {"files", "Sums by source file", .print_tree = view_files},
    {"modules", "Sums by module", .print_tree = view_modules},
    {"locks", "Locks, their waiters and holders", .print_tree = view_locks, .check = check_locks,
     .has_own_shares = true},
    {"io", "Files and sockets", .print_tree = view_io, .check = check_io, .has_own_shares = true},
    {"heap", "The peak, leaks and churn", .print_tree = view_heap, .check = check_heap,
     .has_own_shares = true},
    {"mpi", "Time in MPI, and where ranks wait", .print_profile = view_mpi, .check = check_mpi,
     .has_own_shares = true},
    {"ranks", "Each process", .print_profile = view_ranks},
    {"traces", "The slowest traces", .print_profile = view_traces},
};
const size_t report_view_count = COUNT_OF(report_views);

/* --function, --source and --show-trace each replace --view. */
static const struct report_view *chosen_view(const struct report_options *options)
{
    static const struct report_view function = {.print_tree = view_function,
                                                .check = check_function};
    static const struct report_view source = {.print_tree = view_source, .check = check_source};
    static const struct report_view trace = {.name = "traces", .print_profile = view_traces};
    if (options->function)
        return &function;
    if (options->source)
        return &source;
    return options->trace != NO_LIMIT ? &trace : &report_views[options->view];
}

struct report_options report_defaults(void)
{
    return (struct report_options){.sort = SORT_USUAL,
                                   .trace = NO_LIMIT,
                                   .depth = NO_LIMIT,
                                   .limit = NO_LIMIT,
                                   .context = NO_LIMIT,
                                   .width = NO_LIMIT,
                                   .hide_below = 1,
                                   .dim_below = 2.5,
                                   .highlight_above = 25};
}

bool report_check_options(const struct report_options *options, struct error *error)
{
    bool has_trace = options->trace != NO_LIMIT;
    bool has_view =
        options->view && !(has_trace && report_views[options->view].print_profile == view_traces);
    if (has_view + has_trace + !!options->function + !!options->source > 1)
        return fail(error, "choose one of --view, --function, --source and --show-trace");
    if (options->rollups.count && !chosen_view(options)->print_tree)
        return fail(error, "--rollup does not go with %s", chosen_view(options)->name);
    return options->trace > 0 || fail(error, "--show-trace counts from 1, the slowest");
}

/* Frees the tree. */
static void print_tree(struct view *view, struct thread tree)
{
    if (tree.nodes.count || tree.locks.count) {
        view->print_tree(view, &tree);
        if (view->options->rollups.count)
            view_rollups(view, &tree);
    } else {
        view_print(view, NOTHING_TO_SHOW);
    }
    thread_free(&tree);
}

static void print_thread_title(const struct view *view, const struct process *process,
                               const struct thread *thread, bool is_idle)
{
    char *name = thread_label(view->profile, thread, NAME_PRINTABLE);
    char *owner = process_label(view->profile, process, NAME_PRINTABLE);
    bool is_alone = view->profile->processes.count == 1;
    fputc('\n', view->out);
    view_print(view, "== %s%s%s%s", name, is_alone ? "" : " in ", is_alone ? "" : owner,
               is_idle ? ", idle" : "");
    free(name);
    free(owner);
}

/* `idle` is from threads_find_idle, or NULL to take all threads as busy. */
static void print_some_threads(struct view *view, const bool *idle, bool wanted)
{
    uint32_t *symbols = symbols_by_name(view->profile);
    ARRAY_EACH(process, view->profile->processes) {
        ARRAY_EACH(thread, process->threads) {
            if ((idle && *idle++) != wanted || !thread->merged || !thread->nodes.count)
                continue;
            struct thread tree = {0};
            tree_add_thread(&tree, thread, symbols, NULL);
            thread_sum_totals(&tree);
            print_thread_title(view, process, thread, wanted);
            print_tree(view, tree);
        }
    }
    free(symbols);
}

static void print_threads(struct view *view)
{
    bool *idle = view->folds ? threads_find_idle(view->profile) : NULL;
    print_some_threads(view, idle, false);
    if (idle)
        print_some_threads(view, idle, true);
    free(idle);
}

static bool has_timeline(const struct profile *profile)
{
    ARRAY_EACH(process, profile->processes)
        if (process->has_timeline)
            return true;
    return false;
}

static void print_body(struct view *view, struct profile *profile)
{
    if (view->options->threads) {
        print_threads(view);
        return;
    }
    fputc('\n', view->out);
    if (view->by_rank || has_timeline(profile)) /* These need the threads afterwards. */
        print_tree(view, tree_of_profile(profile));
    else
        print_tree(view, tree_take_profile(profile));
}

static bool print_view(struct view *view, struct profile *profile, struct error *error)
{
    const struct report_view *chosen = chosen_view(view->options);
    if (!check_rollups(&view->options->rollups, error) ||
        (chosen->check && !chosen->check(view, error)))
        return false;
    view->has_own_shares = chosen->has_own_shares;
    if (chosen->print_profile)
        return chosen->print_profile(view, error);
    view->print_tree = chosen->print_tree;
    view_heading(view);
    if (chosen->print_tree == view_tree || chosen->print_tree == view_inverted)
        folding_prepare(view, profile, chosen->print_tree == view_inverted);
    print_body(view, profile);
    if (chosen->print_tree == view_tree)
        view_timeline_summary(view);
    return true;
}

bool report_print(FILE *out, struct profile *profile, const struct report_options *options,
                  struct error *error)
{
    struct view view;
    bool done = view_open(&view, out, profile, options, error);
    view.out = column_choice_open(&view.columns, options->columns, out);
    done = done && print_view(&view, profile, error);
    if (done && !view.is_brief)
        view_notes(&view);
    done = column_choice_close(&view.columns, view.out, error) && done;
    view_close(&view);
    return done;
}
