/* The JSON inside the HTML page; page/types.d.ts describes it. Each part keeps to a limit. */
#ifndef REPORT_OUTPUT_EXPORT_HTML_PAGE_DATA_H
#define REPORT_OUTPUT_EXPORT_HTML_PAGE_DATA_H

#include "report/output/export/content.h"
#include "report/output/export/json_writer.h"
#include "report/output/export/labels.h"

enum {
    MOST_METRICS = 64
};

struct page {
    struct json json;
    struct profile *profile;
    metric_list metrics;
    uint32_t whole_flags; /* profile_flags */
    struct labels labels;
};

/* One tree with its functions and their calls, at most `limit` of each. */
void page_write_view(struct page *page, const char *name, const struct thread *tree,
                     uint32_t limit);
/* The `limit` longest calls. */
void page_write_timeline(struct page *page, uint32_t limit);

/* A user's text or value as a string, cut to a length that a page can show. */
void page_write_text(struct page *page, const char *key, const char *text);
void page_write_pair(struct page *page, const char *key, struct datum value);

/*
 * Numbers the `limit` heaviest items in their order, and gives the others and those of weight 0
 * NO_NODE. Ties go to the earlier item, so a parent that weighs as much as its child stays too.
 */
uint32_t *keep_heaviest(const double *weights, uint32_t count, uint32_t limit);

#endif
