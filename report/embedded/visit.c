/* treeprof_visit: the model's nodes in the public header's form. */
#include "internal/reader.h"
#include "report/embedded/guard.h"
#include "report/model/children.h"
#include "report/output/export/escape.h"
#include "report/read/live/live.h"

#include <stdlib.h>

_Static_assert((int)DATUM_SIGNED == TREEPROF_TYPE_SIGNED && (int)DATUM_BYTES == TREEPROF_TYPE_BYTES,
               "a datum's type is handed over as it is");

struct visit {
    const void *image;
    size_t size;
    treeprof_visit_callback *callback;
    void *context;
    int result;

    struct profile profile;
    const struct thread *thread;
    ARRAY(struct treeprof_counter) counters; /* Of the current node. */
    ARRAY(struct treeprof_record) records;
    ARRAY(char *) texts;
};

static const char *text_or_null(const struct profile *profile, text_id text)
{
    return text == NO_TEXT ? NULL : profile_text(profile, text);
}

static const char *datum_text(struct visit *visit, struct datum datum)
{
    if (datum.type == DATUM_NONE)
        return NULL;
    char *text = datum_exact_text(&visit->profile, datum);
    *ARRAY_ADD(visit->texts) = text;
    return text;
}

static struct treeprof_value public_value(const struct profile *profile, struct datum datum)
{
    struct treeprof_value value = {datum.bits, datum.type, 0};
    if (datum.type == DATUM_STRING || datum.type == DATUM_BYTES) {
        value.bits = (uintptr_t)profile_text(profile, (text_id)datum.bits);
        value.length = (uint32_t)profile_text_length(profile, (text_id)datum.bits);
    }
    return value;
}

static void collect_annotations(struct visit *visit, const struct node *node)
{
    const struct profile *profile = &visit->profile;
    for (uint32_t link = node->amounts; link;) {
        const struct amount *amount = &visit->thread->amounts.items[link - 1];
        if (amount->kind == AMOUNT_COUNTER)
            *ARRAY_ADD(visit->counters) =
                (struct treeprof_counter){profile_text(profile, amount->key), amount->value};
        link = amount->next;
    }
    for (uint32_t link = node->records; link;) {
        const struct record *record = &visit->thread->records.items[link - 1];
        const char *text = datum_text(visit, record->value);
        *ARRAY_ADD(visit->records) = (struct treeprof_record){
            profile_text(profile, record->key), text, public_value(profile, record->value)};
        link = record->next;
    }
}

static struct treeprof_node public_node(struct visit *visit, const struct node *node,
                                        uint32_t depth)
{
    const struct profile *profile = &visit->profile;
    const struct symbol *symbol = &profile->symbols.items[node->symbol];
    collect_annotations(visit, node);
    return (struct treeprof_node){
        .size = sizeof(struct treeprof_node),
        .kind = symbol_kind_words[symbol->kind],
        .name = profile_text(profile, symbol->name),
        .tag = datum_text(visit, node_tag(node)),
        .module = text_or_null(profile, symbol->module),
        .file = text_or_null(profile, symbol->file),
        .line = symbol->line,
        .depth = depth,
        .calls = node->calls,
        .timed_calls = node->timed_calls,
        .wall_ns = node->wall_ns,
        .cpu_ns = node->wall_ns - node->wait_ns,
        .wait_ns = node->wait_ns,
        .self_wall_ns = node->self_wall_ns,
        .self_cpu_ns = node->self_wall_ns - node->self_wait_ns,
        .self_wait_ns = node->self_wait_ns,
        .min_ns = node->min_ns == NO_TIME ? 0 : node->min_ns,
        .max_ns = node->max_ns,
        .counter_count = visit->counters.count,
        .counters = visit->counters.items,
        .record_count = visit->records.count,
        .records = visit->records.items,
    };
}

static bool hand_over(void *context, uint32_t index, uint32_t depth)
{
    struct visit *visit = context;
    if (visit->result != 0)
        return false;
    struct treeprof_node node = public_node(visit, &visit->thread->nodes.items[index], depth);
    visit->result = visit->callback(&node, visit->context);
    ARRAY_EACH(text, visit->texts)
        free(*text);
    visit->texts.count = visit->counters.count = visit->records.count = 0;
    return true;
}

static void walk(struct visit *visit, struct thread *thread)
{
    thread_sum_totals(thread);
    visit->thread = thread;
    struct children children = children_build(thread, NULL);
    children_walk(&children, &(struct tree_visitor){.enter = hand_over, .context = visit});
    children_free(&children);
}

static int read_and_walk(void *context)
{
    struct visit *visit = context;
    struct error *error = allocate(1, sizeof *error); /* The caller's stack may be small. */
    struct symbolizer *symbolizer = symbolizer_create();
    bool read =
        live_read_bytes(&visit->profile, visit->image, visit->size, symbolizer, NULL, error);
    symbolizer_free(symbolizer);
    free(error);
    if (read) {
        ARRAY_EACH(thread, visit->profile.processes.items[0].threads)
            walk(visit, thread);
    }
    free(visit->counters.items);
    free(visit->records.items);
    free(visit->texts.items);
    profile_free(&visit->profile);
    if (read)
        return visit->result;
    errno = EIO;
    return -1;
}

int treeprof_reader_visit(const void *image, size_t size, treeprof_visit_callback *callback,
                          void *context)
{
    if (!callback) {
        errno = EINVAL;
        return -1;
    }
    struct visit visit = {.image = image, .size = size, .callback = callback, .context = context};
    return reader_guarded(read_and_walk, &visit);
}
