/* The leaves of wrapped calls: see format/wrapped.h. */
#include "format/wrapped.h"
#include "format/openmp.h"
#include "report/model/metric.h"
#include "report/read/live/reading.h"

#include <inttypes.h>
#include <stdlib.h>

static bool read_site(struct reading *reading, const struct live_node *node, struct live_site *site)
{
    return live_key_kind(node->key) == LIVE_NODE_SPAN &&
           reading_record(reading, LIVE_SITES, node->site, site, sizeof *site);
}

/* The innermost line that is inlined there; or the function, or an offset in the module. */
static char *describe_caller(struct reading *reading, uint64_t module_link, uint64_t return_address)
{
    enum {
        MOST_INLINED = 128
    };
    struct source_place places[MOST_INLINED];
    struct read_module module = reading_module(reading, module_link);
    uint64_t address = return_address - 1 - module.bias;
    size_t count =
        module.symbols ? symbol_module_frames(module.symbols, address, places, MOST_INLINED) : 0;
    const struct source_place *place = count ? &places[count - 1] : NULL;
    if (place && place->at_file && place->at_line)
        return format_text("%s:%u", basename(place->at_file), place->at_line);
    if (place && place->name && place->address)
        return format_text("%s+0x%" PRIx64, place->name, address - place->address);
    return format_text("%s+0x%" PRIx64, basename(profile_text(reading->profile, module.path)),
                       address);
}

struct datum reading_node_tag(struct reading *reading, const struct live_node *node)
{
    struct live_site site;
    if (live_key_tag_type(node->key) != DATUM_UNSIGNED || !read_site(reading, node, &site) ||
        !(site.flags & LIVE_SITE_BY_CALLER))
        return reading_datum(reading, live_key_tag_type(node->key), node->tag);
    char *caller = describe_caller(reading, site.module, node->tag);
    struct datum tag = {profile_intern(reading->profile, caller), DATUM_STRING};
    free(caller);
    return tag;
}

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

/* Of the call that has not returned. An OpenMP worker's barrier is over when its region is. */
static uint64_t open_call_ns(const struct reading *reading)
{
    uint64_t end = region_ended_at(&reading->tree);
    return less_or_zero(reading_recorded_ns_since(reading, reading->tree.call_since),
                        end ? reading_recorded_ns_since(reading, end) : 0);
}

void wrapped_add_wait(struct reading *reading, uint32_t index, uint64_t link,
                      const struct live_node *node)
{
    struct live_site site;
    if (index == NO_NODE || !read_site(reading, node, &site) || !site.metric)
        return;
    uint64_t ns = 0;
    bool hooks_timed = reading->live.mode != MODE_COUNT && reading->live.sample == SAMPLE_NONE;
    if (hooks_timed && !(site.flags & LIVE_SITE_WHOLE_TIME))
        ns = wait_in_no_part(reading, index);
    else if (link == reading->tree.current && reading->tree.state == LIVE_TREE_ACTIVE)
        ns = open_call_ns(reading);
    text_id key = reading_text(reading, site.metric);
    if (ns && key)
        thread_add_amount(reading->thread, index, AMOUNT_METRIC, key, ns);
}
