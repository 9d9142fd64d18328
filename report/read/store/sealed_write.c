#include "format/sealed.h"
#include "report/read/store/sealed.h"

#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

enum {
    SECTIONS = SEALED_SECTION_END - 1,
    BUFFER_SIZE = 1024 * 1024, /* A section of threads that needs more is compressed. */
    COMPRESSION_LEVEL = 1      /* Higher ones are slower, and no smaller on these records. */
};

/* Numbers items in order of first use, which leaves out the unused. */
struct numbering {
    uint32_t *numbers; /* Of each item, from 1; 0 while it is unused. */
    ARRAY(uint32_t) items;
};

/* The body is made twice: first for its size and checksum, which the header needs. */
struct writer {
    const struct profile *profile;
    FILE *out; /* NULL in the first pass. */
    struct numbering texts, symbols;
    uint64_t length; /* In the file, without the buffer. */
    uLong checksum;
    uint64_t section_bytes; /* Before compression, with the buffer. */
    bool may_compress;
    size_t buffered;
    Bytef buffer[BUFFER_SIZE], frame[ZSTD_COMPRESSBOUND(BUFFER_SIZE)];
};

static uint32_t number_of(struct numbering *numbering, uint32_t item)
{
    if (!numbering->numbers[item]) {
        *ARRAY_ADD(numbering->items) = item;
        numbering->numbers[item] = numbering->items.count;
    }
    return numbering->numbers[item];
}

static uint32_t text_number(struct writer *writer, text_id id)
{
    return id == NO_TEXT ? 0 : number_of(&writer->texts, id);
}

static uint64_t datum_bits(struct writer *writer, uint32_t type, uint64_t bits)
{
    return datum_is_text(type) ? text_number(writer, (text_id)bits) : bits;
}

static bool is_compressing(const struct writer *writer)
{
    return writer->may_compress && writer->section_bytes > BUFFER_SIZE;
}

static void flush(struct writer *writer)
{
    const Bytef *bytes = writer->buffer;
    size_t length = writer->buffered;
    if (is_compressing(writer)) {
        length =
            ZSTD_compress(writer->frame, sizeof writer->frame, bytes, length, COMPRESSION_LEVEL);
        bytes = writer->frame;
        if (ZSTD_isError(length)) /* The frame has room for any input. */
            memory_exhausted();
    }
    if (writer->out)
        fwrite(bytes, 1, length, writer->out);
    else
        writer->checksum = crc32_z(writer->checksum, bytes, length);
    writer->length += length;
    writer->buffered = 0;
}

static void put(struct writer *writer, const void *bytes, size_t length)
{
    writer->section_bytes += length;
    for (size_t done = 0; done < length;) {
        if (writer->buffered == BUFFER_SIZE)
            flush(writer);
        size_t room = BUFFER_SIZE - writer->buffered;
        size_t part = length - done < room ? length - done : room;
        memcpy(writer->buffer + writer->buffered, (const char *)bytes + done, part);
        writer->buffered += part;
        done += part;
    }
}

/* Texts are numbered in statements of their own, since initialisers run in no fixed order. */
static void put_process(struct writer *writer, const struct process *process)
{
    struct sealed_process record = {
        .pid = process->pid,
        .rank = process->rank,
        .mode = process->mode,
        .sample = process->sample,
        .flags = (process->complete ? SEALED_COMPLETE : 0) |
                 (process->could_not_grow ? SEALED_COULD_NOT_GROW : 0) |
                 (process->has_timeline ? SEALED_HAS_TIMELINE : 0) |
                 (process->is_lean ? SEALED_LEAN : 0) |
                 (process->sampled_on_ticks ? SEALED_SAMPLED_ON_TICKS : 0),
        .ending = process->ending == ENDING_RUNNING ? ENDING_SNAPSHOT : process->ending,
        .end_code = process->end_code,
        .resets = process->resets,
        .started_unix_ns = process->started_unix_ns,
        .started_monotonic_ns = process->started_monotonic_ns,
        .duration_ns = process->duration_ns,
        .user_ns = process->user_ns,
        .system_ns = process->system_ns,
        .uncovered_ns = process->uncovered_ns,
        .unrecorded_ns = process->unrecorded_ns,
        .peak_rss_bytes = process->peak_rss_bytes,
        .hook_inside_ps = process->hook_inside_ps,
        .hook_outside_ps = process->hook_outside_ps};
    record.run = text_number(writer, process->run);
    record.host = text_number(writer, process->host);
    put(writer, &record, sizeof record);
}

