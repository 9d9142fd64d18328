/* A diff for programs: every function and path. docs/comparing.md lists the fields. */
#include "report/output/diff_formats.h"
#include "report/output/export/json_writer.h"

static const char *const side_names[SIDES] = {"before", "after"};

/* Whole numbers stay whole, where a shortest form would use an exponent. */
static void put_number(struct json *json, const char *key, double value)
{
    if (value == round(value) && fabs(value) < 0x1p63)
        json_signed(json, key, (int64_t)value);
    else
        json_double(json, key, value);
}

static void put_change(struct json *json, const char *key, const struct diff *diff,
                       const struct change *change)
{
    json_open_object(json, key);
    for (int side = 0; side < SIDES; side++)
        put_number(json, side_names[side], change->value[side]);
    put_number(json, "change", change_size(change));
    put_number(json, "percent",
               change->value[BEFORE] > 0 ? 100 * change_size(change) / change->value[BEFORE] : NAN);
    put_number(json, "noise", diff_has_noise(diff) ? change->noise : NAN);
    json_close_object(json);
}

static const char *status_of(bool is_before, bool is_after)
{
    if (is_before == is_after)
        return "both";
    return is_after ? "added" : "removed";
}

static void put_row(struct json *json, const struct diff *diff, uint32_t symbol,
                    const struct diff_row *row)
{
    json_text(json, "name", &diff->names, diff->names.symbols.items[symbol].name);
    json_text(json, "file", &diff->names, diff->names.symbols.items[symbol].file);
    json_string(json, "status", status_of(row->present[BEFORE], row->present[AFTER]));
    put_change(json, "self", diff, &row->self);
    put_change(json, "total", diff, &row->total);
    json_open_object(json, "calls");
    for (int side = 0; side < SIDES; side++)
        put_number(json, side_names[side], row->calls[side]);
    json_close_object(json);
    json_bool(json, "calls_exact", !marks_of_calls(row->flags));
    json_bool(json, "estimated", marks_of_self(&diff->metric, row->flags) & MARK_ESTIMATE);
    json_bool(json, "lower_bound", diff_total_marks(diff, row) & MARK_AT_LEAST);
}

static void put_functions(struct json *json, const struct diff *diff)
{
    static const char *const verdicts[] = {"pass", "unsure", "regressed"};
    json_open_array(json, "functions");
    for (uint32_t i = 0; i < diff->names.symbols.count; i++) {
        const struct diff_row *row = &diff->functions[i];
        if (!row->present[BEFORE] && !row->present[AFTER])
            continue;
        json_break_line(json);
        json_open_object(json, NULL);
        put_row(json, diff, i, row);
        json_string(json, "verdict", diff_has_gate(diff) ? verdicts[row->verdict] : NULL);
        json_close_object(json);
    }
    json_close_array(json);
}

static void put_paths(struct json *json, const struct diff *diff)
{
    json_open_array(json, "paths");
    for (uint32_t i = 0; i < diff->tree.nodes.count; i++) {
        const struct node *node = &diff->tree.nodes.items[i];
        json_break_line(json);
        json_open_object(json, NULL);
        json_unsigned(json, "id", i);
        json_unsigned_if(json, "parent", node->parent != NO_NODE, node->parent);
        json_datum(json, "tag", &diff->names, node_tag(node));
        put_row(json, diff, node->symbol, &diff->paths[i]);
        json_close_object(json);
    }
    json_close_array(json);
}

static void put_sentences(struct json *json, const char *key, const string_list *sentences)
{
    json_open_array(json, key);
    ARRAY_EACH(sentence, *sentences)
        json_string(json, NULL, *sentence);
    json_close_array(json);
}

static void put_findings(struct json *json, const struct diff *diff)
{
    json_bool(json, "regressed", diff_regressed(diff));
    put_sentences(json, "not_judged", &diff->unjudged);
    put_sentences(json, "notes", &diff->notes);
    if (!diff->is_compared)
        return;
    put_change(json, "total", diff, &diff->whole.total);
    put_functions(json, diff);
    put_paths(json, diff);
}

static void put_groups(struct json *json, const struct diff *diff)
{
    char *by =
        format_text("%s%s", diff->settings.by == BY_METADATA ? "meta:" : "", diff_group_noun(diff));
    json_string(json, "by", by);
    free(by);
    json_open_array(json, "groups");
    ARRAY_EACH(group, diff->groups) {
        json_break_line(json);
        json_open_object(json, NULL);
        json_string(json, "name", group->name);
        json_string(json, "status", status_of(group->runs[BEFORE], group->runs[AFTER]));
        json_open_object(json, "runs");
        for (int side = 0; side < SIDES; side++)
            json_unsigned(json, side_names[side], group->runs[side]);
        json_close_object(json);
        put_findings(json, group);
        json_close_object(json);
    }
    json_close_array(json);
}

void diff_write_json(FILE *out, const struct diff *diff, const struct diff_style *style)
{
    static const char *const units[] = {
        [UNIT_COUNT] = "count", [UNIT_NANOSECONDS] = "ns", [UNIT_BYTES] = "bytes"};
    (void)style;
    struct json json = {.out = out};
    json_open_object(&json, NULL);
    json_string(&json, "format", "treeprof-diff");
    json_unsigned(&json, "version", 1);
    json_string(&json, "metric", diff->metric.name);
    json_string(&json, "unit", units[diff->metric.unit]);
    for (int side = 0; side < SIDES; side++) {
        json_open_object(&json, side_names[side]);
        json_string(&json, "input", diff->inputs[side]);
        json_unsigned(&json, "runs", diff->runs[side]);
        json_close_object(&json);
    }
    put_number(&json, "fail_above", diff_has_gate(diff) ? diff->settings.fail_above : NAN);
    put_findings(&json, diff);
    if (diff->settings.by)
        put_groups(&json, diff);
    json_close_object(&json);
    fputc('\n', out);
}
