/* The leaves of wrapped calls: see format/wrapped.h. */
#include "format/control.h"
#include "report/model/metric.h"
#include "report/read/live/reading.h"

uint64_t reading_recorded_ns_since(const struct reading *reading, uint64_t since)
{
    const struct live_control *control = &reading->live.control;
    uint64_t end = control_recording_time(control, reading->end_ticks);
    return reading_ns(reading,
                      less_or_zero(end, since > control->reset_at ? since : control->reset_at));
}

static uint64_t wait_in_no_part(const struct reading *reading, uint32_t index)
{
    const struct node *node = &reading->thread->nodes.items[index];
    uint64_t ns = node->self_wait_ns;
    for (uint32_t link = node->amounts; link;) {
        const struct amount *amount = &reading->thread->amounts.items[link - 1];
        if (amount->kind == AMOUNT_METRIC &&
            metric_info(profile_text(reading->profile, amount->key))->wait_part)
            ns = less_or_zero(ns, amount->value);
        link = amount->next;
    }
    return ns;
}

void wrapped_add_wait(struct reading *reading, uint32_t index, uint64_t link,
                      const struct live_node *node)
{
    struct live_site site;
    if (index == NO_NODE || live_key_kind(node->key) != LIVE_NODE_SPAN ||
        !reading_record(reading, LIVE_SITES, node->site, &site, sizeof site) || !site.wait_metric)
        return;
    uint64_t ns = 0;
    if (reading->live.mode != MODE_COUNT && reading->live.sample == SAMPLE_NONE)
        ns = wait_in_no_part(reading, index);
    else if (link == reading->tree.current && reading->tree.state == LIVE_TREE_ACTIVE)
        ns =
            reading_recorded_ns_since(reading, reading->tree.call_since); /* It has not returned. */
    text_id key = reading_text(reading, site.wait_metric);
    if (ns && key)
        thread_add_amount(reading->thread, index, AMOUNT_METRIC, key, ns);
}
