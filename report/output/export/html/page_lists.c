#include "report/output/export/html/page_lists.h"

#include "base/text.h"

#include <stdlib.h>

enum {
    RANKS = 1 << 15
};

struct page_offer {
    uint64_t item;
    uint32_t list, rank;
};

struct page_list *page_list_open(struct page_lists *lists, page_item_writer *write, void *context)
{
    struct page_list *list = allocate(1, sizeof *list);
    *list = (struct page_list){.number = lists->lists.count, .write = write, .context = context};
    list->json.out = text_stream_open(&list->text, &list->length);
    *ARRAY_ADD(lists->lists) = list;
    lists->bytes += sizeof "{\"leftOut\":1000000,\"items\":[]},";
    return list;
}

uint32_t page_list_keep(struct page_lists *lists, struct page_list *list)
{
    size_t length = (size_t)ftell(list->json.out);
    lists->bytes += length - list->counted;
    list->counted = length;
    return list->kept++;
}

/* The top bits of a positive float order it to within 1%, so millions sort in one pass. */
static uint32_t rank_of(double weight)
{
    float rounded = weight > 0 ? (float)weight : 0;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return RANKS - 1 - (bits >> 16);
}

void page_offer(struct page_lists *lists, struct page_list *list, uint64_t item, double weight)
{
    *ARRAY_ADD(lists->offers) = (struct page_offer){item, list->number, rank_of(weight)};
    list->left_out++;
}

static uint32_t *order_offers(const struct page_lists *lists)
{
    uint32_t *starts = allocate(RANKS + 1, sizeof *starts);
    uint32_t *order = allocate(lists->offers.count, sizeof *order);
    ARRAY_EACH(offer, lists->offers)
        starts[offer->rank + 1]++;
    for (uint32_t rank = 0; rank < RANKS; rank++)
        starts[rank + 1] += starts[rank];
    for (uint32_t i = 0; i < lists->offers.count; i++)
        order[starts[lists->offers.items[i].rank]++] = i;
    free(starts);
    return order;
}

void page_lists_fill(struct page_lists *lists, size_t room)
{
    uint32_t *order = order_offers(lists);
    for (uint32_t i = 0; i < lists->offers.count && lists->bytes < room; i++) {
        const struct page_offer *offer = &lists->offers.items[order[i]];
        struct page_list *list = lists->lists.items[offer->list];
        lists->text_bytes = 0;
        list->write(&list->json, list->context, offer->item);
        list->left_out--;
        page_list_keep(lists, list);
    }
    free(order);
}

static void write_list(struct json *json, struct page_list *list)
{
    if (fclose(list->json.out) != 0)
        memory_exhausted();
    json_open_object(json, NULL);
    json_unsigned(json, "leftOut", list->left_out);
    json_open_array(json, "items");
    fwrite(list->text, 1, list->length, json->out);
    json_close_array(json);
    json_close_object(json);
    free(list->text);
    free(list);
}

void page_lists_write(struct page_lists *lists, struct json *json, const char *key)
{
    json_open_array(json, key);
    ARRAY_EACH(list, lists->lists)
        write_list(json, *list);
    json_close_array(json);
    free(lists->lists.items);
    free(lists->offers.items);
    *lists = (struct page_lists){0};
}
