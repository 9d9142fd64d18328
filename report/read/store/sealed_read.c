/* Nothing is allocated for a count that the file's bytes do not back, whatever the checksum. */
#include "format/latency.h"
#include "format/sealed.h"
#include "report/read/store/sealed.h"

#include <stdlib.h>

struct reader {
    struct profile *profile;
    const struct source *source;
    struct cursor cursors[SEALED_SECTION_END];
    ARRAY(text_id) texts; /* The profile's number for each of the file's. */
    ARRAY(uint32_t) symbols;
    uint32_t first_process;
    const char *damage; /* The first fault found. Reading stops at the next record. */
};

/* Each record's size in the first release that had it. These stay when a record grows. */
static const uint32_t smallest_sizes[SEALED_SECTION_END] = {
    [SEALED_PROCESSES] = 88, [SEALED_ATTRIBUTES] = 24, [SEALED_THREADS] = 44,
    [SEALED_NODES] = 96,     [SEALED_AMOUNTS] = 24,    [SEALED_RECORDS] = 24,
    [SEALED_LINES] = 40,     [SEALED_LOCKS] = 40,      [SEALED_EVENTS] = 36,
    [SEALED_SYMBOLS] = 32,   [SEALED_TEXTS] = 4,       [SEALED_TEXT_BYTES] = 1};

#define NEXT(reader, section, record) next_record(reader, section, &(record), sizeof(record))

/*
 * Sizes an empty array for the records that a thread claims, if its section has as many. A
 * compressed section can only claim them too, so past the file's size the array grows as they come.
 */
#define RESERVE(reader, section, array, wanted)                                              \
    (check(reader, (wanted) <= (reader)->cursors[section].left, "a section is too short") && \
     (wanted) &&                                                                             \
     ((array).items =                                                                        \
          allocate((array).capacity = (uint32_t)at_most(wanted, (reader)->source->size),     \
                   sizeof *(array).items)))

static bool check(struct reader *reader, bool holds, const char *damage)
{
    if (!holds && !reader->damage)
        reader->damage = damage;
    return holds;
}

static bool next_record(struct reader *reader, enum sealed_section section, void *record,
                        size_t size)
{
    struct cursor *cursor = &reader->cursors[section];
    return !reader->damage && cursor->left &&
           check(reader, cursor_next(cursor, record, size), "a section can't be read to its end");
}

static text_id text_of(struct reader *reader, uint64_t number)
{
    if (!number || !check(reader, number <= reader->texts.count, "a text is missing"))
        return NO_TEXT;
    return reader->texts.items[number - 1];
}

static uint64_t bits_of(struct reader *reader, uint32_t type, uint64_t bits)
{
    check(reader, type <= DATUM_BYTES, "a value has an unknown type");
    return datum_is_text(type) ? text_of(reader, bits) : bits;
}

static uint64_t at_most(uint64_t value, uint64_t limit)
{
    return value < limit ? value : limit;
}

static void open_section(struct reader *reader, const struct file_section *section)
{
    uint32_t type = section->type & ~(uint32_t)FILE_SECTION_COMPRESSED;
    if (!type || type >= SEALED_SECTION_END)
        return;
    bool is_of_threads = type >= SEALED_NODES && type <= SEALED_EVENTS;
    struct cursor *cursor = &reader->cursors[type];
    check(reader,
          !cursor->source && section->record_size >= smallest_sizes[type] &&
              (type == section->type || is_of_threads) &&
              cursor_open(cursor, reader->source, section),
          "bad section table");
}

static void open_sections(struct reader *reader, const struct file_header *header)
{
    struct cursor table = {.source = reader->source,
                           .offset = sizeof *header,
                           .left = header->section_count,
                           .record_size = sizeof(struct file_section)};
    for (struct file_section section; cursor_next(&table, &section, sizeof section);)
        open_section(reader, &section);
    check(reader, !table.left && reader->cursors[SEALED_PROCESSES].source, "bad section table");
    cursor_close(&table);
}

