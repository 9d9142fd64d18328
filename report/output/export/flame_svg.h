/* Draws any tree as a flame graph in one SVG file, with zoom and search built in. */
#ifndef REPORT_OUTPUT_EXPORT_FLAME_SVG_H
#define REPORT_OUTPUT_EXPORT_FLAME_SVG_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Texts are raw: the drawing escapes them, and frees them. */
struct flame_look {
    char *label;
    char *tooltip;
    uint32_t colour; /* 0xRRGGBB, light enough for black text. */
};

struct flame_frame {
    uint32_t parent; /* A lower index, or NO_NODE for a root. */
    uint64_t width;  /* With the children's. */
    uint64_t start;  /* Read only if `placed`. */
    uint32_t row;    /* Of a root, from the top. Read only if `placed`. */
};

struct flame_graph {
    const char *title, *subtitle;
    const struct flame_frame *frames;
    uint32_t count;
    /* 0: siblings go side by side, widest first. Else the length of an axis that `start` is on. */
    uint64_t placed;
    /* Called only for frames that are wide enough to draw. */
    struct flame_look (*look)(const void *context, uint32_t frame);
    const void *context;
};

void flame_svg_write(FILE *out, const struct flame_graph *graph);
/* Whether a frame is wide enough to draw in a graph of this extent. */
bool flame_svg_draws(uint64_t width, uint64_t extent);

#endif
