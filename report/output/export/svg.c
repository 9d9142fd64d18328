/* The tree as a flame graph, and the timeline as a flame chart. Colour shows CPU against wait. */
#include "report/model/names.h"
#include "report/output/export/content.h"
#include "report/output/export/flame_svg.h"
#include "report/output/export/timeline.h"

#include <stdlib.h>

#define COLOUR_LEGEND "Orange is CPU time, blue is waiting."

enum {
    THREAD_COLOUR = 0xD9DDE3
};

/* The name varies the shade a little, to set neighbours apart. */
static uint32_t frame_colour(const char *label, uint64_t wall_ns, uint64_t wait_ns)
{
    double shade = (double)(hash_bytes(label, strlen(label)) % 50);
    double busy[] = {250, 150 + shade, 80 + shade / 2},
           waiting[] = {115 + shade, 175 + shade / 2, 245};
    double share = wait_ns < wall_ns ? (double)wait_ns / (double)wall_ns : (double)(wall_ns != 0);
    uint32_t colour = 0;
    for (size_t i = 0; i < COUNT_OF(busy); i++)
        colour = colour << 8 | (uint32_t)(busy[i] + (waiting[i] - busy[i]) * share);
    return colour;
}

static char *frame_label(const struct export_request *request, const struct node *node)
{
    return node_label(request->profile, node, request->full_names ? NAME_FULL : NAME_SHORT);
}

struct graph {
    const struct export_request *request;
    struct thread tree;
    uint64_t *totals, sum;
    uint32_t whole_flags;
    struct figure whole;
};

/* Frame 0 stands for the whole profile, and frame i + 1 for node i. */
static struct flame_look look_of_node(const void *context, uint32_t frame)
{
    const struct graph *graph = context;
    const struct metric *metric = &graph->request->metric;
    if (frame == 0)
        return (struct flame_look){
            copy_text("all"), format_text("all (%s, 100%%)", graph->whole.text), THREAD_COLOUR};
    const struct node *node = &graph->tree.nodes.items[frame - 1];
    uint64_t total = graph->totals[frame - 1], self = metric_self(metric, &graph->tree, frame - 1);
    unsigned total_marks = marks_of_total(metric, node->flags, graph->whole_flags);
    unsigned self_marks =
        marks_of_self(metric, node->flags) |
        marks_of_hooks(metric, self, node->self_wall_ns - node->self_wait_ns, node->overhead_ns);
    char *name = node_label(graph->request->profile, node, NAME_PRINTABLE);
    char *location = symbol_location(graph->request->profile, node->symbol, NAME_PRINTABLE);
    bool is_counted =
        node->calls || graph->request->profile->symbols.items[node->symbol].kind != SYMBOL_SAMPLED;
    struct flame_look look = {.label = frame_label(graph->request, node)};
    look.colour = frame_colour(look.label, node->wall_ns, node->wait_ns);
    look.tooltip = format_text(
        "%s (%s, %s)\nself %s, calls %s\n%s", name,
        figure_marked(total_marks, figure_of(metric->unit, total)).text,
        figure_percent(total, graph->sum).text,
        figure_marked(self_marks, figure_of(metric->unit, self)).text,
        is_counted ? figure_marked(marks_of_calls(node->flags), figure_count(node->calls)).text
                   : "unknown",
        location);
    free(name);
    free(location);
    return look;
}

void export_svg(FILE *out, const struct export_request *request)
{
    struct graph graph = {.request = request, .tree = export_tree(request)};
    graph.whole_flags = profile_flags(request->profile);
    graph.totals = metric_totals(&request->metric, &graph.tree);
    graph.sum = metric_sum(&request->metric, &graph.tree);
    graph.whole = figure_marked(marks_of_self(&request->metric, graph.whole_flags),
                                figure_of(request->metric.unit, graph.sum));
    uint32_t count = graph.tree.nodes.count + 1;
    struct flame_frame *frames = allocate(count, sizeof *frames);
    frames[0] = (struct flame_frame){.parent = NO_NODE, .width = graph.sum};
    for (uint32_t i = 1; i < count; i++) /* NO_NODE wraps to frame 0. */
        frames[i] = (struct flame_frame){.parent = graph.tree.nodes.items[i - 1].parent + 1,
                                         .width = graph.totals[i - 1]};

    char *title = export_title(request->profile);
    char *subtitle =
        format_text("Width is %s, %s in all. %s", request->metric.name, graph.whole.text,
                    profile_has_times(request->profile) ? COLOUR_LEGEND : "");
    flame_svg_write(out,
                    &(struct flame_graph){title, subtitle, frames, count, 0, look_of_node, &graph});
    free(title);
    free(subtitle);
    free(frames);
    free(graph.totals);
    thread_free(&graph.tree);
}

