/* The cost of source lines, and on request their text. */
#include "report/output/export/html/page_profile.h"
#include "report/output/text/source_text.h"

#include <math.h>
#include <stdlib.h>

enum {
    LINES_BEFORE = 8,
    LINES_AFTER = 40,
    LEAST_SHARE = 10000 /* Text was asked for, so even a cold line goes before the tiniest paths. */
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

struct page_lines {
    struct page_profile *source;
    ARRAY(struct line_cost) costs; /* One for each line and function; `node` is the symbol. */
};

static int by_place(const void *left, const void *right)
{
    const struct line_cost *a = left, *b = right;
    if (a->file != b->file)
        return ORDER(a->file, b->file);
    return a->line != b->line ? ORDER(a->line, b->line) : ORDER(a->node, b->node);
}

static void add_cost(struct page_lines *lines, const struct thread *tree, struct line_cost cost)
{
    cost.node = tree->nodes.items[cost.node].symbol;
    if (cost.file != NO_TEXT && cost.line)
        *ARRAY_ADD(lines->costs) = cost;
}

static void sum_costs(struct page_lines *lines)
{
    if (!lines->costs.count)
        return;
    qsort(lines->costs.items, lines->costs.count, sizeof *lines->costs.items, by_place);
    struct line_cost *sum = lines->costs.items;
    for (const struct line_cost *cost = sum + 1; cost < lines->costs.items + lines->costs.count;
         cost++) {
        if (by_place(sum, cost) != 0) {
            *++sum = *cost;
            continue;
        }
        sum->samples = add_saturating(sum->samples, cost->samples);
        sum->wall_ns = add_saturating(sum->wall_ns, cost->wall_ns);
        sum->wait_ns = add_saturating(sum->wait_ns, cost->wait_ns);
    }
    lines->costs.count = (uint32_t)(sum - lines->costs.items) + 1;
}

static void write_cost(struct json *json, void *context, uint64_t item)
{
    const struct page_lines *lines = context;
    struct page_profile *source = lines->source;
    const struct line_cost *cost = &lines->costs.items[item];
    struct page_figures figures = {0};
    for (uint32_t m = 0; m < source->page.metrics.count; m++) {
        const struct metric *metric = &source->page.metrics.items[m];
        figures.values[m] = line_cost_value(metric, cost);
        figures.marks[m] = figures.values[m] ? (uint8_t)marks_of_self(metric, NODE_ESTIMATED) : 0;
    }
    json_open_array(json, NULL);
    json_unsigned(json, NULL, page_node_label(source, &(struct node){.symbol = cost->node}));
    json_unsigned(json, NULL, page_file(&source->names, cost->file));
    json_unsigned(json, NULL, cost->line);
    page_write_figures(&source->page, json, &figures);
    json_close_array(json);
}

static uint64_t sum_samples(const struct page_lines *lines)
{
    uint64_t samples = 0;
    ARRAY_EACH(cost, lines->costs)
        samples = add_saturating(samples, cost->samples);
    return samples;
}

struct page_lines *page_add_lines(struct page_profile *source, const struct thread *tree,
                                  double importance)
{
    struct page_lines *lines = allocate(1, sizeof *lines);
    lines->source = source;
    ARRAY_EACH(cost, tree->lines)
        add_cost(lines, tree, *cost);
    sum_costs(lines);
    uint64_t samples = sum_samples(lines);
    struct page_list *list = page_add_list(&source->page, "lines", write_cost, lines);
    for (uint32_t i = 0; i < lines->costs.count; i++)
        page_offer(&source->page.lists, list, i,
                   importance * page_share(lines->costs.items[i].samples, samples));
    return lines;
}

void page_lines_free(struct page_lines *lines)
{
    free(lines->costs.items);
    free(lines);
}

struct text_line {
    text_id file;
    uint32_t line; /* 0 if the text is what is wrong with the file. */
    char *text;
};

struct page_source {
    struct page_profile *source;
    struct page_list *list;
    uint64_t whole;
    ARRAY(struct text_line) lines;
};

static void write_line(struct json *json, void *context, uint64_t item)
{
    const struct page_source *text = context;
    const struct text_line *line = &text->lines.items[item];
    json_open_array(json, NULL);
    json_unsigned(json, NULL, page_file(&text->source->names, line->file));
    json_unsigned(json, NULL, line->line);
    json_string(json, NULL, line->text);
    json_close_array(json);
}

static void offer_line(struct page_source *text, struct text_line line, double weight)
{
    page_offer(&text->source->page.lists, text->list, text->lines.count, weight);
    *ARRAY_ADD(text->lines) = line;
}

/* The places are those of one file, in order. A line weighs as much as the heaviest near it. */
static void offer_file(struct page_source *text, const struct line_cost *first,
                       const struct line_cost *end)
{
    text_id file = first->file;
    const struct profile *profile = text->source->profile;
    struct source_text reader;
    char *problem = source_text_open(&reader, profile, profile_text(profile, file), NULL);
    if (problem)
        offer_line(text, (struct text_line){file, 0, problem}, 1);
    for (char *line; first < end && (line = source_text_next(&reader));) {
        while (first < end && (uint64_t)first->line + LINES_AFTER < reader.line)
            first++;
        double weight = 0;
        for (const struct line_cost *near = first;
             near < end && near->line <= (uint64_t)reader.line + LINES_BEFORE; near++)
            weight = fmax(weight, 1.0 / LEAST_SHARE + page_share(near->samples, text->whole));
        if (weight > 0)
            offer_line(text, (struct text_line){file, reader.line, line}, weight);
        else
            free(line);
    }
    source_text_close(&reader);
}

/* Each function's first line and each sampled line. `samples` holds its part of the first metric.
 */
static struct page_lines list_places(struct page_profile *source)
{
    const struct thread *tree = &source->tree;
    const struct metric *metric = source->page.metrics.items;
    struct function_table table = function_table_build(source->profile, tree, metric);
    struct page_lines places = {0};
    ARRAY_EACH(cost, tree->lines) {
        struct line_cost place = *cost;
        place.samples = line_cost_value(metric, cost);
        add_cost(&places, tree, place);
    }
    ARRAY_EACH(function, table.functions) {
        const struct symbol *symbol = &source->profile->symbols.items[function->symbol];
        if (symbol->file != NO_TEXT && symbol->line)
            *ARRAY_ADD(places.costs) = (struct line_cost){
                .file = symbol->file, .line = symbol->line, .samples = function->self};
    }
    function_table_free(&table);
    sum_costs(&places);
    return places;
}

struct page_source *page_add_source(struct page_profile *source)
{
    struct page_source *text = allocate(1, sizeof *text);
    text->source = source;
    text->list = page_add_list(&source->page, "source", write_line, text);
    text->whole = metric_sum(source->page.metrics.items, &source->tree);
    struct page_lines places = list_places(source);
    const struct line_cost *costs = places.costs.items;
    for (uint32_t first = 0, end = 0; first < places.costs.count; first = end) {
        while (end < places.costs.count && costs[end].file == costs[first].file)
            end++;
        offer_file(text, costs + first, costs + end);
    }
    free(places.costs.items);
    return text;
}

void page_source_free(struct page_source *text)
{
    if (!text)
        return;
    ARRAY_EACH(line, text->lines)
        free(line->text);
    free(text->lines.items);
    free(text);
}