static uint32_t process_number(const struct writer *writer, const struct process *process)
{
    return (uint32_t)(process - writer->profile->processes.items);
}

static void put_attribute(struct writer *writer, const struct process *process, uint32_t kind,
                          text_id key, uint64_t value)
{
    struct sealed_attribute record = {process_number(writer, process), kind,
                                      text_number(writer, key), 0, value};
    put(writer, &record, sizeof record);
}

static void put_attributes(struct writer *writer, const struct process *process)
{
    ARRAY_EACH(word, process->command)
        put_attribute(writer, process, SEALED_ARGUMENT, *word, 0);
    ARRAY_EACH(key, process->metrics)
        put_attribute(writer, process, SEALED_METRIC, *key, 0);
    ARRAY_EACH(sentence, process->warnings)
        put_attribute(writer, process, SEALED_WARNING, *sentence, 0);
    ARRAY_EACH(pair, process->metadata)
        put_attribute(writer, process, SEALED_METADATA, pair->key,
                      text_number(writer, pair->value));
    ARRAY_EACH(entry, process->dropped)
        put_attribute(writer, process, SEALED_DROPPED, entry->key, entry->count);
}

static void put_threads(struct writer *writer, const struct process *process)
{
    ARRAY_EACH(thread, process->threads) {
        struct sealed_thread record = {.process = process_number(writer, process),
                                       .kind = thread->kind,
                                       .tid = thread->tid,
                                       .merged = thread->merged,
                                       .name = text_number(writer, thread->name),
                                       .nodes = thread->nodes.count,
                                       .amounts = thread->amounts.count,
                                       .records = thread->records.count,
                                       .lines = thread->lines.count,
                                       .locks = thread->locks.count,
                                       .events = thread->events.count};
        put(writer, &record, sizeof record);
    }
}

static void put_nodes(struct writer *writer, const struct thread *thread)
{
    ARRAY_EACH(node, thread->nodes) {
        struct sealed_node record = {.parent = node->parent,
                                     .symbol = number_of(&writer->symbols, node->symbol) - 1,
                                     .flags = node->flags,
                                     .tag_type = node->tag_type,
                                     .tag_bits = datum_bits(writer, node->tag_type, node->tag_bits),
                                     .calls = node->calls,
                                     .timed_calls = node->timed_calls,
                                     .samples = node->samples,
                                     .self_wall_ns = node->self_wall_ns,
                                     .self_wait_ns = node->self_wait_ns,
                                     .untimed_wall_ns = node->untimed_wall_ns,
                                     .min_ns = node->min_ns,
                                     .max_ns = node->max_ns,
                                     .overhead_ns = node->overhead_ns};
        put(writer, &record, sizeof record);
    }
}

static void put_amounts(struct writer *writer, const struct thread *thread)
{
    for (uint32_t node = 0; node < thread->nodes.count; node++) {
        for (uint32_t link = thread->nodes.items[node].amounts; link;) {
            const struct amount *amount = &thread->amounts.items[link - 1];
            struct sealed_value record = {node, amount->kind, amount->key, 0, amount->value};
            if (amount->kind != AMOUNT_LATENCY)
                record.key = text_number(writer, amount->key);
            put(writer, &record, sizeof record);
            link = amount->next;
        }
    }
}

