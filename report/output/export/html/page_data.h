/* What the parts of the HTML page share. page/types.d.ts describes the JSON that they write. */
#ifndef REPORT_OUTPUT_EXPORT_HTML_PAGE_DATA_H
#define REPORT_OUTPUT_EXPORT_HTML_PAGE_DATA_H

#include "report/output/export/content.h"
#include "report/output/export/html/page_lists.h"

enum {
    MOST_METRICS = 64,
    DEEPEST_PATH = 1100 /* A path goes into the page's address. This is past the shim's default. */
};

/* The weight of what is kept before any share of the profile. */
#define ESSENTIAL 2.0

struct page {
    struct json json; /* The top object. */
    struct page_lists lists;
    struct page_list *labels, *files;
    metric_list metrics;
    size_t room; /* Past this many bytes, texts are cut short and reports end. */
    uint64_t cut_texts;
    char *text;
    size_t length;
};

/* Gives the page a label for each symbol and tag of one profile, at its first use. */
struct page_names {
    struct page *page;
    const struct profile *profile;
    struct thread distinct; /* A root for each label. */
    ARRAY(uint32_t) labels; /* For each of those. */
    char **hints;    /* Or NULL. For each symbol: what tells it from others of its short name. */
    uint32_t *files; /* For each text: its place in the page's files, plus one. */
};

/* Opens the top object. The page takes the metrics. */
void page_open(struct page *page, metric_list metrics);
/* Writes the items that there is room for. Nothing may be offered afterwards. */
void page_fill(struct page *page);
/* Writes the whole HTML document, and frees the page. */
void page_close(struct page *page, FILE *out, const char *title);

bool page_is_full(const struct page *page);

/* Opens a list, and writes its number to the top object. */
struct page_list *page_add_list(struct page *page, const char *key, page_item_writer *write,
                                void *context);

/* The sentences that stand above every tab. */
void page_write_notes(struct page *page, const string_list *notes);

/* Optional. Of the functions of a tree, as the text views tell overloads apart. */
void page_find_hints(struct page_names *names, const struct thread *tree);
uint32_t page_label(struct page_names *names, uint32_t symbol, struct datum tag);
uint32_t page_file(struct page_names *names, text_id path);
void page_names_free(struct page_names *names);

/* A user's text. Past a generous length it loses its middle, and that is counted. */
void page_write_text(struct page *page, struct json *json, const char *key, const char *text);
/* The same for the name of a metric or thread, of which a page must hold many whatever they are. */
void page_write_title(struct page *page, struct json *json, const char *key, const char *text);
/* Writes a record as a pair, unless those since `start`, an offset in `json`, are very large. */
bool page_write_record(struct page_names *names, struct json *json, long start, text_id key,
                       struct datum value);

/* A string where a JavaScript number would lose digits. */
void page_write_figure(struct json *json, uint64_t value);

/* One figure for each metric, and its marks. */
struct page_figures {
    uint64_t values[MOST_METRICS];
    uint8_t marks[MOST_METRICS];
    bool lacks_calls; /* Nobody counted them. */
};

/* An array of the values and a string of the marks, both without their last zeros. */
void page_write_figures(const struct page *page, struct json *json,
                        const struct page_figures *figures);

static inline double page_share(uint64_t value, uint64_t whole)
{
    return whole ? (double)value / (double)whole : 0;
}

#endif
