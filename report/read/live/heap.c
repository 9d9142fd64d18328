/* What each path holds of the heap, from the live file into the model. */
#include "format/heap.h"
#include "base/string_list.h"
#include "base/units.h"
#include "report/read/live/reading.h"

#include <stdlib.h>

static bool is_allocator(const struct reading *reading, const struct node *node)
{
    static const char *const prefixes[] = {"operator new", "std::__new_allocator<",
                                           "__gnu_cxx::new_allocator<", "std::allocator<",
                                           "std::allocator_traits<"};
    const struct symbol *symbol = &reading->profile->symbols.items[node->symbol];
    return symbol->kind == SYMBOL_SAMPLED &&
           starts_with_any(profile_text(reading->profile, symbol->name), prefixes,
                           COUNT_OF(prefixes));
}

uint32_t heap_allocating_node(const struct reading *reading, uint32_t node)
{
    const struct node *nodes = reading->thread->nodes.items;
    while (nodes[node].parent != NO_NODE && is_allocator(reading, &nodes[node]))
        node = nodes[node].parent;
    return node;
}

void heap_read_holder(struct reading *reading, uint32_t node, uint64_t link)
{
    struct live_holder holder;
    if (!reading_record(reading, LIVE_HOLDERS, link, &holder, sizeof holder) ||
        holder.resets != reading->live.control.resets)
        return;
    node = heap_allocating_node(reading, node);
    reading_add_metric(reading, node, METRIC_LIVE_BYTES, holder.live_bytes);
    reading_add_metric(reading, node, METRIC_LIVE_COUNT, holder.live_count);
    reading_add_metric(reading, node, METRIC_PEAK_BYTES,
                       holder_peak_bytes(&holder, reading->live.heap_peak));
    reading_add_metric(reading, node, METRIC_TEMPORARY_COUNT, holder.temporary_count);
    reading_add_metric(reading, node, METRIC_RUNTIME_BYTES, holder.runtime_bytes);
}

void heap_finish_process(struct reading *reading)
{
    const struct live_process *live = &reading->live;
    bool is_estimate = live->heap_interval || live->dropped[LIVE_DROPPED_HEAP_EVENTS];
    uint16_t flags = (is_estimate ? NODE_HEAP_ESTIMATED : 0) |
                     (live->dropped[LIVE_DROPPED_HEAP_BLOCKS] ? NODE_HEAP_INCOMPLETE : 0);
    if (!flags)
        return;
    ARRAY_EACH(thread, reading->process->threads)
        ARRAY_EACH(node, thread->nodes)
            node->flags |= flags;
    if (live->heap_interval) {
        char *sentence =
            format_text("the heap's figures are estimates, from one sample for every %s allocated",
                        figure_bytes(live->heap_interval).text);
        process_add_warning(reading->profile, reading->process, sentence);
        free(sentence);
    }
}
