/* treeprof_visit: the model's nodes in the public header's form. */
#include "report/helper/helper.h"
#include "report/model/children.h"
#include "report/output/export/escape.h"
#include "report/read/live/live.h"

#define TREEPROF_DISABLE
#include "treeprof.h"

#include <stdlib.h>

_Static_assert((int)DATUM_SIGNED == TREEPROF_TYPE_SIGNED && (int)DATUM_BYTES == TREEPROF_TYPE_BYTES,
               "a datum's type is handed over as it is");

/* Points a member of the struct at an offset of the reply to another offset. */
#define POINT(visit, type, at, member, target) \
    reply_point((visit)->reply, (at) + offsetof(struct type, member), target)

struct visit {
    struct profile profile;
    const struct thread *thread;
    struct reply *reply;
    size_t *text_offsets; /* For each text, where the reply has it; or 0. */
    uint64_t count;       /* Of the nodes so far. */
};

static void *reply_at(const struct visit *visit, size_t offset)
{
    return visit->reply->message.bytes + offset;
}

static size_t add_text(struct visit *visit, text_id text)
{
    const struct profile *profile = &visit->profile;
    if (!visit->text_offsets[text])
        visit->text_offsets[text] = reply_add(visit->reply, profile_text(profile, text),
                                              profile_text_length(profile, text) + 1);
    return visit->text_offsets[text];
}

static size_t add_text_if_known(struct visit *visit, text_id text)
{
    return text == NO_TEXT ? 0 : add_text(visit, text);
}

static size_t add_datum_text(struct visit *visit, struct datum datum)
{
    if (datum.type == DATUM_NONE)
        return 0;
    char *text = datum_exact_text(&visit->profile, datum);
    size_t offset = reply_add_text(visit->reply, text);
    free(text);
    return offset;
}

static void add_counters(struct visit *visit, const struct node *node, size_t node_at)
{
    const struct amount *amounts = visit->thread->amounts.items;
    size_t at = visit->reply->message.length, count = 0;
    for (uint32_t link = node->amounts; link; link = amounts[link - 1].next) {
        struct treeprof_counter counter = {.value = amounts[link - 1].value};
        if (amounts[link - 1].kind == AMOUNT_COUNTER) {
            reply_add(visit->reply, &counter, sizeof counter);
            count++;
        }
    }
    ((struct treeprof_node *)reply_at(visit, node_at))->counter_count = count;
    POINT(visit, treeprof_node, node_at, counters, count ? at : 0);
    for (uint32_t link = node->amounts; link; link = amounts[link - 1].next) {
        if (amounts[link - 1].kind == AMOUNT_COUNTER) {
            POINT(visit, treeprof_counter, at, key, add_text(visit, amounts[link - 1].key));
            at += sizeof(struct treeprof_counter);
        }
    }
}

static void fill_record(struct visit *visit, const struct record *record, size_t at)
{
    struct datum datum = record->value;
    bool has_text = datum.type == DATUM_STRING || datum.type == DATUM_BYTES;
    size_t length = has_text ? profile_text_length(&visit->profile, (text_id)datum.bits) : 0;
    ((struct treeprof_record *)reply_at(visit, at))->value =
        (struct treeprof_value){datum.bits, datum.type, (uint32_t)length};
    if (has_text)
        POINT(visit, treeprof_record, at, value.bits, add_text(visit, (text_id)datum.bits));
    POINT(visit, treeprof_record, at, key, add_text(visit, record->key));
    POINT(visit, treeprof_record, at, text, add_datum_text(visit, datum));
}

static void add_records(struct visit *visit, const struct node *node, size_t node_at)
{
    const struct record *records = visit->thread->records.items;
    size_t count = 0;
    for (uint32_t link = node->records; link; link = records[link - 1].next)
        count++;
    size_t at = reply_add(visit->reply, NULL, count * sizeof(struct treeprof_record));
    ((struct treeprof_node *)reply_at(visit, node_at))->record_count = count;
    POINT(visit, treeprof_node, node_at, records, count ? at : 0);
    for (uint32_t link = node->records; link; link = records[link - 1].next) {
        fill_record(visit, &records[link - 1], at);
        at += sizeof(struct treeprof_record);
    }
}

static struct treeprof_node public_figures(const struct node *node, uint32_t line, uint32_t depth)
{
    return (struct treeprof_node){
        .size = sizeof(struct treeprof_node),
        .line = line,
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
    };
}

static bool add_node(void *context, uint32_t index, uint32_t depth)
{
    struct visit *visit = context;
    const struct node *node = &visit->thread->nodes.items[index];
    const struct symbol *symbol = &visit->profile.symbols.items[node->symbol];
    size_t at = sizeof visit->count + visit->count++ * sizeof(struct treeprof_node);
    *(struct treeprof_node *)reply_at(visit, at) = public_figures(node, symbol->line, depth);
    POINT(visit, treeprof_node, at, kind,
          reply_add_text(visit->reply, symbol_kind_words[symbol->kind]));
    POINT(visit, treeprof_node, at, name, add_text(visit, symbol->name));
    POINT(visit, treeprof_node, at, tag, add_datum_text(visit, node_tag(node)));
    POINT(visit, treeprof_node, at, module, add_text_if_known(visit, symbol->module));
    POINT(visit, treeprof_node, at, file, add_text_if_known(visit, symbol->file));
    add_counters(visit, node, at);
    add_records(visit, node, at);
    return true;
}

static void add_process(struct visit *visit, struct process *process)
{
    reply_add(visit->reply, NULL, sizeof visit->count);
    ARRAY_EACH(thread, process->threads)
        reply_add(visit->reply, NULL, thread->nodes.count * sizeof(struct treeprof_node));
    visit->text_offsets = allocate((size_t)visit->profile.texts.count + 1, sizeof(size_t));
    ARRAY_EACH(thread, process->threads) {
        thread_sum_totals(thread);
        visit->thread = thread;
        struct children children = children_build(thread, NULL);
        children_walk(&children, &(struct tree_visitor){.enter = add_node, .context = visit});
        children_free(&children);
    }
    *(uint64_t *)reply_at(visit, 0) = visit->count;
    free(visit->text_offsets);
}

void answer_visit(const struct request *request, struct reply *reply)
{
    struct file_copy image = {0};
    file_copy_update(&image, request);
    struct visit visit = {.reply = reply};
    struct error error;
    if (live_read_bytes(&visit.profile, image.bytes, image.size, request->symbolizer, NULL, &error))
        add_process(&visit, &visit.profile.processes.items[0]);
    profile_free(&visit.profile);
    file_copy_free(&image);
}
