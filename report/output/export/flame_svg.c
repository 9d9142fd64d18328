#include "report/output/export/flame_svg.h"

#include "base/text.h"
#include "report/output/export/escape.h"
#include "report/output/export/html/assets.h"

#include <stdlib.h>

/* In pixels. The script reads what it needs of these from the picture. */
enum {
    PICTURE_WIDTH = 1200,
    MARGIN = 10,
    FRAMES_WIDTH = PICTURE_WIDTH - 2 * MARGIN,
    HEADER_HEIGHT = 56,
    ROW_HEIGHT = 17,
    TEXT_INSET = 3,
    FEWEST_LETTERS = 4,
};
static const double letter_width = 6.7, narrowest_frame = 0.1;

struct place {
    uint64_t start;
    uint64_t next_child; /* Where the next child starts. */
    uint32_t depth;
    bool is_drawn;
};

struct layout {
    const struct flame_graph *graph;
    struct place *places;
    uint64_t extent;
    uint32_t rows, too_narrow;
};

static int compare_by_parent_then_width(const void *left, const void *right, void *context)
{
    const struct flame_frame *frames = context;
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    if (frames[i].parent != frames[j].parent)
        return frames[i].parent + 1 < frames[j].parent + 1 ? -1 : 1; /* Roots wrap to 0. */
    if (frames[i].width != frames[j].width)
        return frames[i].width > frames[j].width ? -1 : 1;
    return (i > j) - (i < j);
}

static double pixels(const struct layout *layout, uint64_t amount)
{
    return (double)amount / (double)layout->extent * FRAMES_WIDTH;
}

bool flame_svg_draws(uint64_t width, uint64_t extent)
{
    return width && (double)width * FRAMES_WIDTH >= narrowest_frame * (double)extent;
}

/* The frames to draw, with each parent before its children. */
static uint32_t *choose_frames(struct layout *layout, uint32_t *count)
{
    const struct flame_graph *graph = layout->graph;
    uint32_t *order = allocate(graph->count, sizeof *order);
    *count = 0;
    for (uint32_t i = 0; i < graph->count; i++) {
        const struct flame_frame *frame = &graph->frames[i];
        layout->places[i].is_drawn =
            flame_svg_draws(frame->width, layout->extent) &&
            (frame->parent == NO_NODE || layout->places[frame->parent].is_drawn);
        if (layout->places[i].is_drawn)
            order[(*count)++] = i;
        else if (frame->width)
            layout->too_narrow++;
    }
    qsort_r(order, *count, sizeof *order, compare_by_parent_then_width, (void *)graph->frames);
    return order;
}

static struct layout lay_out(const struct flame_graph *graph)
{
    struct layout layout = {.graph = graph, .extent = graph->placed};
    layout.places = allocate(graph->count, sizeof *layout.places);
    for (uint32_t i = 0; !graph->placed && i < graph->count; i++)
        if (graph->frames[i].parent == NO_NODE)
            layout.extent = add_saturating(layout.extent, graph->frames[i].width);

    uint32_t count, *order = choose_frames(&layout, &count);
    struct place above_roots = {.depth = UINT32_MAX};
    for (uint32_t i = 0; i < count; i++) {
        const struct flame_frame *frame = &graph->frames[order[i]];
        struct place *parent =
            frame->parent == NO_NODE ? &above_roots : &layout.places[frame->parent];
        struct place *place = &layout.places[order[i]];
        place->start = place->next_child = graph->placed ? frame->start : parent->next_child;
        parent->next_child += frame->width;
        place->depth = graph->placed && frame->parent == NO_NODE ? frame->row : parent->depth + 1;
        if (place->depth >= layout.rows)
            layout.rows = place->depth + 1;
    }
    free(order);
    return layout;
}

static void put_element(FILE *out, const char *opening, const char *text, const char *closing)
{
    put(out, opening);
    put_escaped(out, SYNTAX_XML, text ? text : "");
    put(out, closing);
}

static void write_frame(FILE *out, const struct layout *layout, uint32_t index)
{
    const struct flame_graph *graph = layout->graph;
    const struct place *place = &layout->places[index];
    struct flame_look look = graph->look(graph->context, index);
    char *label = text_printable(look.label, strlen(look.label));
    double x = MARGIN + pixels(layout, place->start),
           width = pixels(layout, graph->frames[index].width);
    uint64_t y = HEADER_HEIGHT + (uint64_t)place->depth * ROW_HEIGHT;

    put_element(out, "<g data-name=\"", label, "\">");
    put_element(out, "<title>", look.tooltip, "</title>");
    fprintf(out, "<rect x=\"%.3f\" y=\"%ju\" width=\"%.3f\" height=\"%d\" fill=\"#%06x\"/>", x,
            (uintmax_t)y, width, ROW_HEIGHT - 1, look.colour & 0xFFFFFF);
    double letters = (width - 2 * TEXT_INSET) / letter_width;
    if (letters >= FEWEST_LETTERS)
        text_fit(label, (size_t)letters);
    else
        *label = '\0';
    fprintf(out, "<text x=\"%.1f\" y=\"%ju\">", x + TEXT_INSET, (uintmax_t)y + 12);
    put_element(out, "", label, "</text></g>\n");
    free(label);
    free(look.label);
    free(look.tooltip);
}

static void write_header(FILE *out, const struct layout *layout)
{
    uintmax_t height = HEADER_HEIGHT + (uintmax_t)layout->rows * ROW_HEIGHT + 3 * (uintmax_t)MARGIN;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%ju\" "
            "viewBox=\"0 0 %d %ju\" font-family=\"monospace\" font-size=\"11\">\n"
            "<style>#frames g, .button { cursor: pointer } .match rect { fill: #e879f9 }</style>\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n",
            PICTURE_WIDTH, height, PICTURE_WIDTH, height);
    put_element(out, "<text x=\"10\" y=\"24\" font-size=\"16\">", layout->graph->title,
                "</text>\n");
    put_element(out, "<text x=\"10\" y=\"44\" fill=\"#555555\">", layout->graph->subtitle,
                "</text>\n");
    fprintf(out,
            "<text id=\"search\" class=\"button\" x=\"%d\" y=\"24\" text-anchor=\"end\"></text>\n",
            PICTURE_WIDTH - MARGIN);
    if (layout->too_narrow)
        fprintf(out,
                "<text x=\"10\" y=\"%ju\" fill=\"#555555\">Frames too narrow to draw: %u</text>\n",
                height - MARGIN, layout->too_narrow);
    fprintf(out, "<g id=\"frames\" data-left=\"%d\" data-width=\"%d\" data-letter=\"%g\">\n",
            MARGIN, FRAMES_WIDTH, letter_width);
}

void flame_svg_write(FILE *out, const struct flame_graph *graph)
{
    struct layout layout = lay_out(graph);
    write_header(out, &layout);
    for (uint32_t i = 0; i < graph->count; i++)
        if (layout.places[i].is_drawn)
            write_frame(out, &layout, i);
    fprintf(out, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", asset_svg_script);
    free(layout.places);
}
