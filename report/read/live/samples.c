/* Samples, from the live file into the model. */
#include "report/read/live/samples.h"

#include <stdlib.h>

struct samples *samples_of(struct reading *reading)
{
    if (!reading->samples)
        reading->samples = allocate(1, sizeof(struct samples));
    return reading->samples;
}

static void free_samples(struct reading *reading)
{
    struct samples *samples = reading->samples;
    if (!samples)
        return;
    free(samples->sites.items);
    index_free(&samples->functions);
    free(samples);
    reading->samples = NULL;
}

static bool has_metric(const struct reading *reading, enum metric_id id)
{
    ARRAY_EACH(metric, reading->process->metrics)
        if (strcmp(profile_text(reading->profile, *metric), metric_table[id].name) == 0)
            return true;
    return false;
}

static uint64_t at_most(uint64_t value, uint64_t limit)
{
    return value < limit ? value : limit;
}

void samples_place(struct reading *reading, const struct placed_node *parent,
                   const struct live_node *node, struct placed_node *placed)
{
    struct sampled_frame frame = {node->module, live_key_address(node->key), node->tag,
                                  parent->kind != LIVE_NODE_SAMPLED};
    struct sample_site site = {
        .caller = parent->caller, .measured = parent->charged, .samples = node->samples};
    samples_place_frame(reading, parent->node, &frame, &site);
    placed->node = site.node;
    placed->caller = site.caller;
    if (!site.samples && !node->self_ticks)
        return;
    if (reading->process->sample == SAMPLE_NONE) {
        if (site.caller == NO_NODE) /* Outside every function that has hooks, or had them. */
            return;
        site.wall_ns = reading_ns(reading, node->self_ticks);
        site.hook_samples = at_most(node->hook_samples, site.samples);
    } else if (reading->process->sample != SAMPLE_ALLOC) {
        site.wall_ns = reading_ns(reading, node->self_ticks);
        site.wait_ns = at_most(reading_ns(reading, node->wait_ticks), site.wall_ns);
        site.overhead_ns = at_most(reading_ns(reading, node->slow_ticks), site.wall_ns);
    } else if (!has_metric(reading, METRIC_ALLOC_COUNT)) { /* Else --with alloc counts them all. */
        reading_add_metric(reading, site.node, METRIC_ALLOC_COUNT, node->alloc_count);
        reading_add_metric(reading, site.node, METRIC_ALLOC_BYTES, node->alloc_bytes);
    }
    *ARRAY_ADD(samples_of(reading)->sites) = site;
}

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int by_node_and_line(const void *left, const void *right)
{
    const struct sample_site *a = left, *b = right;
    if (a->node != b->node)
        return compare_numbers(a->node, b->node);
    return a->file != b->file ? compare_numbers(a->file, b->file)
                              : compare_numbers(a->line, b->line);
}

/* Sites of one line follow each other. */
static void add_line_cost(struct thread *thread, const struct sample_site *site)
{
    struct line_cost *cost =
        thread->lines.count ? &thread->lines.items[thread->lines.count - 1] : NULL;
    if (!cost || cost->node != site->node || cost->file != site->file || cost->line != site->line) {
        cost = ARRAY_ADD(thread->lines);
        *cost = (struct line_cost){.node = site->node, .file = site->file, .line = site->line};
    }
    cost->samples = add_saturating(cost->samples, site->samples);
    cost->wall_ns = add_saturating(cost->wall_ns, site->wall_ns);
    cost->wait_ns = add_saturating(cost->wait_ns, site->wait_ns);
}

static void add_sites(struct thread *thread, struct samples *samples)
{
    if (samples->sites.count > 1)
        qsort(samples->sites.items, samples->sites.count, sizeof *samples->sites.items,
              by_node_and_line);
    ARRAY_EACH(site, samples->sites) {
        struct node figures = {.samples = site->samples,
                               .self_wall_ns = site->wall_ns,
                               .self_wait_ns = site->wait_ns,
                               .overhead_ns = site->overhead_ns,
                               .min_ns = NO_TIME};
        node_add_figures(&thread->nodes.items[site->node], &figures);
        if (site->file != NO_TEXT && site->line)
            add_line_cost(thread, site);
    }
}

void samples_finish_tree(struct reading *reading)
{
    uint32_t kind = reading->process->sample;
    if (kind == SAMPLE_WALL)
        samples_read_blocked(reading);
    if (reading->samples && kind == SAMPLE_NONE)
        samples_share_measured_time(reading->thread, reading->samples);
    if (reading->samples)
        add_sites(reading->thread, reading->samples);
    if (kind == SAMPLE_CPU || kind == SAMPLE_WALL) {
        ARRAY_EACH(node, reading->thread->nodes)
            node->flags |= NODE_ESTIMATED;
    }
    free_samples(reading);
}

void samples_finish_process(struct reading *reading)
{
    free_samples(reading);
    if (reading->failed || !reading->process)
        return;
    if (reading->process->sample == SAMPLE_ALLOC) {
        process_add_metric(reading->profile, reading->process,
                           metric_table[METRIC_ALLOC_COUNT].name);
        process_add_metric(reading->profile, reading->process,
                           metric_table[METRIC_ALLOC_BYTES].name);
    }
}
