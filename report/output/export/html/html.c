/* The page of a profile. */
#include "report/model/combine.h"
#include "report/output/export/html/page_profile.h"
#include "report/output/export/run_facts.h"
#include "report/output/export/words.h"

#include <stdlib.h>

enum {
    MOST_THREADS = 1000,
    MOST_FACT_BYTES = 100000
};

typedef ARRAY(struct page_view *) view_list;

static void write_metrics(struct page_profile *source, const struct view *view)
{
    struct page *page = &source->page;
    json_open_array(&page->json, "metrics");
    ARRAY_EACH(metric, page->metrics) {
        char *name = export_metric_name(source->profile, metric);
        json_open_object(&page->json, NULL);
        page_write_title(page, &page->json, "name", name);
        json_string(&page->json, "unit", unit_word(metric->unit, "count"));
        json_bool(&page->json, "counter", metric->kind == METRIC_COUNTER);
        if (metric->kind == METRIC_RECORDED && metric_info(metric->name)->wait_part)
            json_string(&page->json, "waitPart", metric_info(metric->name)->wait_part);
        json_close_object(&page->json);
        free(name);
    }
    json_close_array(&page->json);
    json_string(&page->json, "spreadOver", ranks_count(source->profile) > 1 ? "ranks" : "threads");
    /* Samples put a wait under the library's frames, and its cause is measured on their caller. */
    json_bool(&page->json, "hasOtherWait", view->has_times && !view->is_sampled);
}

static void write_process(struct json *json, void *context, uint64_t item)
{
    struct page_profile *source = context;
    run_facts facts = run_facts_of(source->profile, &source->profile->processes.items[item]);
    long start = ftell(json->out);
    json_open_array(json, NULL);
    for (uint32_t i = 0; i < facts.count; i++) {
        bool is_full = ftell(json->out) - start > MOST_FACT_BYTES;
        json_open_array(json, NULL);
        page_write_text(&source->page, json, NULL, is_full ? "left out" : facts.items[i].key);
        page_write_text(&source->page, json, NULL,
                        is_full ? figure_count(facts.count - i).text : facts.items[i].value);
        json_close_array(json);
        if (is_full)
            break;
    }
    json_close_array(json);
    run_facts_free(&facts);
}

static void add_processes(struct page_profile *source)
{
    struct page_list *list = page_add_list(&source->page, "processes", write_process, source);
    for (uint32_t i = 0; i < source->profile->processes.count; i++)
        page_offer(&source->page.lists, list, i, ESSENTIAL / ((double)i + 1) / ((double)i + 1));
}

/* Only what is wrong with the profile, as they stand above every tab. The summary has the rest. */
static string_list list_notes(const struct profile *profile, metric_list *metrics)
{
    string_list notes = profile_caveats(profile, CAVEATS_USUAL);
    if (metrics->count > MOST_METRICS) {
        string_list_format(&notes, "%u counters are left out of this page; --metric brings one in.",
                           metrics->count - MOST_METRICS);
        metrics->count = MOST_METRICS;
    }
    return notes;
}

struct thread_place {
    const struct process *process;
    const struct thread *thread;
};

/* The merged tree, then the threads' own. Together they weigh as much as it. */
static view_list add_views(struct page_profile *source)
{
    ARRAY(struct thread_place) places = {0};
    ARRAY(uint64_t) sums = {0};
    ARRAY(uint32_t) order = {0};
    ARRAY_EACH(process, source->profile->processes) {
        ARRAY_EACH(thread, process->threads) {
            if (!thread->nodes.count || !thread->merged)
                continue;
            *ARRAY_ADD(order) = places.count;
            *ARRAY_ADD(places) = (struct thread_place){process, thread};
            *ARRAY_ADD(sums) = metric_sum(source->page.metrics.items, thread);
        }
    }
    if (order.count > MOST_THREADS)
        sort_by_value(order.items, order.count, sums.items);
    uint32_t shown = order.count < MOST_THREADS ? order.count : MOST_THREADS;
    view_list views = {0};
    json_open_array(&source->page.json, "views");
    *ARRAY_ADD(views) = page_add_view(source, "All threads", NULL, 1);
    for (uint32_t i = 0; shown > 1 && i < shown; i++) {
        struct thread_place place = places.items[order.items[i]];
        char *name = export_thread_name(source->profile, place.process, place.thread);
        *ARRAY_ADD(views) = page_add_view(source, name, place.thread, 1.0 / shown);
        free(name);
    }
    json_close_array(&source->page.json);
    json_unsigned(&source->page.json, "leftOutViews", order.count - shown);
    free(places.items);
    free(sums.items);
    free(order.items);
    return views;
}

static void write_parts(struct page_profile *source, struct view *view, bool with_source)
{
    write_metrics(source, view);
    add_processes(source);
    page_add_reports(source, view);
    view_list views = add_views(source);
    struct page_timeline *timeline = page_add_timeline(source, view);
    struct page_source *text = with_source ? page_add_source(source) : NULL;
    page_fill(&source->page);
    page_write_links(source, views.items[0]);
    page_source_free(text);
    page_timeline_free(timeline);
    ARRAY_EACH(each, views)
        page_view_free(*each);
    free(views.items);
}

/* What the text views print to their stream, beside the sink, is only blank lines. */
static void write_with_view(struct page_profile *source, const struct export_request *request)
{
    struct report_options options = report_defaults();
    options.metric = request->metric_name;
    options.operands = request->operands;
    FILE *nowhere = fopencookie(NULL, "w", (cookie_io_functions_t){0});
    struct view view;
    struct error never; /* The metric was found before. */
    if (!nowhere)
        memory_exhausted();
    view_open(&view, nowhere, source->profile, &options, &never);
    write_parts(source, &view, request->with_source);
    view_close(&view);
    fclose(nowhere);
}

void export_html(FILE *out, const struct export_request *request)
{
    const struct profile *profile = request->profile;
    struct page_profile source = {.profile = profile,
                                  .whole_flags = profile_flags(profile),
                                  .symbols = symbols_by_name(profile),
                                  .tree = tree_of_profile(profile)};
    source.names = (struct page_names){.page = &source.page, .profile = profile};
    page_find_hints(&source.names, &source.tree);
    source.children = children_build(&source.tree, NULL);
    metric_list metrics = export_metrics(request);
    string_list notes = list_notes(profile, &metrics);
    page_open(&source.page, metrics);
    page_write_notes(&source.page, &notes);
    write_with_view(&source, request);
    char *title = export_title(profile);
    page_close(&source.page, out, title);
    free(title);
    string_list_free(&notes);
    page_names_free(&source.names);
    children_free(&source.children);
    thread_free(&source.tree);
    free(source.symbols);
    free(source.links.items);
    free(source.threads.items);
}