static void put_records(struct writer *writer, const struct thread *thread)
{
    for (uint32_t node = 0; node < thread->nodes.count; node++) {
        for (uint32_t link = thread->nodes.items[node].records; link;) {
            const struct record *item = &thread->records.items[link - 1];
            struct sealed_value record = {node, item->value.type, text_number(writer, item->key), 0,
                                          0};
            record.value = datum_bits(writer, item->value.type, item->value.bits);
            put(writer, &record, sizeof record);
            link = item->next;
        }
    }
}

static void put_lines(struct writer *writer, const struct thread *thread)
{
    ARRAY_EACH(line, thread->lines) {
        struct sealed_line record = {.node = line->node,
                                     .file = text_number(writer, line->file),
                                     .line = line->line,
                                     .samples = line->samples,
                                     .wall_ns = line->wall_ns,
                                     .wait_ns = line->wait_ns};
        put(writer, &record, sizeof record);
    }
}

static void put_locks(struct writer *writer, const struct thread *thread)
{
    ARRAY_EACH(lock, thread->locks) {
        struct sealed_lock record = {.node = lock->node,
                                     .held = lock->held,
                                     .address = lock->address,
                                     .contentions = lock->contentions,
                                     .wait_ns = lock->wait_ns};
        record.name = text_number(writer, lock->name);
        record.kind = text_number(writer, lock->kind);
        put(writer, &record, sizeof record);
    }
}

static void put_events(struct writer *writer, const struct thread *thread)
{
    ARRAY_EACH(event, thread->events) {
        struct sealed_event record = {.kind = event->kind,
                                      .flags = event->flags,
                                      .parent = event->parent,
                                      .node = event->node,
                                      .start_ns = event->start_ns};
        if (event->kind == EVENT_CALL) {
            record.call.wall_ns = event->wall_ns;
            record.call.cpu_ns = event->cpu_ns;
        } else {
            record.value_type = event->value_type;
            record.point.value_bits = datum_bits(writer, event->value_type, event->value_bits);
            record.point.name = text_number(writer, event->name);
            record.point.unit = text_number(writer, event->unit);
        }
        put(writer, &record, sizeof record);
    }
}

static void put_symbols(struct writer *writer)
{
    ARRAY_EACH(item, writer->symbols.items) {
        const struct symbol *symbol = &writer->profile->symbols.items[*item];
        struct sealed_symbol record = {
            .line = symbol->line, .kind = symbol->kind, .address = symbol->address};
        record.name = text_number(writer, symbol->name);
        record.mangled = text_number(writer, symbol->mangled);
        if (symbol->shown_name != symbol->name)
            record.shown_name = text_number(writer, symbol->shown_name);
        record.module = text_number(writer, symbol->module);
        record.file = text_number(writer, symbol->file);
        put(writer, &record, sizeof record);
    }
}

static void put_text_lengths(struct writer *writer)
{
    ARRAY_EACH(id, writer->texts.items) {
        uint32_t length = (uint32_t)profile_text_length(writer->profile, *id);
        put(writer, &length, sizeof length);
    }
}

static void put_text_bytes(struct writer *writer)
{
    ARRAY_EACH(id, writer->texts.items)
        put(writer, profile_text(writer->profile, *id), profile_text_length(writer->profile, *id));
}

/* A section is written once, for each process, or for each thread. */
static const struct section_writer {
    void (*once)(struct writer *writer);
    void (*of_process)(struct writer *writer, const struct process *process);
    void (*of_thread)(struct writer *writer, const struct thread *thread);
} section_writers[SEALED_SECTION_END] = {
    [SEALED_PROCESSES] = {.of_process = put_process},
    [SEALED_ATTRIBUTES] = {.of_process = put_attributes},
    [SEALED_THREADS] = {.of_process = put_threads},
    [SEALED_NODES] = {.of_thread = put_nodes},
    [SEALED_AMOUNTS] = {.of_thread = put_amounts},
    [SEALED_RECORDS] = {.of_thread = put_records},
    [SEALED_LINES] = {.of_thread = put_lines},
    [SEALED_LOCKS] = {.of_thread = put_locks},
    [SEALED_EVENTS] = {.of_thread = put_events},
    [SEALED_SYMBOLS] = {.once = put_symbols},
    [SEALED_TEXTS] = {.once = put_text_lengths},
    [SEALED_TEXT_BYTES] = {.once = put_text_bytes},
};

