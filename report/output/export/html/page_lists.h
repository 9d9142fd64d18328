/*
 * How the page keeps to its size. Whatever grows with the profile is offered as items of lists,
 * each with a weight. The heaviest are written, until the page is full or none is left.
 */
#ifndef REPORT_OUTPUT_EXPORT_HTML_PAGE_LISTS_H
#define REPORT_OUTPUT_EXPORT_HTML_PAGE_LISTS_H

#include "report/output/export/json_writer.h"

/* Writes one JSON value. It may add to other lists. */
typedef void page_item_writer(struct json *json, void *context, uint64_t item);

struct page_list {
    struct json json;
    uint32_t number; /* Its place in the page's `lists`. */
    uint32_t kept;
    uint64_t left_out; /* Add to it for an item that is not even offered. */
    page_item_writer *write;
    void *context;
    char *text;
    size_t length, counted;
};

struct page_offer;

/* All zeros has no lists. */
struct page_lists {
    ARRAY(struct page_list *) lists;
    ARRAY(struct page_offer) offers;
    size_t bytes;      /* Written so far. Add to it for what is written elsewhere. */
    size_t text_bytes; /* Of the texts in the item being written, or in all before the first. */
};

/* `write` is NULL for a list that takes no offers. `context` must last until the lists are full. */
struct page_list *page_list_open(struct page_lists *lists, page_item_writer *write, void *context);
/* Counts the value that was just written to the list's `json`, and returns its place. */
uint32_t page_list_keep(struct page_lists *lists, struct page_list *list);

/*
 * `weight` is about the item's share of the profile. Of equal weights the earlier offer goes first,
 * so a parent that weighs as much as its child is written before it.
 */
void page_offer(struct page_lists *lists, struct page_list *list, uint64_t item, double weight);
/* The last item may take it past `room` bytes. */
void page_lists_fill(struct page_lists *lists, size_t room);
/* Writes them as one array, and frees them. */
void page_lists_write(struct page_lists *lists, struct json *json, const char *key);

#endif