static void read_texts(struct reader *reader)
{
    const struct cursor *section = &reader->cursors[SEALED_TEXT_BYTES];
    uint64_t size = section->left;
    char *bytes = allocate(size, 1);
    check(reader, source_read(reader->source, section->offset, bytes, size), "texts are missing");
    uint64_t at = 0;
    for (uint32_t length; NEXT(reader, SEALED_TEXTS, length); at += length)
        if (check(reader, length <= size - at, "texts are missing"))
            *ARRAY_ADD(reader->texts) = profile_intern_bytes(reader->profile, bytes + at, length);
    free(bytes);
}

static void read_symbols(struct reader *reader)
{
    for (struct sealed_symbol record; NEXT(reader, SEALED_SYMBOLS, record);) {
        struct symbol symbol = {.name = text_of(reader, record.name),
                                .mangled = text_of(reader, record.mangled),
                                .shown_name = text_of(reader, record.shown_name),
                                .module = text_of(reader, record.module),
                                .file = text_of(reader, record.file),
                                .line = record.line,
                                .kind = record.kind,
                                .address = record.address};
        if (check(reader, record.kind < SYMBOL_KINDS, "a symbol has an unknown kind"))
            *ARRAY_ADD(reader->symbols) = profile_intern_symbol(reader->profile, &symbol);
    }
}

static void read_processes(struct reader *reader)
{
    for (struct sealed_process record; NEXT(reader, SEALED_PROCESSES, record);) {
        check(reader, record.mode <= MODE_ADAPTIVE && record.sample <= SAMPLE_CUSTOM,
              "a process has an unknown mode");
        if (record.ending == ENDING_UNKNOWN || record.ending >= ENDING_RUNNING) {
            record.ending = record.flags & SEALED_COMPLETE ? ENDING_EXIT : ENDING_UNKNOWN;
            record.end_code = ENDING_NO_CODE;
        }
        *profile_add_process(reader->profile) =
            (struct process){.pid = record.pid,
                             .rank = record.rank < 0 ? -1 : record.rank,
                             .run = text_of(reader, record.run),
                             .host = text_of(reader, record.host),
                             .mode = record.mode,
                             .sample = record.sample,
                             .complete = record.flags & SEALED_COMPLETE,
                             .has_timeline = record.flags & SEALED_HAS_TIMELINE,
                             .is_lean = record.flags & SEALED_LEAN,
                             .could_not_grow = record.flags & SEALED_COULD_NOT_GROW,
                             .ending = record.ending,
                             .end_code = record.end_code,
                             .resets = record.resets,
                             .started_unix_ns = record.started_unix_ns,
                             .started_monotonic_ns = record.started_monotonic_ns,
                             .duration_ns = record.duration_ns,
                             .sampled_on_ticks = record.flags & SEALED_SAMPLED_ON_TICKS,
                             .user_ns = record.user_ns,
                             .system_ns = record.system_ns,
                             .uncovered_ns = record.uncovered_ns,
                             .unrecorded_ns = record.unrecorded_ns,
                             .peak_rss_bytes = record.peak_rss_bytes,
                             .hook_inside_ps = record.hook_inside_ps,
                             .hook_outside_ps = record.hook_outside_ps};
    }
}

static struct process *process_of(struct reader *reader, uint32_t number)
{
    uint32_t count = reader->profile->processes.count - reader->first_process;
    if (!check(reader, number < count, "a process is missing"))
        return NULL;
    return &reader->profile->processes.items[reader->first_process + number];
}

static void add_attribute(struct reader *reader, struct process *process,
                          const struct sealed_attribute *record)
{
    text_id key = text_of(reader, record->key);
    if (record->kind == SEALED_ARGUMENT)
        *ARRAY_ADD(process->command) = key;
    else if (record->kind == SEALED_METRIC)
        *ARRAY_ADD(process->metrics) = key;
    else if (record->kind == SEALED_WARNING)
        *ARRAY_ADD(process->warnings) = key;
    else if (record->kind == SEALED_METADATA)
        *ARRAY_ADD(process->metadata) = (struct text_pair){key, text_of(reader, record->value)};
    else
        *ARRAY_ADD(process->dropped) = (struct named_count){key, record->value};
}

