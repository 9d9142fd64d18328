/* Folded stacks: summed for a flame graph, or in time order for a flame chart. */
#include "report/output/export/folded.h"

#include "report/model/children.h"
#include "report/output/export/content.h"
#include "report/output/export/escape.h"
#include "report/output/export/labels.h"
#include "report/output/export/timeline.h"

#include <ctype.h>
#include <stdlib.h>

/* flamegraph.pl takes ` 7` or ` 1.5` at the end of a name for a second weight. */
static void join_trailing_number(char *name, size_t length)
{
    size_t start = length;
    while (start && (isdigit((unsigned char)name[start - 1]) || name[start - 1] == '.'))
        start--;
    if (start && name[start - 1] == ' ')
        name[start - 1] = '_';
}

/* The format has no escapes, so what would be read as syntax is replaced. */
static void make_foldable(char *name)
{
    size_t length = strlen(name);
    for (unsigned char *byte = (unsigned char *)name; *byte; byte++) {
        if (*byte == ';')
            *byte = ':';
        else if (*byte < ' ' || *byte == 0x7F)
            *byte = ' ';
        else if (*byte == 0xC2 && byte[1] >= 0x80 && byte[1] < 0xA0) /* C1 controls. */
            byte[0] = byte[1] = ' ';
    }
    join_trailing_number(name, length);
    if (name[0] == '#' || name[0] == ' ') /* A comment, or trimmed away. */
        name[0] = '_';
    char *end = name + length;
    if (length >= 4 && memcmp(end - 4, "_[", 2) == 0 && strchr("kwij", end[-2]) && end[-1] == ']')
        end[-4] = '-'; /* A colour hint, which flamegraph.pl would hide. */
}

/* Frames joined by semicolons. */
struct stack {
    char *bytes;
    size_t length, capacity;
};

static void stack_append(struct stack *stack, const char *bytes, size_t length)
{
    if (stack->length + length >= stack->capacity) {
        stack->capacity = 2 * (stack->length + length + 1);
        stack->bytes = reallocate(stack->bytes, stack->capacity, 1);
    }
    if (length)
        memcpy(stack->bytes + stack->length, bytes, length);
    stack->length += length;
}

static void stack_push(struct stack *stack, const char *frame)
{
    if (stack->length)
        stack_append(stack, ";", 1);
    stack_append(stack, frame, strlen(frame));
}

static void stack_pop(struct stack *stack)
{
    const char *separator = stack->length ? memrchr(stack->bytes, ';', stack->length) : NULL;
    stack->length = separator ? (size_t)(separator - stack->bytes) : 0;
}

static void write_line(FILE *out, const struct stack *stack, uint64_t weight)
{
    if (!weight)
        return;
    fwrite_unlocked(stack->bytes, 1, stack->length, out);
    putc_unlocked(' ', out);
    put_unsigned(out, weight);
    putc_unlocked('\n', out);
}

/*
 * Each line repeats its stack, so a text grows with the square of the depth. That of one call goes
 * into the program's memory: if it is too long, one frame stands for all from some depth on.
 */
#define DEEPER "[deeper]"
#define NO_CUT UINT32_MAX

enum {
    MOST_BYTES_OF_A_CALL = 256 << 20
};

struct level {
    uint64_t stack_bytes; /* Of the latest stack of this depth. */
    uint64_t text_bytes;
};

struct levels {
    ARRAY(struct level) by_depth;
};

static void levels_add(struct levels *levels, uint32_t depth, const char *frame, unsigned lines)
{
    while (depth >= levels->by_depth.count)
        *ARRAY_ADD(levels->by_depth) = (struct level){0};
    struct level *level = &levels->by_depth.items[depth];
    level->stack_bytes = (depth ? level[-1].stack_bytes : 0) + strlen(frame) + 1;
    level->text_bytes += lines * level->stack_bytes;
}

/* The depth of DEEPER: the last that fits, as that frame takes as many lines. Frees the levels. */
static uint32_t levels_choose_cut(struct levels *levels)
{
    uint32_t cut = NO_CUT;
    uint64_t bytes = 0;
    for (uint32_t depth = 0; depth < levels->by_depth.count && cut == NO_CUT; depth++) {
        bytes += levels->by_depth.items[depth].text_bytes;
        if (bytes > MOST_BYTES_OF_A_CALL)
            cut = depth > 1 ? depth - 1 : 1;
    }
    free(levels->by_depth.items);
    return cut;
}

struct graph_writer {
    FILE *out;
    const struct thread *tree;
    const struct metric *metric;
    struct labels labels;
    struct stack stack;
    struct levels levels;
    uint32_t cut;
    uint64_t *totals; /* Only with a cut. */
};

static bool measure_node(void *context, uint32_t node, uint32_t depth)
{
    struct graph_writer *writer = context;
    levels_add(&writer->levels, depth,
               labels_text(&writer->labels, &writer->tree->nodes.items[node]), 1);
    return true;
}

static bool enter_node(void *context, uint32_t node, uint32_t depth)
{
    struct graph_writer *writer = context;
    if (depth == writer->cut)
        return false;
    uint64_t self = metric_self(writer->metric, writer->tree, node);
    stack_push(&writer->stack, labels_text(&writer->labels, &writer->tree->nodes.items[node]));
    write_line(writer->out, &writer->stack, self);
    if (depth + 1 == writer->cut) {
        stack_push(&writer->stack, DEEPER);
        write_line(writer->out, &writer->stack, writer->totals[node] - self);
        stack_pop(&writer->stack);
    }
    return true;
}

