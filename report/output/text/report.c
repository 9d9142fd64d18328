#include "report/model/combine.h"
#include "report/output/text/summary.h"
#include "report/output/text/traces.h"
#include "report/output/text/view.h"

#include <stdlib.h>

typedef void tree_view(struct view *view, struct thread *tree);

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

static tree_view *view_for(const struct report_options *options)
{
    static tree_view *const views[] = {
        [VIEW_TREE] = view_tree,   [VIEW_FLAT] = view_flat,       [VIEW_LEAVES] = view_leaves,
        [VIEW_FILES] = view_files, [VIEW_MODULES] = view_modules, [VIEW_LOCKS] = view_locks};
    if (options->function)
        return view_function;
    return options->source ? view_source : views[options->view];
}

/* Frees the tree. */
static void print_tree(struct view *view, struct thread tree)
{
    if (tree.nodes.count || tree.locks.count) {
        view_for(view->options)(view, &tree);
        if (view->options->rollups.count)
            view_rollups(view, &tree);
    } else {
        view_say(view, "Nothing to show: no call was recorded, or the filters leave none.");
    }
    thread_free(&tree);
}

static void print_thread_title(const struct view *view, const struct process *process,
                               const struct thread *thread)
{
    char *name = thread_label(view->profile, thread, NAME_PRINTABLE);
    char *owner = process_label(view->profile, process, NAME_PRINTABLE);
    bool is_alone = view->profile->processes.count == 1;
    fputc('\n', view->out);
    view_say(view, "== %s%s%s", name, is_alone ? "" : " in ", is_alone ? "" : owner);
    free(name);
    free(owner);
}

static void print_threads(struct view *view)
{
    uint32_t *symbols = symbols_by_name(view->profile);
    ARRAY_EACH(process, view->profile->processes) {
        ARRAY_EACH(thread, process->threads) {
            if (!thread->merged || !thread->nodes.count)
                continue;
            struct thread tree = {0};
            tree_add_thread(&tree, thread, symbols, NULL);
            thread_sum_totals(&tree);
            print_thread_title(view, process, thread);
            print_tree(view, tree);
        }
    }
    free(symbols);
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
    if (view->options->threads && view->options->view != VIEW_RANKS) {
        print_threads(view);
        return;
    }
    fputc('\n', view->out);
    if (view->options->view == VIEW_RANKS)
        view_ranks(view);
    else if (view->by_rank || has_timeline(profile)) /* Both look at the threads again. */
        print_tree(view, tree_of_profile(profile));
    else
        print_tree(view, tree_take_profile(profile));
}

static bool check_views(struct view *view, struct error *error)
{
    const struct report_options *options = view->options;
    return check_rollups(&options->rollups, error) &&
           (!options->function || check_function(view, error)) &&
           (!options->source || check_source(view, error)) &&
           (options->view != VIEW_LOCKS || check_locks(view, error));
}

static bool print_views(struct view *view, struct profile *profile, struct error *error)
{
    const struct report_options *options = view->options;
    if (options->view == VIEW_TRACES || options->trace != NO_LIMIT)
        return traces_print(view->out, profile, options->trace == NO_LIMIT ? 0 : options->trace,
                            options->limit, view->width, error);
    view_heading(view);
    print_body(view, profile);
    if (options->view == VIEW_TREE && view_for(options) == view_tree)
        timeline_print_summary(view->out, profile, view->width);
    return true;
}

bool report_print(FILE *out, struct profile *profile, const struct report_options *options,
                  struct error *error)
{
    struct view view;
    bool done = view_open(&view, out, profile, options, error) && check_views(&view, error) &&
                print_views(&view, profile, error);
    if (done)
        view_notes(&view);
    view_close(&view);
    return done;
}

void summary_print(FILE *out, const struct profile *profile, uint32_t rows)
{
    struct report_options options = report_defaults();
    options.limit = rows;
    struct view view;
    struct error never; /* Every profile has a default metric. */
    view_open(&view, out, profile, &options, &never);
    view.is_brief = true;
    view_heading(&view);
    if (rows) {
        fputc('\n', out);
        print_tree(&view, tree_of_profile(profile));
    }
    view_notes(&view);
    view_close(&view);
}