static void read_attributes(struct reader *reader)
{
    for (struct sealed_attribute record; NEXT(reader, SEALED_ATTRIBUTES, record);) {
        struct process *process = process_of(reader, record.process);
        if (process && record.kind <= SEALED_DROPPED)
            add_attribute(reader, process, &record);
    }
}

static void read_nodes(struct reader *reader, struct thread *thread, uint32_t count)
{
    if (!RESERVE(reader, SEALED_NODES, thread->nodes, count))
        return;
    bool has_untimed = false;
    struct sealed_node record;
    for (uint32_t i = 0; i < count && NEXT(reader, SEALED_NODES, record); i++) {
        if (!check(reader, record.parent == NO_NODE || record.parent < i, "a node has no parent") ||
            !check(reader, record.symbol < reader->symbols.count, "a symbol is missing"))
            return;
        has_untimed |= record.untimed_wall_ns > 0;
        *ARRAY_ADD(thread->nodes) =
            (struct node){.parent = record.parent,
                          .symbol = reader->symbols.items[record.symbol],
                          .tag_bits = bits_of(reader, record.tag_type, record.tag_bits),
                          .tag_type = (uint16_t)record.tag_type,
                          .flags = (uint16_t)record.flags,
                          .calls = record.calls,
                          .timed_calls = record.timed_calls,
                          .samples = record.samples,
                          .self_wall_ns = record.self_wall_ns,
                          .self_wait_ns = at_most(record.self_wait_ns, record.self_wall_ns),
                          .untimed_wall_ns = record.untimed_wall_ns,
                          .min_ns = record.min_ns,
                          .max_ns = record.max_ns,
                          .overhead_ns = at_most(record.overhead_ns, record.self_wall_ns)};
    }
    thread_sum_totals(thread);
    if (!has_untimed)
        return;
    ARRAY_EACH(node, thread->nodes)
        node->untimed_wall_ns = at_most(node->untimed_wall_ns, node->wall_ns);
}

static bool has_node(struct reader *reader, const struct thread *thread, uint32_t node)
{
    return check(reader, node < thread->nodes.count, "a node is missing");
}

/* A node's amounts follow one another, so each is linked to the next without a search. */
static void read_amounts(struct reader *reader, struct thread *thread, uint32_t count)
{
    if (!RESERVE(reader, SEALED_AMOUNTS, thread->amounts, count))
        return;
    uint32_t last_node = 0;
    struct sealed_value record;
    while (count-- && NEXT(reader, SEALED_AMOUNTS, record)) {
        if (record.kind >= AMOUNT_KINDS || !has_node(reader, thread, record.node) ||
            !check(reader, record.node >= last_node, "amounts are out of order"))
            continue;
        if (record.kind == AMOUNT_LATENCY)
            check(reader, record.key < LATENCY_BUCKETS, "a histogram has an unknown bucket");
        else
            record.key = text_of(reader, record.key);
        uint32_t at = thread->amounts.count;
        *ARRAY_ADD(thread->amounts) = (struct amount){0, record.kind, record.key, record.value};
        uint32_t *head = &thread->nodes.items[record.node].amounts;
        *(*head ? &thread->amounts.items[at - 1].next : head) = at + 1;
        last_node = record.node;
    }
}

static void read_records(struct reader *reader, struct thread *thread, uint32_t count)
{
    if (!RESERVE(reader, SEALED_RECORDS, thread->records, count))
        return;
    struct sealed_value record;
    while (count-- && NEXT(reader, SEALED_RECORDS, record) && has_node(reader, thread, record.node))
        thread_add_record(thread, record.node, text_of(reader, record.key),
                          (struct datum){bits_of(reader, record.kind, record.value), record.kind});
}

static void read_lines(struct reader *reader, struct thread *thread, uint32_t count)
{
    if (!RESERVE(reader, SEALED_LINES, thread->lines, count))
        return;
    struct sealed_line record;
    while (count-- && NEXT(reader, SEALED_LINES, record) && has_node(reader, thread, record.node))
        *ARRAY_ADD(thread->lines) =
            (struct line_cost){.node = record.node,
                               .file = text_of(reader, record.file),
                               .line = record.line,
                               .samples = record.samples,
                               .wall_ns = record.wall_ns,
                               .wait_ns = at_most(record.wait_ns, record.wall_ns)};
}

