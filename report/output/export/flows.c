#include "report/output/export/flows.h"

#include <stdlib.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_ids(const struct flow_point *a, const struct flow_point *b)
{
    int order = ORDER(a->track->process, b->track->process);
    return order ? order : ORDER(a->event->value_bits, b->event->value_bits);
}

static int compare_by_id_then_time(const void *left, const void *right)
{
    const struct flow_point *a = left, *b = right;
    int order = compare_ids(a, b);
    return order ? order : ORDER(a->event->start_ns, b->event->start_ns);
}

static int compare_by_owner(const void *left, const void *right)
{
    const struct flow_point *a = left, *b = right;
    int order = ORDER(a->track, b->track);
    return order ? order : ORDER(a->owner, b->owner);
}

static void number_arrows(flow_list *flows)
{
    qsort(flows->items, flows->count, sizeof *flows->items, compare_by_id_then_time);
    for (uint32_t i = 1; i < flows->count; i++) {
        struct flow_point *from = &flows->items[i - 1], *to = &flows->items[i];
        if (compare_ids(from, to) == 0 && compare_by_owner(from, to) != 0)
            from->leaves = to->arrives = i;
    }
    qsort(flows->items, flows->count, sizeof *flows->items, compare_by_owner);
}

flow_list flows_build(const struct timeline *timeline)
{
    flow_list flows = {0};
    ARRAY_EACH(track, timeline->tracks) {
        for (uint32_t i = 0; i < track->thread->events.count; i++) {
            const struct event *event = &track->thread->events.items[i];
            uint32_t owner = event->parent == NO_NODE ? i : event->parent;
            if (event->kind == EVENT_FLOW)
                *ARRAY_ADD(flows) = (struct flow_point){track, event, owner, 0, 0};
        }
    }
    if (flows.count)
        number_arrows(&flows);
    return flows;
}

const struct flow_point *flows_of(const flow_list *flows, const struct track *track, uint32_t owner,
                                  uint32_t *count)
{
    struct flow_point wanted = {.track = track, .owner = owner};
    const struct flow_point *first =
        flows->count ? bsearch(&wanted, flows->items, flows->count, sizeof wanted, compare_by_owner)
                     : NULL;
    *count = 0;
    if (!first)
        return NULL;
    while (first > flows->items && compare_by_owner(first - 1, &wanted) == 0)
        first--;
    while (first + *count < flows->items + flows->count &&
           compare_by_owner(first + *count, &wanted) == 0)
        ++*count;
    return first;
}
