/* Source text beside the sampled cost of each line and the figures of each function. */
#include "base/text.h"
#include "report/output/text/row.h"
#include "report/output/text/source_text.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    USUAL_CONTEXT = 3
};

/* Either a line's samples or a function that is defined there. */
struct note {
    text_id file;
    uint32_t line;
    const struct line_cost *cost;
    const struct function *function;
};

typedef ARRAY(struct note) line_notes;

struct listing {
    struct view *view;
    struct table table;
    uint64_t whole;
    const struct note *next, *end; /* Those of one file that are still to come. */
    struct source_text source;
};

/* The same file, or a path that ends in the components given. */
static bool is_named(const char *path, const char *given)
{
    while (strncmp(given, "./", 2) == 0)
        given += 2;
    size_t length = strlen(path);
    size_t tail = strlen(given);
    if (tail && tail <= length && strcmp(path + length - tail, given) == 0 &&
        (tail == length || path[length - tail - 1] == '/'))
        return true;
    struct stat a;
    struct stat b;
    return strcmp(path_base(path), path_base(given)) == 0 && stat(path, &a) == 0 &&
           stat(given, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* How many components at the ends of two paths are the same. */
static unsigned common_ending(const char *a, const char *b)
{
    unsigned count = 0;
    for (size_t i = strlen(a), j = strlen(b); i > 0 && j > 0 && a[i - 1] == b[j - 1];) {
        i--, j--;
        count += b[j] == '/' || (i == 0 && j > 0 && b[j - 1] == '/');
    }
    return count;
}

/*
 * The profile's path may lead nowhere: the tree has moved, or -ffile-prefix-map has renamed it. Of
 * such paths, the one that ends most like the file given; NO_TEXT if no one does.
 */
static text_id moved_file(const struct profile *profile, const bool *is_source, const char *given)
{
    char *real = realpath(given, NULL);
    text_id best = NO_TEXT;
    unsigned most = 0;
    for (text_id id = 1; real && id <= profile->texts.count; id++) {
        const char *path = profile_text(profile, id);
        unsigned count = is_source[id] ? common_ending(path, real) : 0;
        if (count == 0 || count < most || access(path, F_OK) == 0)
            continue;
        best = count > most ? id : NO_TEXT;
        most = count;
    }
    free(real);
    return best;
}

/* For each text, whether it is a source file that --source names; NULL if none is. */
static bool *named_files(const struct view *view)
{
    const struct profile *profile = view->profile;
    bool *files = allocate((size_t)profile->texts.count + 1, sizeof *files);
    ARRAY_EACH(symbol, profile->symbols)
        files[symbol->file] = true;
    ARRAY_EACH(process, profile->processes)
        ARRAY_EACH(thread, process->threads)
            ARRAY_EACH(cost, thread->lines)
                files[cost->file] = true;
    text_id moved = moved_file(profile, files, view->options->source);
    bool any = false;
    for (text_id id = 0; id <= profile->texts.count; id++) {
        files[id] = files[id] && is_named(profile_text(profile, id), view->options->source);
        any |= files[id];
    }
    if (!any && moved != NO_TEXT)
        any = files[moved] = true;
    if (any)
        return files;
    free(files);
    return NULL;
}

bool check_source(struct view *view, struct error *error)
{
    view->source_files = named_files(view);
    return view->source_files || fail(error,
                                      "no source file '%s' in this profile; --view files lists "
                                      "them, if the program was built with -g",
                                      view->options->source);
}

static void open_source(struct listing *listing, const char *path)
{
    const struct view *view = listing->view;
    char *problem = source_text_open(&listing->source, view->profile, path, view->options->source);
    view_print(view, "%s%s%s", path, problem ? ": " : "", problem ? problem : "");
    free(problem);
}

struct line_sums {
    uint64_t cost, samples;
    struct function function;
    uint32_t functions;
};

static struct line_sums take_notes(struct listing *listing, uint32_t line)
{
    struct line_sums sums = {0};
    for (; listing->next < listing->end && listing->next->line == line; listing->next++) {
        const struct note *note = listing->next;
        if (note->cost) {
            sums.cost =
                add_saturating(sums.cost, line_cost_value(&listing->view->metric, note->cost));
            sums.samples = add_saturating(sums.samples, note->cost->samples);
        } else if (note->function) {
            sums.function.self = add_saturating(sums.function.self, note->function->self);
            sums.function.calls = add_saturating(sums.function.calls, note->function->calls);
            sums.function.flags |= note->function->flags;
            sums.function.total = note->function->total;
            sums.functions++;
        }
    }
    return sums;
}

static void add_line(struct listing *listing, uint32_t line, const char *text)
{
    struct view *view = listing->view;
    struct table *table = &listing->table;
    struct line_sums sums = take_notes(listing, line);
    const struct function *function = &sums.function;
    uint64_t size = sums.cost ? sums.cost : function->self;
    table_row(table, 0, size ? view_colour(view, size, listing->whole) : NULL);
    table_cell(table, "%", COLUMN_FIGURE, NEED_ALWAYS,
               sums.cost ? figure_percent(sums.cost, listing->whole).text : "");
    table_cell(table, "on line", COLUMN_FIGURE, NEED_ALWAYS,
               sums.cost ? figure_self(view, sums.cost, NODE_ESTIMATED).text : "");
    table_cell(table, "samples", COLUMN_FIGURE, NEED_EXTRA,
               sums.samples ? figure_count(sums.samples).text : "");
    /* Instances of a template share a line, and their totals may overlap. */
    table_cell(table, "total", COLUMN_FIGURE, NEED_USUAL,
               sums.functions == 1 ? figure_total(view, function->total, function->flags).text
                                   : "");
    table_cell(table, "self", COLUMN_FIGURE, NEED_USUAL,
               sums.functions ? figure_self(view, function->self, function->flags).text : "");
    table_cell(table, "calls", COLUMN_FIGURE, NEED_USUAL,
               function->calls ? figure_calls(view, function->calls, function->flags).text : "");
    char number[16];
    snprintf(number, sizeof number, "%u", line);
    table_cell(table, "line", COLUMN_FIGURE, NEED_ALWAYS, number);
    table_cell(table, "source", COLUMN_NAME, NEED_ALWAYS, text);
}

static void add_lines(struct listing *listing, uint32_t context)
{
    uint64_t show_until = 0;
    uint32_t last_shown = 0;
    for (char *text; (listing->next < listing->end || listing->source.line < show_until) &&
                     (text = source_text_next(&listing->source));
         free(text)) {
        uint32_t line = listing->source.line;
        bool has_next = listing->next < listing->end;
        if (has_next && listing->next->line == line)
            show_until = (uint64_t)line + context;
        if (line > show_until && (!has_next || listing->next->line - line > context))
            continue;
        if (last_shown && line > last_shown + 1)
            table_remark(&listing->table, 0, copy_text("..."));
        add_line(listing, line, text);
        last_shown = line;
    }
    while (listing->next < listing->end)
        add_line(listing, listing->next->line, "");
}

static int by_place(const void *left, const void *right)
{
    const struct note *a = left;
    const struct note *b = right;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static void print_notes(struct view *view, const struct thread *tree, line_notes notes,
                        uint32_t context)
{
    if (view->options->context != NO_LIMIT)
        context = view->options->context;
    qsort(notes.items, notes.count, sizeof *notes.items, by_place);
    uint64_t whole = metric_sum(&view->metric, tree);
    for (const struct note *first = notes.items; first < notes.items + notes.count;) {
        struct listing listing = {
            .view = view, .table.is_verbatim = true, .whole = whole, .next = first, .end = first};
        while (listing.end < notes.items + notes.count && listing.end->file == first->file)
            listing.end++;
        if (first > notes.items)
            fputc('\n', view->out);
        open_source(&listing, profile_text(view->profile, first->file));
        add_lines(&listing, context);
        view_print_table(view, &listing.table);
        source_text_close(&listing.source);
        first = listing.end;
    }
}

static void add_note(line_notes *notes, struct note note)
{
    if (note.file != NO_TEXT && note.line)
        *ARRAY_ADD(*notes) = note;
}

void view_function_source(struct view *view, const struct thread *tree,
                          const struct function_table *functions, uint32_t function)
{
    line_notes notes = {0};
    ARRAY_EACH(cost, tree->lines)
        if (functions->of_symbol[tree->nodes.items[cost->node].symbol] == function)
            add_note(&notes, (struct note){cost->file, cost->line, cost, NULL});
    if (notes.count) {
        const struct symbol *symbol =
            &view->profile->symbols.items[functions->functions.items[function].symbol];
        add_note(&notes, (struct note){symbol->file, symbol->line, NULL, NULL});
        fputc('\n', view->out);
        print_notes(view, tree, notes, USUAL_CONTEXT);
    }
    free(notes.items);
}

void view_source(struct view *view, struct thread *tree)
{
    const bool *files = view->source_files;
    struct function_table functions = function_table_build(view->profile, tree, &view->metric);
    line_notes notes = {0};
    ARRAY_EACH(cost, tree->lines)
        if (files[cost->file])
            add_note(&notes, (struct note){cost->file, cost->line, cost, NULL});
    ARRAY_EACH(function, functions.functions) {
        const struct symbol *symbol = &view->profile->symbols.items[function->symbol];
        if (files[symbol->file])
            add_note(&notes, (struct note){symbol->file, symbol->line, NULL, function});
    }
    if (notes.count)
        print_notes(view, tree, notes, NO_LIMIT);
    else
        view_print(view, "Nothing in %s ran here.", view->options->source);
    free(notes.items);
    function_table_free(&functions);
}
