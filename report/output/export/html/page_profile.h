/*
 * The parts of a profile's page. Each `add` writes its keys of the top object and offers its items,
 * and what it returns must last until the page is full.
 */
#ifndef REPORT_OUTPUT_EXPORT_HTML_PAGE_PROFILE_H
#define REPORT_OUTPUT_EXPORT_HTML_PAGE_PROFILE_H

#include "report/model/children.h"
#include "report/output/export/html/page_data.h"
#include "report/output/text/view.h"

struct page_profile {
    struct page page;
    struct page_names names;
    const struct profile *profile;
    uint32_t whole_flags;     /* profile_flags */
    uint32_t *symbols;        /* symbols_by_name, so that a label means the same in every tree. */
    struct thread tree;       /* Of all threads. */
    struct children children; /* Of that. */
    ARRAY(uint32_t) links;    /* Its nodes that rows lead to. */
    ARRAY(const struct thread *) threads; /* For each view, its thread; NULL for all. */
};

/* The label of a node of any of the profile's trees. */
static inline uint32_t page_node_label(struct page_profile *source, const struct node *node)
{
    return page_label(&source->names, source->symbols[node->symbol], node_tag(node));
}

/* The summary and the other views of `treeprof report`. It must come before the trees. */
void page_add_reports(struct page_profile *source, struct view *view);

/* Writes, under `key`, the paragraphs and tables that the view prints until the end. */
struct page_capture {
    struct view_sink sink;
    struct page_profile *source;
    struct json *json;
    long start;
};

void page_capture_begin(struct page_capture *capture, struct page_profile *source,
                        struct view *view, struct json *json, const char *key);
void page_capture_end(struct page_capture *capture, struct view *view);
/* The members `fn` and `path` of an object, which lead to the graph. */
void page_write_link(struct page_profile *source, struct json *json, struct table_link link);

/* An element of `views`. With a NULL thread it is of all. `importance` scales its weights. */
struct page_view *page_add_view(struct page_profile *source, const char *name,
                                const struct thread *thread, double importance);
/* Once the page is full: where the links lead in the view of all threads. */
void page_write_links(struct page_profile *source, const struct page_view *view);
void page_view_free(struct page_view *view);

/* The sampled cost of each line of a tree: the key `lines` of its view. */
struct page_lines *page_add_lines(struct page_profile *source, const struct thread *tree,
                                  double importance);
void page_lines_free(struct page_lines *lines);
/* The text around each line that has a cost or starts a function. */
struct page_source *page_add_source(struct page_profile *source);
void page_source_free(struct page_source *text);

struct page_timeline *page_add_timeline(struct page_profile *source, struct view *view);
void page_timeline_free(struct page_timeline *timeline);

#endif
