/* Decides which changes are regressions. */
#include "report/analysis/diff/diff.h"

static enum verdict judge_change(const struct diff *diff, const struct change *change, double base)
{
    double rise = change_size(change) * 100;
    if (rise <= base * diff->settings.fail_above ||
        rise < diff->whole.total.value[BEFORE] * diff->settings.min_impact)
        return VERDICT_PASS;
    return change_is_noise(change) ? VERDICT_UNSURE : VERDICT_REGRESSED;
}

/* Cost that was only moved, by inlining or renaming, leaves the figure around it as it was. */
static bool shows_in(const struct change *outer, const struct change *inner)
{
    return change_size(outer) >= change_size(inner) / 2;
}

static void judge_function(const struct diff *diff, struct diff_row *row)
{
    const struct change *whole = &diff->whole.total;
    if (marks_of_self(&diff->metric, row->flags) & MARK_AT_LEAST)
        return;
    /* A new function has no figure of its own to grow from. */
    bool added = !row->present[BEFORE];
    bool has_totals = !diff_totals_are_bounds(diff);
    if (added && !shows_in(whole, has_totals ? &row->total : &row->self))
        return;
    enum verdict total =
        judge_change(diff, &row->total, (added ? whole : &row->total)->value[BEFORE]);
    enum verdict self = judge_change(diff, &row->self, (added ? whole : &row->self)->value[BEFORE]);
    if (!has_totals)
        total = VERDICT_PASS;
    else if (!shows_in(&row->total, &row->self))
        self = VERDICT_PASS;
    row->in_self = self >= total;
    row->verdict = (uint8_t)(row->in_self ? self : total);
}

void diff_judge(struct diff *diff)
{
    if (!diff_has_gate(diff))
        return;
    for (uint32_t i = 0; i < diff->names.symbols.count; i++)
        judge_function(diff, &diff->functions[i]);
    /* Many small new roots, such as threads, add up in no function. */
    judge_function(diff, &diff->whole);
}

static bool has_regression(const struct diff *diff)
{
    for (uint32_t i = 0; i < diff->names.symbols.count; i++) {
        if (diff->functions[i].verdict == VERDICT_REGRESSED)
            return true;
    }
    return diff->whole.verdict == VERDICT_REGRESSED;
}

bool diff_regressed(const struct diff *diff)
{
    ARRAY_EACH(group, diff->groups)
        if (has_regression(group))
            return true;
    return has_regression(diff);
}