/* What a frame of the chart stands for. */
struct chart_item {
    const struct track *track;
    const struct event *call; /* NULL for the bar with the track's name. */
};

struct chart {
    const struct export_request *request;
    struct timeline timeline;
    ARRAY(struct flame_frame) frames;
    ARRAY(struct chart_item) items;
    uint32_t rows;
};

static struct flame_look look_of_call(const void *context, uint32_t frame)
{
    const struct chart *chart = context;
    const struct profile *profile = chart->request->profile;
    const struct track *track = chart->items.items[frame].track;
    const struct event *call = chart->items.items[frame].call;
    if (!call) {
        char *name = export_thread_name(profile, track->process, track->thread);
        return (struct flame_look){name, copy_text(name), THREAD_COLOUR};
    }
    const struct node *node = &track->thread->nodes.items[call->node];
    char *name = node_label(profile, node, NAME_PRINTABLE);
    struct flame_look look = {.label = frame_label(chart->request, node)};
    look.colour =
        frame_colour(look.label, call->wall_ns, less_or_zero(call->wall_ns, call->cpu_ns));
    look.tooltip = format_text(
        "%s (%s%s)\nCPU %s, started at %s", name, figure_time(call->wall_ns).text,
        call->flags & EVENT_UNFINISHED ? ", unfinished" : "", figure_time(call->cpu_ns).text,
        figure_time(track_time(track, call->start_ns)).text);
    free(name);
    return look;
}

static uint32_t add_frame(struct chart *chart, struct flame_frame frame, struct chart_item item)
{
    *ARRAY_ADD(chart->frames) = frame;
    *ARRAY_ADD(chart->items) = item;
    return chart->frames.count - 1;
}

static void add_track(struct chart *chart, const struct track *track, uint64_t extent)
{
    uint32_t open = add_frame(chart, (struct flame_frame){NO_NODE, extent, 0, chart->rows},
                              (struct chart_item){track, NULL});
    uint32_t deepest = 0;
    struct timeline_walk walk = timeline_walk_thread(track->thread);
    for (struct timeline_step step; timeline_next_edge(&walk, &step);) {
        if (step.kind == STEP_CLOSE) {
            open = chart->frames.items[open].parent;
            continue;
        }
        uint64_t start = track_time(track, step.at_ns) - chart->timeline.first_ns;
        open = add_frame(chart, (struct flame_frame){open, step.event->wall_ns, start, 0},
                         (struct chart_item){track, step.event});
        if (step.depth > deepest && flame_svg_draws(step.event->wall_ns, extent))
            deepest = step.depth;
    }
    chart->rows += deepest + 3; /* With the track's bar and a gap. */
}

void export_svg_in_time_order(FILE *out, const struct export_request *request)
{
    struct chart chart = {.request = request, .timeline = timeline_build(request->profile)};
    uint64_t extent = chart.timeline.last_ns - chart.timeline.first_ns;
    ARRAY_EACH(track, chart.timeline.tracks)
        add_track(&chart, track, extent);
    char *title = export_title(request->profile);
    char *subtitle = format_text("Time runs from left to right, %s in all. " COLOUR_LEGEND,
                                 figure_time(extent).text);
    flame_svg_write(out, &(struct flame_graph){title, subtitle, chart.frames.items,
                                               chart.frames.count, extent, look_of_call, &chart});
    free(title);
    free(subtitle);
    free(chart.frames.items);
    free(chart.items.items);
    timeline_free(&chart.timeline);
}
