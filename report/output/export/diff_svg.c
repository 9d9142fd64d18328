/* The differential flame graph: widths are from after, and colours from the change in self. */
#include "report/model/names.h"
#include "report/output/export/flame_svg.h"
#include "report/output/text/diff_tables.h"

#include <stdlib.h>

struct drawing {
    const struct diff *diff;
    const struct diff_style *style;
    double largest_change;
};

static uint32_t colour_of(const struct drawing *drawing, const struct change *change)
{
    if (change_is_noise(change))
        return 0xe4e4e4;
    double strength = sqrt(fabs(change_size(change)) / drawing->largest_change);
    uint32_t pale = 0xe4 - (uint32_t)(0x78 * strength);
    return change_size(change) > 0 ? 0xff0000 | pale << 8 | pale : pale << 16 | pale << 8 | 0xff;
}

static char *describe(const struct diff *diff, const struct diff_row *row,
                      const struct change *change)
{
    struct table_line line = table_line_of(diff, row, change);
    return format_text("%s to %s (%s, %s)", line.cells[COLUMN_BEFORE].text,
                       line.cells[COLUMN_AFTER].text, line.cells[COLUMN_CHANGE].text,
                       line.cells[COLUMN_PERCENT].text);
}

static struct flame_look look(const void *context, uint32_t frame)
{
    const struct drawing *drawing = context;
    const struct diff *diff = drawing->diff;
    const struct node *node = &diff->tree.nodes.items[frame];
    const struct diff_row *row = &diff->paths[frame];
    char *name = node_label(&diff->names, node, NAME_FULL);
    char *self = describe(diff, row, &row->self), *total = describe(diff, row, &row->total);
    struct flame_look result = {
        node_label(&diff->names, node, drawing->style->full_names ? NAME_FULL : NAME_SHORT),
        format_text("%s: self %s; total %s", name, self, total), colour_of(drawing, &row->self)};
    free(name);
    free(self);
    free(total);
    return result;
}

void diff_write_svg(FILE *out, const struct diff *diff, const struct diff_style *style)
{
    uint32_t count = diff->tree.nodes.count;
    struct drawing drawing = {diff, style, 0};
    struct flame_frame *frames = allocate(count, sizeof *frames);
    /* Summed from self values, because totals over trimmed runs need not nest. */
    for (uint32_t i = count; i-- > 0;) {
        const struct change *self = &diff->paths[i].self;
        uint32_t parent = frames[i].parent = diff->tree.nodes.items[i].parent;
        frames[i].width =
            add_saturating(frames[i].width, (uint64_t)fmin(ceil(self->value[AFTER]), 0x1p63));
        if (parent != NO_NODE)
            frames[parent].width = add_saturating(frames[parent].width, frames[i].width);
        drawing.largest_change = fmax(drawing.largest_change, fabs(change_size(self)));
    }
    char *whole = describe(diff, &diff->whole, &diff->whole.total);
    char *title = format_text("%s to %s", diff->inputs[BEFORE], diff->inputs[AFTER]);
    char *subtitle = format_text("%s %s. Red grew in self and blue shrank. Widths are from after, "
                                 "so removed paths are not drawn.",
                                 diff->metric.name, whole);
    flame_svg_write(out, &(struct flame_graph){.title = title,
                                               .subtitle = subtitle,
                                               .frames = frames,
                                               .count = count,
                                               .look = look,
                                               .context = &drawing});
    free(subtitle);
    free(title);
    free(whole);
    free(frames);
}
