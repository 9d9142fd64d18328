/* One change as the cells of a table. */
#include "report/output/text/diff_tables.h"

const char *const column_titles[COLUMNS] = {"before", "after", "change", "%", "noise", "calls"};

static uint64_t rounded(double value)
{
    return value < 0x1p64 ? (uint64_t)round(value) : UINT64_MAX;
}

static struct figure signed_figure(enum unit unit, double value)
{
    uint64_t size = rounded(fabs(value));
    const char *sign = value > 0 ? "+" : "-";
    struct figure result;
    (void)snprintf(result.text, sizeof result.text, "%s%.34s", size ? sign : "",
                   figure_of(unit, size).text);
    return result;
}

static struct figure side_figure(const struct diff *diff, const struct diff_row *row,
                                 const struct change *change, enum side side)
{
    if (!row->present[side])
        return (struct figure){"-"};
    const struct metric *metric = &diff->metric;
    uint64_t value = rounded(change->value[side]);
    unsigned marks = change == &row->total
                         ? diff_total_marks(diff, row)
                         : marks_of_self(metric, row->flags) |
                               marks_of_hooks(metric, value, rounded(row->cpu_ns[side]),
                                              rounded(row->hooks_ns[side]));
    return figure_marked_ascii(marks, figure_of(metric->unit, value));
}

static struct figure relative(const struct diff_row *row, const struct change *change)
{
    if (row->present[BEFORE] != row->present[AFTER])
        return row->present[AFTER] ? (struct figure){"added"} : (struct figure){"removed"};
    struct figure result = {"-"};
    if (change->value[BEFORE] > 0)
        (void)snprintf(result.text, sizeof result.text, "%+.1f%%",
                       100 * change_size(change) / change->value[BEFORE]);
    return result;
}

static struct figure calls_change(const struct diff_row *row)
{
    if (marks_of_calls(row->flags))
        return (struct figure){"?"};
    if (row->calls[BEFORE] == row->calls[AFTER])
        return row->calls[AFTER] > 0 ? (struct figure){"same"} : (struct figure){"-"};
    return signed_figure(UNIT_COUNT, row->calls[AFTER] - row->calls[BEFORE]);
}

struct table_line table_line_of(const struct diff *diff, const struct diff_row *row,
                                const struct change *change)
{
    enum unit unit = diff->metric.unit;
    struct table_line line = {0};
    for (int side = 0; side < SIDES; side++)
        line.cells[COLUMN_BEFORE + side] = side_figure(diff, row, change, side);
    line.cells[COLUMN_CHANGE] = signed_figure(unit, change_size(change));
    line.cells[COLUMN_PERCENT] = relative(row, change);
    line.cells[COLUMN_NOISE] =
        diff_has_noise(diff) ? figure_of(unit, rounded(change->noise)) : (struct figure){"-"};
    line.cells[COLUMN_CALLS] = calls_change(row);
    if (!change_is_noise(change))
        line.direction = change_size(change) > 0 ? 1 : -1;
    return line;
}
