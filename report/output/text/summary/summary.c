#include "report/output/text/summary/summary.h"

#include "base/shell.h"
#include "base/text.h"
#include "report/model/combine.h"
#include "report/model/idle.h"
#include "report/output/text/summary/parts.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_LINES = 40,
    FEWEST_ROWS = 3,
    OTHER_COLUMNS = 27, /* The width of a table's shares and values, and of its gaps. */
    PIPE_WIDTH = 120    /* Of tables. A log has no edge, but is read on a screen too. */
};

/* Each says what it has to say, if its subject was recorded. The last lose their lines first. */
static void (*const parts[])(struct summary *summary) = {
    summarise_ranks, summarise_mpi,  summarise_openmp, summarise_locks,
    summarise_io,    summarise_heap, summarise_traces, summarise_counts,
};

void summary_say(struct summary *summary, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    string_list_add(&summary->findings, format_text_list(format, arguments));
    va_end(arguments);
}

double summary_share(const struct summary *summary, uint64_t ns)
{
    return summary->busy_ns ? (double)ns / (double)summary->busy_ns : 0;
}

/* Merges the threads. Returns each node's own wait on those that were not idle. */
static uint64_t *merge_threads(struct summary *summary, const bool *idle)
{
    const struct profile *profile = summary->view->profile;
    uint32_t *symbols = symbols_by_name(profile);
    ARRAY(uint64_t) waits = {0};
    ARRAY_EACH(process, profile->processes) {
        ARRAY_EACH(thread, process->threads) {
            uint32_t *placed = allocate(thread->nodes.count, sizeof *placed);
            tree_add_thread(summary->tree, thread, symbols, placed);
            while (waits.count < summary->tree->nodes.count)
                *ARRAY_ADD(waits) = 0;
            for (uint32_t i = 0; !*idle && waits.items && i < thread->nodes.count; i++) {
                const struct node *node = &thread->nodes.items[i];
                waits.items[placed[i]] = add_saturating(waits.items[placed[i]], node->self_wait_ns);
                summary->busy_ns = add_saturating(summary->busy_ns, node->self_wall_ns);
            }
            idle++;
            free(placed);
        }
    }
    free(symbols);
    thread_sum_totals(summary->tree);
    return waits.items;
}

static void keep_paragraph(void *list, const char *text)
{
    string_list_add(list, copy_text(text));
}

static void gather_paragraphs(const struct view *view, void (*print)(struct view *view),
                              string_list *into)
{
    char *blank_lines;
    size_t length;
    struct view gathering = *view;
    gathering.sink = &(struct view_sink){.paragraph = keep_paragraph, .context = into};
    gathering.out = text_stream_open(&blank_lines, &length);
    print(&gathering);
    fclose(gathering.out);
    free(blank_lines);
}

static void gather(struct summary *summary)
{
    struct view *view = summary->view;
    summary->metric = view->metric;
    struct error never; /* A profile with times has this one. */
    if (!view->options->metric && view->has_times)
        metric_find(view->profile, plain_metrics[METRIC_CPU].name, &summary->metric, &never);
    summary->plumbing = allocate(view->profile->symbols.count, 1);
    bool *idle = threads_find_idle(view->profile);
    uint64_t *waits = merge_threads(summary, idle);
    summarise_waits(summary, idle, waits);
    free(waits);
    free(idle);
    if (summary->tree->nodes.count) {
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            parts[i](summary);
        summarise_functions(summary); /* These two change the tree. */
        summarise_paths(summary);
        summarise_trust(summary);
    } else {
        summary_say(summary, NOTHING_TO_SHOW);
    }
    gather_paragraphs(view, view_heading, &summary->heading);
    gather_paragraphs(view, view_notes, &summary->notes);
}

/* Callers tell more than locations do, so these come only where they cut no name. */
static bool has_room_for_locations(const struct listing *listing, unsigned width)
{
    size_t names = 0, locations = 0, calls = 0;
    ARRAY_EACH(entry, listing->entries) {
        if (entry->rank >= listing->shown || !entry->location)
            continue;
        names = MAX(names, text_width(entry->name));
        locations = MAX(locations, text_width(entry->location));
        calls = MAX(calls, text_width(entry->calls.text));
    }
    return !width || OTHER_COLUMNS + calls + names + locations <= width;
}

/* How much of the sentences is printed. */
struct allowance {
    uint32_t findings, notes;
    size_t room; /* In columns. A longer sentence is cut to one line. */
};

