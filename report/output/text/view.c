#include "report/output/text/view.h"

#include "base/text.h"
#include "report/model/combine.h"
#include "report/output/text/terminal.h"

#include <stdarg.h>
#include <stdlib.h>

enum {
    LONGEST_PATH = 12
};

static void survey_metrics(struct view *view)
{
    ARRAY_EACH(metric, view->available) {
        view->has_times |= metric->kind == METRIC_WALL;
        view->has_calls |= metric->kind == METRIC_CALLS;
        view->has_samples |= metric->kind == METRIC_SAMPLES;
        for (enum metric_id id = 0; metric->kind == METRIC_RECORDED && id < METRIC_IDS; id++)
            if (strcmp(metric->name, metric_table[id].name) == 0)
                view->recorded[id] = metric;
    }
}

unsigned report_width(FILE *out, uint32_t width, bool full_names)
{
    if (width != NO_LIMIT)
        return width;
    return full_names ? 0 : terminal_width(out);
}

bool view_open(struct view *view, FILE *out, const struct profile *profile,
               const struct report_options *options, struct error *error)
{
    *view = (struct view){.out = out,
                          .profile = profile,
                          .options = options,
                          .by_rank = !options->threads && profile_has_spread(profile),
                          .folds = options->fold == FOLD_AUTO ? terminal_width(out) > 0
                                                              : options->fold == FOLD_ALWAYS,
                          .colour = terminal_has_colour(out),
                          .width = report_width(out, options->width, options->full_names),
                          .name_style =
                              NAME_PRINTABLE | (options->full_names ? NAME_FULL : NAME_SHORT)};
    if (!metric_find(profile, options->metric, &view->chosen, error))
        return false;
    view->available = metrics_available(profile);
    view->metric = view->chosen.kind == METRIC_PERCENTILE ? view->available.items[0] : view->chosen;
    survey_metrics(view);
    ARRAY_EACH(process, profile->processes)
        view->is_sampled |= process->sample != SAMPLE_NONE;
    view->whole = profile_sum(profile, &view->threads);
    view->whole_flags = profile_flags(profile);
    view->tree_caveats =
        profile_caveats(profile, CAVEAT_COVERAGE | CAVEAT_UNCOVERED | CAVEAT_COSTLY_BUILD);
    view->hook_caveats = profile_caveats(profile, CAVEAT_HOOK_COST | CAVEAT_MOSTLY_HOOKS);
    return true;
}

void view_close(struct view *view)
{
    free(view->available.items);
    free(view->source_files);
    free(view->idle_roots);
    string_list_free(&view->hook_caveats);
    string_list_free(&view->tree_caveats);
}

struct figure view_marked(struct view *view, unsigned marks, struct figure plain)
{
    view->marks |= marks;
    return figure_marked(marks, plain);
}

uint64_t view_sum(const struct view *view, const struct metric *metric)
{
    uint64_t sum = 0;
    ARRAY_EACH(process, view->profile->processes)
        ARRAY_EACH(thread, process->threads)
            sum = add_saturating(sum, metric_sum(metric, thread));
    return sum;
}

static double share(uint64_t value, uint64_t whole)
{
    return whole ? 100 * (double)value / (double)whole : 0;
}

bool view_hides(const struct view *view, uint64_t value, uint64_t whole)
{
    return share(value, whole) < view->options->hide_below;
}

uint64_t view_weight(const struct view *view, const struct node *node, uint64_t total)
{
    if (node->timed_calls >= node->calls || !node->timed_calls || view->metric.kind > METRIC_WAIT ||
        view->profile->symbols.items[node->symbol].kind != SYMBOL_SPAN || !node->wall_ns)
        return total;
    double timed_share = 1 - (double)node->untimed_wall_ns / (double)node->wall_ns;
    double all = (double)total * timed_share * (double)node->calls / (double)node->timed_calls;
    if (all >= (double)UINT64_MAX)
        return UINT64_MAX;
    return all > (double)total ? (uint64_t)all : total;
}

const char *view_colour(const struct view *view, uint64_t value, uint64_t whole)
{
    if (share(value, whole) > view->options->highlight_above)
        return COLOUR_HOT;
    return share(value, whole) < view->options->dim_below ? COLOUR_DIM : NULL;
}

bool view_within(uint32_t count, uint32_t limit)
{
    return !limit || count < limit;
}

static void find_whole_names(const struct profile *profile, struct table *table)
{
    ARRAY_EACH(row, table->rows) {
        struct table_link link = row->link;
        if (link.kind == LINK_NONE || link.index == NO_NODE)
            continue;
        uint32_t symbol =
            link.kind == LINK_PATH ? link.tree->nodes.items[link.index].symbol : link.index;
        row->whole_name = profile_text(profile, profile->symbols.items[symbol].shown_name);
    }
}

void view_print_table(struct view *view, struct table *table)
{
    if (view->sink) {
        view->sink->table(view->sink->context, table);
        table_free(table);
        return;
    }
    find_whole_names(view->profile, table);
    column_choice_apply(&view->columns, table);
    view->is_narrow |= table_print(table, view->out, view->width, view->colour);
}

void view_print(const struct view *view, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_text_list(format, arguments);
    va_end(arguments);
    char *printable = text_printable(text, strlen(text));
    if (view->sink)
        view->sink->paragraph(view->sink->context, printable);
    else
        terminal_paragraph(view->out, printable, view->width);
    free(printable);
    free(text);
}

char *view_path(const struct view *view, const struct thread *tree, uint32_t node)
{
    char *path = NULL;
    for (int frames = 0; node != NO_NODE && frames <= LONGEST_PATH; frames++) {
        char *name = frames == LONGEST_PATH
                         ? copy_text("...")
                         : node_label(view->profile, &tree->nodes.items[node], view->name_style);
        char *longer = format_text("%s%s%s", path ? path : "", path ? " < " : "", name);
        free(name);
        free(path);
        path = longer;
        node = tree->nodes.items[node].parent;
    }
    return path ? path : copy_text("[outside any function]");
}