static void read_locks(struct reader *reader, struct thread *thread, uint32_t count)
{
    if (!RESERVE(reader, SEALED_LOCKS, thread->locks, count))
        return;
    struct sealed_lock record;
    while (count-- && NEXT(reader, SEALED_LOCKS, record) &&
           (record.node == NO_NODE || has_node(reader, thread, record.node)))
        *ARRAY_ADD(thread->locks) = (struct lock_use){.node = record.node,
                                                      .held = record.held != 0,
                                                      .name = text_of(reader, record.name),
                                                      .kind = text_of(reader, record.kind),
                                                      .address = record.address,
                                                      .contentions = record.contentions,
                                                      .wait_ns = record.wait_ns};
}

static struct event event_of(struct reader *reader, const struct thread *thread,
                             const struct sealed_event *record)
{
    struct event event = {.kind = record->kind,
                          .flags = record->flags,
                          .parent = record->parent,
                          .node = record->node < thread->nodes.count ? record->node : NO_NODE,
                          .start_ns = record->start_ns};
    check(reader, event.kind <= EVENT_RECORD, "an event has an unknown kind");
    check(reader,
          event.parent == NO_NODE || (event.parent < thread->events.count &&
                                      thread->events.items[event.parent].kind == EVENT_CALL),
          "an event has no parent");
    if (event.kind == EVENT_CALL) {
        has_node(reader, thread, record->node);
        event.wall_ns = at_most(record->call.wall_ns, UINT64_MAX - event.start_ns);
        event.cpu_ns = at_most(record->call.cpu_ns, event.wall_ns);
    } else {
        event.value_type = record->value_type;
        event.value_bits = bits_of(reader, record->value_type, record->point.value_bits);
        event.name = text_of(reader, record->point.name);
        event.unit = text_of(reader, record->point.unit);
    }
    return event;
}

static void read_events(struct reader *reader, struct thread *thread, uint32_t count)
{
    if (!RESERVE(reader, SEALED_EVENTS, thread->events, count))
        return;
    struct sealed_event record;
    while (count-- && NEXT(reader, SEALED_EVENTS, record)) {
        struct event event = event_of(reader, thread, &record);
        *ARRAY_ADD(thread->events) = event;
    }
}

static void read_threads(struct reader *reader)
{
    for (struct sealed_thread record; NEXT(reader, SEALED_THREADS, record);) {
        struct process *process = process_of(reader, record.process);
        if (!process ||
            !check(reader, record.kind <= THREAD_UNCOVERED, "a thread has an unknown kind"))
            return;
        struct thread *thread = ARRAY_ADD(process->threads);
        thread->kind = record.kind;
        thread->tid = record.tid;
        thread->merged = record.merged;
        thread->name = text_of(reader, record.name);
        read_nodes(reader, thread, record.nodes);
        read_amounts(reader, thread, record.amounts);
        read_records(reader, thread, record.records);
        read_lines(reader, thread, record.lines);
        read_locks(reader, thread, record.locks);
        read_events(reader, thread, record.events);
    }
}

bool sealed_read(struct profile *profile, const struct source *source,
                 const struct file_header *header, struct error *error)
{
    if (!source_verify(source, header, error))
        return false;
    struct reader reader = {
        .profile = profile, .source = source, .first_process = profile->processes.count};
    open_sections(&reader, header);
    read_texts(&reader);
    read_symbols(&reader);
    read_processes(&reader);
    read_attributes(&reader);
    read_threads(&reader);

    for (size_t i = 0; i < COUNT_OF(reader.cursors); i++)
        cursor_close(&reader.cursors[i]);
    free(reader.texts.items);
    free(reader.symbols.items);
    while (reader.damage && profile->processes.count > reader.first_process)
        process_free(&profile->processes.items[--profile->processes.count]);
    return !reader.damage || fail(error, "the file is damaged: %s", reader.damage);
}