static void leave_node(void *context, uint32_t node)
{
    (void)node;
    struct graph_writer *writer = context;
    stack_pop(&writer->stack);
}

static void write_graph(FILE *out, const struct profile *profile, const struct thread *tree,
                        const struct metric *metric, bool may_cut)
{
    struct graph_writer writer = {.out = out,
                                  .tree = tree,
                                  .metric = metric,
                                  .labels = {.profile = profile, .adapt = make_foldable}};
    struct children children = children_build(tree, NULL);
    if (may_cut)
        children_walk(&children, &(struct tree_visitor){measure_node, NULL, &writer});
    writer.cut = levels_choose_cut(&writer.levels);
    writer.totals = writer.cut == NO_CUT ? NULL : metric_totals(metric, tree);
    children_walk(&children, &(struct tree_visitor){enter_node, leave_node, &writer});
    children_free(&children);
    labels_free(&writer.labels);
    free(writer.totals);
    free(writer.stack.bytes);
}

void export_folded(FILE *out, const struct export_request *request)
{
    struct thread tree = export_tree(request);
    write_graph(out, request->profile, &tree, &request->metric, false);
    thread_free(&tree);
}

void folded_write_call_graph(FILE *out, const struct profile *profile, const struct thread *thread,
                             uint32_t call)
{
    struct thread tree = {0};
    uint32_t current = NO_NODE;
    uint64_t since_ns = 0;
    struct timeline_walk walk = timeline_walk_call(thread, call);
    for (struct timeline_step step; timeline_next_edge(&walk, &step); since_ns = step.at_ns) {
        if (current != NO_NODE)
            tree.nodes.items[current].self_wall_ns += step.at_ns - since_ns;
        const struct node *node = &thread->nodes.items[step.event->node];
        if (step.kind == STEP_OPEN)
            current = thread_child(&tree, current, node->symbol, node_tag(node));
        else if (current != NO_NODE)
            current = tree.nodes.items[current].parent;
    }
    write_graph(out, profile, &tree, &(struct metric){.kind = METRIC_WALL}, true);
    thread_free(&tree);
}

/* Holds each line back, since the next may have the same stack. */
struct chart_writer {
    FILE *out;
    struct labels labels;
    struct stack stack, held;
    uint64_t held_ns;
};

static void chart_add(struct chart_writer *writer, uint64_t ns)
{
    if (!ns || !writer->stack.length)
        return;
    struct stack *held = &writer->held, *stack = &writer->stack;
    if (!writer->held_ns || held->length != stack->length ||
        memcmp(held->bytes, stack->bytes, stack->length) != 0) {
        write_line(writer->out, held, writer->held_ns);
        writer->held_ns = 0;
        held->length = 0;
        stack_append(held, stack->bytes, stack->length);
    }
    writer->held_ns += ns;
}

static const char *chart_frame(struct chart_writer *writer, const struct timeline_walk *walk,
                               const struct timeline_step *step)
{
    return labels_text(&writer->labels, &walk->thread->nodes.items[step->event->node]);
}

static void chart_add_walk(struct chart_writer *writer, struct timeline_walk walk, uint32_t cut)
{
    uint64_t since_ns = NO_TIME;
    for (struct timeline_step step; timeline_next_edge(&walk, &step);) {
        if (step.depth > cut)
            continue;
        bool was_idle = step.kind == STEP_OPEN && step.depth == 0;
        if (was_idle)
            stack_push(&writer->stack, "[idle]");
        chart_add(writer, less_or_zero(step.at_ns, since_ns));
        if (was_idle || step.kind == STEP_CLOSE)
            stack_pop(&writer->stack);
        if (step.kind == STEP_OPEN)
            stack_push(&writer->stack,
                       step.depth == cut ? DEEPER : chart_frame(writer, &walk, &step));
        since_ns = step.at_ns;
    }
}

static struct chart_writer chart_start(FILE *out, const struct profile *profile)
{
    return (struct chart_writer){.out = out,
                                 .labels = {.profile = profile, .adapt = make_foldable}};
}

static void chart_finish(struct chart_writer *writer)
{
    write_line(writer->out, &writer->held, writer->held_ns);
    labels_free(&writer->labels);
    free(writer->stack.bytes);
    free(writer->held.bytes);
}

void folded_write_call_chart(FILE *out, const struct profile *profile, const struct thread *thread,
                             uint32_t call)
{
    struct chart_writer writer = chart_start(out, profile);
    struct levels levels = {0};
    struct timeline_walk walk = timeline_walk_call(thread, call);
    for (struct timeline_step step; timeline_next_edge(&walk, &step);)
        if (step.kind == STEP_OPEN) /* A call starts a line, and its return another. */
            levels_add(&levels, step.depth, chart_frame(&writer, &walk, &step), 2);
    chart_add_walk(&writer, timeline_walk_call(thread, call), levels_choose_cut(&levels));
    chart_finish(&writer);
}

void export_flamechart(FILE *out, const struct export_request *request)
{
    struct chart_writer writer = chart_start(out, request->profile);
    struct timeline timeline = timeline_build(request->profile);
    ARRAY_EACH(track, timeline.tracks) {
        writer.stack.length = 0;
        if (timeline.tracks.count > 1 || request->threads_apart) {
            char *name = export_thread_name(request->profile, track->process, track->thread);
            make_foldable(name);
            stack_push(&writer.stack, name);
            free(name);
        }
        chart_add_walk(&writer, timeline_walk_thread(track->thread), NO_CUT);
    }
    timeline_free(&timeline);
    chart_finish(&writer);
}
