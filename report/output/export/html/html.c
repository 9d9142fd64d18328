/* One HTML file with the page, its libraries and the profile. */
#include "report/model/combine.h"
#include "report/model/names.h"
#include "report/output/export/html/assets.h"
#include "report/output/export/html/page_data.h"
#include "report/output/export/run_facts.h"
#include "report/output/export/words.h"

#include <stdlib.h>

enum {
    MOST_DATA_BYTES = 9000000, /* With the page itself, under 10 MB. */
    FIRST_LIMIT = 20000,
    MOST_THREADS = 64,
    MOST_PROCESSES = 16,
    MOST_LIST_ITEMS = 50,
};

static void write_metrics(struct page *page)
{
    json_open_array(&page->json, "metrics");
    ARRAY_EACH(metric, page->metrics) {
        char *name = export_metric_name(page->profile, metric);
        json_open_object(&page->json, NULL);
        page_write_text(page, "name", name);
        json_string(&page->json, "unit", unit_word(metric->unit, "count"));
        json_bool(&page->json, "counter", metric->kind == METRIC_COUNTER);
        json_close_object(&page->json);
        free(name);
    }
    json_close_array(&page->json);
    json_open_array(&page->json, "signs");
    for (unsigned marks = 0; marks < MARK_COMBINATIONS; marks++)
        json_string(&page->json, NULL, figure_marked(marks, (struct figure){""}).text);
    json_close_array(&page->json);
}

static void write_process(struct page *page, const struct process *process)
{
    run_facts facts = run_facts_of(page->profile, process);
    json_open_array(&page->json, NULL);
    for (uint32_t i = 0; i < facts.count && i < MOST_LIST_ITEMS; i++) {
        json_open_array(&page->json, NULL);
        page_write_text(page, NULL, facts.items[i].key);
        page_write_text(page, NULL, facts.items[i].value);
        json_close_array(&page->json);
    }
    json_close_array(&page->json);
    run_facts_free(&facts);
}

static void write_run(struct page *page, const string_list *notes)
{
    json_open_array(&page->json, "processes");
    for (uint32_t i = 0; i < page->profile->processes.count && i < MOST_PROCESSES; i++)
        write_process(page, &page->profile->processes.items[i]);
    json_close_array(&page->json);
    json_unsigned(&page->json, "hiddenProcesses",
                  less_or_zero(page->profile->processes.count, MOST_PROCESSES));
    json_open_array(&page->json, "notes");
    for (uint32_t i = 0; i < notes->count && i < MOST_LIST_ITEMS; i++)
        page_write_text(page, NULL, notes->items[i]);
    if (notes->count > MOST_LIST_ITEMS)
        page_write_text(page, NULL, "treeprof report lists more warnings.");
    json_close_array(&page->json);
}

/* The merged tree, then the heaviest threads' own. */
static void write_views(struct page *page, const struct thread *merged, uint32_t limit)
{
    ARRAY(double) weights = {0};
    uint32_t with_nodes = 0;
    ARRAY_EACH(process, page->profile->processes) {
        ARRAY_EACH(thread, process->threads) {
            bool has_tree = thread->nodes.count && thread->merged;
            *ARRAY_ADD(weights) =
                has_tree ? (double)metric_sum(page->metrics.items, thread) + 1 : 0;
            with_nodes += has_tree;
        }
    }
    uint32_t shown = with_nodes < MOST_THREADS ? with_nodes : MOST_THREADS, index = 0;
    uint32_t *numbers = keep_heaviest(weights.items, weights.count, shown);
    json_open_array(&page->json, "views");
    page_write_view(page, "All threads", merged, limit);
    ARRAY_EACH(process, page->profile->processes) {
        ARRAY_EACH(thread, process->threads) {
            if (numbers[index++] == NO_NODE || shown < 2)
                continue;
            char *name = export_thread_name(page->profile, process, thread);
            page_write_view(page, name, thread, limit / 2 / shown);
            free(name);
        }
    }
    json_close_array(&page->json);
    json_unsigned(&page->json, "hiddenThreads", with_nodes - shown);
    free(numbers);
    free(weights.items);
}