static void print_sentence(const struct view *view, const char *sentence, size_t room)
{
    char *text = text_printable(sentence, strlen(sentence));
    if (text_width(text) > room)
        text_fit(text, view->width);
    view_print(view, "%s", text);
    free(text);
}

static void print_sentences(const struct view *view, const string_list *sentences, uint32_t count,
                            size_t room)
{
    for (uint32_t i = 0; i < count; i++)
        print_sentence(view, sentences->items[i], room);
}

static void print_listing(struct view *view, const struct summary *summary,
                          const struct listing *listing, size_t room)
{
    fputc('\n', view->out);
    print_sentence(view, listing->title, room);
    unsigned width = view->width;
    if (!width && !view->sink && view->options->width == NO_LIMIT && !view->options->full_names)
        view->width = PIPE_WIDTH;
    bool has_locations = has_room_for_locations(listing, view->width) || view->options->columns;
    struct table table = {.has_symbols = true};
    ARRAY_EACH(entry, listing->entries) {
        if (entry->rank >= listing->shown)
            continue;
        table_row(&table, entry->depth, entry->colour);
        table_cell(&table, "%", COLUMN_FIGURE, NEED_ALWAYS, entry->share.text);
        table_cell(&table, listing->value_title, COLUMN_FIGURE, NEED_ALWAYS, entry->value.text);
        table_cell(&table, "calls", COLUMN_FIGURE, NEED_EXTRA, entry->calls.text);
        table_cell(&table, "via", COLUMN_FIGURE, NEED_ALWAYS, entry->via.text);
        table_cell(&table, listing->name_title, COLUMN_NAME, NEED_ALWAYS, entry->name);
        table_cell(&table, "location", COLUMN_TEXT, NEED_LEAST,
                   has_locations && entry->location ? entry->location : "");
        if (entry->node == NO_NODE)
            table_link_function(&table, entry->symbol);
        else
            table_link_path(&table, summary->tree, entry->node);
    }
    if (table.rows.count)
        view_print_table(view, &table);
    view->width = width;
}

/* Broken only where a shell will join it again. */
static void print_command(const struct view *view, const char *command)
{
    struct view unwrapped = *view;
    unwrapped.width = 0;
    for (const char *indent = "  "; *command; indent = "    ") {
        const char *end = shell_word_end(command);
        for (const char *next; *end; end = next) {
            next = shell_word_end(end + 1);
            if (view->width &&
                strlen(indent) + (size_t)(next - command) + 2 * !!*next > view->width)
                break;
        }
        view_print(&unwrapped, "%s%.*s%s", indent, (int)(end - command), command,
                   *end ? " \\" : "");
        command = end + !!*end;
    }
}

static void print_summary(struct view *view, const struct summary *summary,
                          struct allowance allowed)
{
    print_sentences(view, &summary->heading, summary->heading.count, allowed.room);
    for (const struct listing *listing = summary->listings; listing < summary->listings + LISTINGS;
         listing++)
        if (listing->title)
            print_listing(view, summary, listing, allowed.room);
    if (summary->findings.count)
        fputc('\n', view->out);
    print_sentences(view, &summary->findings, allowed.findings, allowed.room);
    if (summary->notes.count || summary->command)
        fputc('\n', view->out);
    print_sentences(view, &summary->notes, allowed.notes, allowed.room);
    uint32_t lost =
        summary->findings.count - allowed.findings + summary->notes.count - allowed.notes;
    string_list last = {0};
    if (lost)
        string_list_format(&last, "%u more remark%s did not fit; treeprof report has all notes.",
                           lost, plural(lost));
    if (summary->command)
        string_list_format(&last, "To %s:", summary->purpose);
    print_sentences(view, &last, last.count, allowed.room);
    string_list_free(&last);
    if (summary->command)
        print_command(view, summary->command);
}

static uint32_t count_lines(const struct summary *summary, struct allowance allowed)
{
    char *text;
    size_t length;
    FILE *out = summary->view->out;
    summary->view->out = text_stream_open(&text, &length);
    print_summary(summary->view, summary, allowed);
    if (fclose(summary->view->out) != 0)
        memory_exhausted();
    summary->view->out = out;
    uint32_t lines = 0;
    for (size_t i = 0; i < length; i++)
        lines += text[i] == '\n';
    free(text);
    return lines;
}

