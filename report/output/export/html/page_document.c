/* One HTML file with the page and its data. */
#include "base/text.h"
#include "report/output/export/html/assets.h"
#include "report/output/export/html/page_data.h"

#include <stdlib.h>

enum {
    /* With the last item, what follows it and the page itself, this stays under 10 MB. */
    ROOM = 8500000,
    SLACK = 500000
};

/* The page adds figures up, and looks up here what the model makes of their marks. */
static void write_marks(struct json *json)
{
    json_open_array(json, "signs");
    for (unsigned marks = 0; marks < MARK_COMBINATIONS; marks++)
        json_string(json, NULL, figure_marked(marks, (struct figure){""}).text);
    json_close_array(json);
    json_open_array(json, "marksOfSum");
    for (unsigned first = 0; first < MARK_COMBINATIONS; first++) {
        json_open_array(json, NULL);
        for (unsigned second = 0; second < MARK_COMBINATIONS; second++)
            json_unsigned(json, NULL, marks_of_sum(first, second));
        json_close_array(json);
    }
    json_close_array(json);
    json_unsigned(json, "marksOfLeftOut", MARK_AT_LEAST);
}

void page_open(struct page *page, metric_list metrics)
{
    *page = (struct page){.metrics = metrics, .room = ROOM / 2}; /* Leaves room for the trees. */
    page->json.out = text_stream_open(&page->text, &page->length);
    json_open_object(&page->json, NULL);
    write_marks(&page->json);
    page->labels = page_add_list(page, "labels", NULL, NULL);
    page->files = page_add_list(page, "files", NULL, NULL);
}

bool page_is_full(const struct page *page)
{
    return page->lists.bytes + page->lists.text_bytes > page->room;
}

void page_fill(struct page *page)
{
    page->lists.bytes += (size_t)ftell(page->json.out);
    page->room = ROOM + SLACK;
    page_lists_fill(&page->lists, ROOM);
}

static void write_data(struct page *page, FILE *out)
{
    json_unsigned(&page->json, "cutTexts", page->cut_texts);
    if (fclose(page->json.out) != 0)
        memory_exhausted();
    fwrite(page->text, 1, page->length, out);
    page->json.out = out;
    page_lists_write(&page->lists, &page->json, "lists");
    json_close_object(&page->json);
}

void page_close(struct page *page, FILE *out, const char *title)
{
    put(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
             "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
             "<meta name=\"viewport\" content=\"width=device-width\">\n<title>");
    put_escaped_bytes(out, SYNTAX_XML, title, strnlen(title, BUFSIZ));
    fprintf(out, "</title>\n<style>\n%s</style>\n%s", asset_page_style, asset_page_body);
    put(out, "<script id=\"data\" type=\"application/json\">");
    write_data(page, out);
    fprintf(out, "</script>\n<script>\n%s</script>\n</html>\n", asset_page_script);
    free(page->text);
    free(page->metrics.items);
}