static void write_labels(struct page *page)
{
    json_open_array(&page->json, "labels");
    for (uint32_t i = 0; i < page->labels.texts.count; i++) {
        const struct node *node = &page->labels.distinct.nodes.items[i];
        char *brief = node_label(page->profile, node, NAME_SHORT | NAME_PRINTABLE);
        char *full = node_label(page->profile, node, NAME_FULL | NAME_PRINTABLE);
        char *location = symbol_location(page->profile, node->symbol, NAME_PRINTABLE);
        json_open_object(&page->json, NULL);
        page_write_text(page, "name", brief);
        if (strcmp(brief, full) != 0)
            page_write_text(page, "full", full);
        page_write_text(page, "location", location);
        json_close_object(&page->json);
        free(brief);
        free(full);
        free(location);
    }
    json_close_array(&page->json);
}

static char *build_data(struct page *page, const struct thread *tree, const string_list *notes,
                        uint32_t limit, size_t *length)
{
    char *data = NULL;
    page->json = (struct json){.out = open_memstream(&data, length)};
    if (!page->json.out)
        memory_exhausted();
    page->labels = (struct labels){.profile = page->profile};
    json_open_object(&page->json, NULL);
    write_metrics(page);
    write_run(page, notes);
    write_views(page, tree, limit);
    page_write_timeline(page, 2 * limit);
    write_labels(page);
    json_close_object(&page->json);
    labels_free(&page->labels);
    if (fclose(page->json.out) != 0)
        memory_exhausted();
    return data;
}

/* Names and records can be of any size, so only trying tells how many items fit. */
static void write_data(FILE *out, const struct export_request *request)
{
    struct page page = {.profile = request->profile,
                        .metrics = export_metrics(request),
                        .whole_flags = profile_flags(request->profile)};
    struct thread tree = tree_of_profile(request->profile);
    string_list notes = profile_caveats(request->profile, CAVEATS_ALL);
    if (profile_has_caveats(request->profile, CAVEAT_MOSTLY_HOOKS))
        string_list_format(&notes, "For truer times, record with --mode adaptive, or rebuild with "
                                   "the flags from treeprof flags --lean or treeprof suggest.");
    if (page.metrics.count > MOST_METRICS) {
        *ARRAY_ADD(notes) =
            format_text("%u counters are left out of this page; --metric brings one in.",
                        page.metrics.count - MOST_METRICS);
        page.metrics.count = MOST_METRICS;
    }
    for (uint32_t limit = FIRST_LIMIT;;) {
        size_t length;
        char *data = build_data(&page, &tree, &notes, limit, &length);
        bool is_last = length <= MOST_DATA_BYTES || !limit;
        if (is_last)
            fwrite(data, 1, length, out);
        free(data);
        if (is_last)
            break;
        limit = (uint32_t)(0.8 * limit * MOST_DATA_BYTES / (double)length);
    }
    string_list_free(&notes);
    thread_free(&tree);
    free(page.metrics.items);
}

void export_html(FILE *out, const struct export_request *request)
{
    char *title = export_title(request->profile);
    put(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
             "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
             "<meta name=\"viewport\" content=\"width=device-width\">\n<title>");
    put_escaped(out, SYNTAX_XML, title);
    free(title);
    fprintf(out, "</title>\n<style>\n%s</style>\n%s", asset_page_style, asset_page_body);
    put(out, "<script id=\"data\" type=\"application/json\">");
    write_data(out, request);
    fprintf(out, "</script>\n<script>\n/*\n%s*/\n%s</script>\n<script>\n%s</script>\n</html>\n",
            asset_library_licences, asset_libraries, asset_page_script);
}
