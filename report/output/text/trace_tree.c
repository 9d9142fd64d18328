#include "report/output/text/trace_tree.h"

#include "base/text.h"
#include "base/units.h"
#include "report/model/children.h"
#include "report/model/names.h"

#include <stdlib.h>

enum {
    SHORT_CALL_SHARE = 20, /* A call of under a twentieth of the trace is short. */
    VALUE_WIDTH = 40
};

uint32_t call_events_end(const struct thread *thread, uint32_t call)
{
    uint32_t end = call + 1;
    while (end < thread->events.count && thread->events.items[end].parent != NO_NODE &&
           thread->events.items[end].parent >= call)
        end++;
    return end;
}

/* Frees both, and returns them joined. */
static char *join(char *first, const char *between, char *second)
{
    char *joined = format_text("%s%s%s", first, between, second);
    free(first);
    free(second);
    return joined;
}

static char *name_of(const struct profile *profile, text_id name)
{
    return text_printable(profile_text(profile, name), profile_text_length(profile, name));
}

static char *value_of(const struct profile *profile, const struct event *event)
{
    char *value =
        datum_label(profile, (struct datum){event->value_bits, event->value_type}, NAME_PRINTABLE);
    text_fit(value, VALUE_WIDTH);
    return value;
}

char *record_event_label(const struct profile *profile, const struct event *record)
{
    return join(name_of(profile, record->name), "=", value_of(profile, record));
}

char *call_label(const struct profile *profile, const struct thread *thread, uint32_t call,
                 unsigned style)
{
    const struct event *events = thread->events.items;
    char *label = node_label(profile, &thread->nodes.items[events[call].node], style);
    unsigned shown = 0;
    for (uint32_t i = call + 1, end = call_events_end(thread, call); i < end; i++) {
        if (events[i].kind != EVENT_RECORD || events[i].parent != call)
            continue;
        if (shown++ == RECORDS_IN_LABEL)
            return join(label, " ", copy_text("..."));
        label = join(label, "  ", record_event_label(profile, &events[i]));
    }
    return label;
}

struct row_facts {
    uint32_t first_event, last_long_child;
};

/*
 * The rows are a tree of nodes. One stands for a long call, or for the short calls of one function
 * between two long ones; its tag tells it from the other rows of that function.
 */
struct outline {
    struct table table;
    const struct profile *profile;
    const struct thread *thread;
    const struct event *root;
    unsigned style;
    struct thread rows;
    ARRAY(struct row_facts) facts;
};

static uint32_t add_to_row(struct outline *outline, uint32_t parent, uint32_t index)
{
    const struct event *event = &outline->thread->events.items[index];
    bool is_call = event->kind == EVENT_CALL;
    bool is_long = is_call && event->wall_ns >= outline->root->wall_ns / SHORT_CALL_SHARE;
    uint32_t *stretch = parent == NO_NODE ? &index : &outline->facts.items[parent].last_long_child;
    if (is_long)
        *stretch = index;
    struct datum place = {*stretch, (uint32_t)event->kind << 1 | is_long};
    uint32_t row = thread_child(&outline->rows, parent, is_call ? event->node : event->name, place);
    if (row == outline->facts.count)
        ARRAY_ADD(outline->facts)->first_event = index;
    uint64_t wait_ns = event->wall_ns - event->cpu_ns;
    node_add_figures(&outline->rows.nodes.items[row], &(struct node){.calls = 1,
                                                                     .self_wall_ns = event->wall_ns,
                                                                     .self_wait_ns = wait_ns,
                                                                     .max_ns = event->wall_ns});
    return row;
}

static void build_rows(struct outline *outline, uint32_t root)
{
    uint32_t end = call_events_end(outline->thread, root);
    uint32_t *row_of = allocate(end - root, sizeof *row_of);
    row_of[0] = add_to_row(outline, NO_NODE, root);
    for (uint32_t i = root + 1; i < end; i++) {
        const struct event *event = &outline->thread->events.items[i];
        if (event->kind == EVENT_CALL || event->kind == EVENT_INSTANT)
            row_of[i - root] = add_to_row(outline, row_of[event->parent - root], i);
    }
    free(row_of);
}

static char *row_label(const struct outline *outline, const struct node *row, uint32_t index)
{
    const struct profile *profile = outline->profile;
    const struct event *event = &outline->thread->events.items[index];
    if (event->kind == EVENT_INSTANT) {
        char *label = join(copy_text("event"), " ", name_of(profile, event->name));
        if (row->calls == 1 && event->value_type != DATUM_NONE)
            label = join(join(label, " [", value_of(profile, event)), "", copy_text("]"));
        return label;
    }
    if (row->calls > 1)
        return join(node_label(profile, &outline->thread->nodes.items[event->node], outline->style),
                    "  ", format_text("(longest %s)", figure_time(row->max_ns).text));
    char *label = call_label(profile, outline->thread, index, outline->style);
    return event->flags & EVENT_UNFINISHED ? join(label, "  ", copy_text("(unfinished)")) : label;
}

static bool add_row(void *context, uint32_t number, uint32_t depth)
{
    struct outline *outline = context;
    const struct node *row = &outline->rows.nodes.items[number];
    uint32_t index = outline->facts.items[number].first_event;
    const struct event *event = &outline->thread->events.items[index];
    struct figure wall = {""}, cpu = {""}, wait = {""};
    if (event->kind == EVENT_CALL) {
        wall = figure_time(row->self_wall_ns);
        cpu = figure_time(row->self_wall_ns - row->self_wait_ns);
        wait = figure_time(row->self_wait_ns);
    }
    char *label = row_label(outline, row, index);
    struct table *table = &outline->table;
    table_row(table, depth, NULL);
    table_cell(table, "start", COLUMN_FIGURE, NEED_USUAL,
               figure_time(event->start_ns - outline->root->start_ns).text);
    table_cell(table, "wall", COLUMN_FIGURE, NEED_ALWAYS, wall.text);
    table_cell(table, "cpu", COLUMN_FIGURE, NEED_USUAL, cpu.text);
    table_cell(table, "wait", COLUMN_FIGURE, NEED_EXTRA, wait.text);
    table_cell(table, "calls", COLUMN_FIGURE, NEED_ALWAYS, figure_count(row->calls).text);
    table_cell(table, "name", COLUMN_NAME, NEED_ALWAYS, label);
    if (event->kind == EVENT_CALL)
        table_link_path(table, outline->thread, event->node);
    free(label);
    return true;
}

struct table trace_tree_table(const struct profile *profile, const struct thread *thread,
                              uint32_t root, unsigned style)
{
    struct outline outline = {
        .profile = profile, .thread = thread, .root = &thread->events.items[root], .style = style};
    build_rows(&outline, root);
    struct children children = children_build(&outline.rows, NULL);
    children_walk(&children, &(struct tree_visitor){.enter = add_row, .context = &outline});
    children_free(&children);
    thread_free(&outline.rows);
    free(outline.facts.items);
    return outline.table;
}