/* Takes a row from the longest table that has more than `fewest`. Functions get a head start. */
static bool drop_row(struct summary *summary, uint32_t fewest)
{
    static const uint32_t handicaps[LISTINGS] = {[LISTING_PATHS] = 1, [LISTING_WAITS] = 3};
    struct listing *longest = NULL;
    uint32_t length = 0;
    for (size_t i = 0; i < LISTINGS; i++) {
        struct listing *listing = &summary->listings[i];
        if (listing->shown > fewest && listing->shown + handicaps[i] >= length) {
            longest = listing;
            length = listing->shown + handicaps[i];
        }
    }
    if (longest)
        longest->shown--;
    return longest != NULL;
}

static bool drop_listing(struct listing *listing)
{
    bool was_there = listing->title != NULL;
    free(listing->title);
    listing->title = NULL;
    listing->shown = 0;
    return was_there;
}

static bool drop_sentence(struct allowance *allowed, uint32_t fewest)
{
    uint32_t *count = allowed->notes > allowed->findings ? &allowed->notes : &allowed->findings;
    if (*count <= fewest)
        return false;
    --*count;
    return true;
}

/* The longest first. */
static bool cut_sentences(struct allowance *allowed, size_t width)
{
    enum {
        MOST_SENTENCE_LINES = 4
    };
    if (!width || allowed->room <= width)
        return false;
    allowed->room = MIN(allowed->room - 1, width * MOST_SENTENCE_LINES);
    return true;
}

static bool drop_command(struct summary *summary)
{
    bool was_there = summary->command != NULL;
    free(summary->command);
    summary->command = NULL;
    return was_there;
}

/* Gives up what matters least; false if there is nothing left to give up. */
static bool shorten(struct summary *summary, struct allowance *allowed)
{
    enum {
        SOME_SENTENCES = 8
    };
    return drop_row(summary, FEWEST_ROWS) || drop_sentence(allowed, SOME_SENTENCES) ||
           drop_listing(&summary->listings[LISTING_PATHS]) || drop_row(summary, FEWEST_ROWS - 1) ||
           cut_sentences(allowed, summary->view->width) || drop_sentence(allowed, 0) ||
           drop_listing(&summary->listings[LISTING_WAITS]) || drop_command(summary);
}

static void summary_free(struct summary *summary)
{
    for (size_t i = 0; i < LISTINGS; i++) {
        ARRAY_EACH(entry, summary->listings[i].entries) {
            free(entry->name);
            free(entry->location);
        }
        free(summary->listings[i].entries.items);
        free(summary->listings[i].title);
    }
    string_list_free(&summary->heading);
    string_list_free(&summary->findings);
    string_list_free(&summary->notes);
    free(summary->plumbing);
    free(summary->purpose);
    free(summary->command);
    thread_free(summary->tree);
}

static void print_within(struct view *view, uint32_t lines)
{
    struct summary summary = {.view = view, .tree = &(struct thread){0}};
    view->is_brief = true;
    gather(&summary);
    for (size_t i = 0; i < LISTINGS; i++)
        summary.listings[i].shown = summary.listings[i].entries.count;
    struct allowance allowed = {summary.findings.count, summary.notes.count, SIZE_MAX};
    if (!view->sink && allowed.notes > lines) /* Each step below prints them all. */
        allowed.notes = lines;
    while (!view->sink && count_lines(&summary, allowed) > lines && shorten(&summary, &allowed))
        continue;
    print_summary(view, &summary, allowed);
    summary_free(&summary);
}

bool view_summary(struct view *view, struct error *error)
{
    (void)error;
    print_within(view, MOST_LINES);
    return true;
}

void summary_print(FILE *out, const struct profile *profile, const char *operands, uint32_t lines)
{
    struct report_options options = report_defaults();
    options.operands = operands;
    struct view view;
    struct error never; /* Every profile has a default metric. */
    view_open(&view, out, profile, &options, &never);
    fputc('\n', out); /* The program's last line may lack its end. */
    print_within(&view, MOST_LINES - 1 - MIN(lines, MOST_LINES / 2));
    view_close(&view);
}

void summary_print_totals(FILE *out, const struct profile *profile)
{
    struct report_options options = report_defaults();
    struct view view;
    struct error never;
    view_open(&view, out, profile, &options, &never);
    view_heading(&view);
    view_notes(&view);
    view_close(&view);
}
