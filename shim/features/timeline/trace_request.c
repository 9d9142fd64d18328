#include "shim/features/timeline/trace_request.h"

#include "shim/file/arena.h"
#include "shim/os/system.h"
#include "treeprof.h"

/* A bit for each node that the helper has: what a node stands for never changes. */
static struct {
    uint8_t *bits;
    size_t size;
    uint32_t helper_generation;
} sent;

static bool prepare_sent_bits(size_t file_length)
{
    size_t needed = file_length / TIMELINE_NODE_UNIT / 8 + 1;
    if (sent.bits && sent.helper_generation == helper_generation() && needed <= sent.size)
        return true;
    if (sent.bits)
        system_unmap(sent.bits, sent.size);
    sent.size = 2 * needed;
    sent.bits = system_map(sent.size);
    sent.helper_generation = helper_generation();
    return sent.bits;
}

static uint64_t offset_of(const void *record)
{
    return (uintptr_t)record - (uintptr_t)arena;
}

static bool mark_sent(const struct live_node *node)
{
    uint64_t number = offset_of(node) / TIMELINE_NODE_UNIT;
    uint8_t *byte = &sent.bits[number / 8], bit = (uint8_t)(1U << number % 8);
    bool is_new = !(*byte & bit);
    *byte |= bit;
    return is_new;
}

static void add_record(const void *record, size_t size)
{
    helper_add(offset_of(record), record, size);
}

static void add_string(const struct live_string *string)
{
    if (string)
        add_record(string, sizeof *string + string->length);
}

static void add_module(const struct live_module *module)
{
    if (!module)
        return;
    add_record(module, sizeof *module);
    add_string(module->path);
    add_string(module->build_id);
}

static void add_node(const struct live_node *node)
{
    add_record(node, sizeof *node);
    enum live_node_kind kind = live_key_kind(node->key);
    if (kind == LIVE_NODE_SPAN || kind == LIVE_NODE_UNTIMED) {
        add_record(node->site, sizeof *node->site);
        add_string(node->site->name);
        add_string(node->site->file);
        add_module(node->site->module);
    } else {
        add_module(node->module);
    }
    if (live_key_tag_type(node->key) == TREEPROF_TYPE_STRING)
        add_string((const struct live_string *)node->tag);
}

/* The records that reading the item will need. */
static void add_records_of(const struct timeline_item *item)
{
    enum timeline_kind kind = timeline_kind(item);
    const char *file = (const char *)arena;
    if (kind == TIMELINE_CALL) {
        const struct live_node *node =
            (const void *)(file + (size_t)(uint32_t)item->value * TIMELINE_NODE_UNIT);
        for (; node && mark_sent(node); node = node->parent)
            add_node(node);
    } else if (kind >= TIMELINE_INSTANT && kind <= TIMELINE_RECORD && timeline_mark_name(item)) {
        add_string((const void *)(file + timeline_mark_name(item) * TIMELINE_NAME_UNIT));
    }
}

struct reader_reply trace_request(enum reader_request request, const struct timeline_chunk *chain)
{
    struct reader_reply reply = {0};
    if (!helper_open())
        return reply;
    if (prepare_sent_bits(LOAD(arena->header.length))) {
        helper_add(request, NULL, 0);
        add_record(arena, sizeof *arena);
        for (; chain; chain = chain->chain) {
            helper_add(READER_ITEMS, chain->items, chain->count * sizeof *chain->items);
            for (uint32_t i = 0; i < chain->count; i++)
                add_records_of(&chain->items[i]);
        }
        reply = helper_ask();
    }
    helper_close(true);
    return reply;
}