static void put_section(struct writer *writer, const struct section_writer *how)
{
    writer->section_bytes = 0;
    writer->may_compress = how->of_thread != NULL;
    if (how->once)
        how->once(writer);
    ARRAY_EACH(process, writer->profile->processes) {
        if (how->of_process)
            how->of_process(writer, process);
        for (uint32_t i = 0; how->of_thread && i < process->threads.count; i++)
            how->of_thread(writer, &process->threads.items[i]);
    }
    flush(writer);
}

struct front {
    struct file_header header;
    struct file_section sections[SECTIONS];
};

static void put_body(struct writer *writer, struct front *front)
{
    writer->length = sizeof *front;
    for (uint32_t type = 1; type < SEALED_SECTION_END; type++) {
        uint64_t start = writer->length;
        put_section(writer, &section_writers[type]);
        uint32_t size = sealed_record_size(type);
        front->sections[type - 1] =
            (struct file_section){type | (is_compressing(writer) ? FILE_SECTION_COMPRESSED : 0),
                                  size, start, writer->section_bytes / size};
    }
}

static struct file_header make_header(const struct profile *profile, uint64_t length)
{
    struct file_header header = {.form = FILE_SEALED, .length = length, .section_count = SECTIONS};
    memcpy(header.magic, FILE_MAGIC, sizeof header.magic);
    text_id run = profile->processes.count ? profile->processes.items[0].run : NO_TEXT;
    ARRAY_EACH(process, profile->processes) {
        if (process->run != run)
            run = NO_TEXT;
        if (process->started_unix_ns > header.started_unix_ns)
            header.started_unix_ns = process->started_unix_ns;
    }
    memcpy(header.run, profile_text(profile, run),
           strnlen(profile_text(profile, run), sizeof header.run));
    return header;
}

/* A reader of version 1 would take what it does not know for damage. */
static uint32_t lowest_version(const struct writer *writer, const struct front *front)
{
    bool is_plain = true;
    for (size_t i = 0; i < SECTIONS; i++)
        is_plain &= !(front->sections[i].type & FILE_SECTION_COMPRESSED);
    ARRAY_EACH(symbol, writer->symbols.items)
        is_plain &= writer->profile->symbols.items[*symbol].kind <= SYMBOL_MARKER;
    return is_plain ? FILE_VERSION_PLAIN : FILE_VERSION_NEWEST;
}

void sealed_write(const struct profile *profile, FILE *out)
{
    struct writer *writer = allocate(1, sizeof *writer);
    writer->profile = profile;
    writer->texts.numbers = allocate((size_t)profile->texts.count + 1, sizeof(uint32_t));
    writer->symbols.numbers = allocate(profile->symbols.count, sizeof(uint32_t));

    struct front front;
    put_body(writer, &front);
    front.header = make_header(profile, writer->length);
    front.header.version = lowest_version(writer, &front);
    front.header.checksum =
        (uint32_t)crc32_combine(crc32_z(0, (const Bytef *)&front, sizeof front), writer->checksum,
                                (z_off_t)(writer->length - sizeof front));
    fwrite(&front, sizeof front, 1, out);
    writer->out = out;
    put_body(writer, &front);

    free(writer->texts.numbers);
    free(writer->texts.items.items);
    free(writer->symbols.numbers);
    free(writer->symbols.items.items);
    free(writer);
}
