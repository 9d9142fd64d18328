#include "shim/core/annotations.h"

#include "shim/core/adaptive/callers.h"
#include "shim/core/feature.h"
#include "shim/core/fibers.h"
#include "shim/core/frames.h"
#include "shim/file/notes.h"

static bool records_off;

void annotations_enable(int enabled)
{
    __atomic_store_n(&records_off, !enabled, __ATOMIC_RELAXED);
}

int annotations_enabled(void)
{
    return !__atomic_load_n(&records_off, __ATOMIC_RELAXED);
}

static bool has_bytes(struct treeprof_value value)
{
    return value.type == TREEPROF_TYPE_STRING || value.type == TREEPROF_TYPE_BYTES;
}

struct treeprof_value value_measured(struct track *track, struct treeprof_value value,
                                     uint32_t limit)
{
    const char *bytes = (const char *)value.bits;
    if (!has_bytes(value))
        return value;
    if (!bytes && value.type == TREEPROF_TYPE_BYTES)
        return (struct treeprof_value){(uintptr_t) "", value.type, 0};
    if (!bytes)
        return (struct treeprof_value){(uintptr_t) "(null)", value.type, sizeof "(null)" - 1};
    if (value.type == TREEPROF_TYPE_STRING && value.length == TREEPROF_UNTIL_NUL)
        for (value.length = 0; value.length <= limit && bytes[value.length];)
            value.length++;
    if (value.length > limit) {
        value.length = limit;
        /* Not in the middle of a UTF-8 character. */
        while (value.type == TREEPROF_TYPE_STRING && value.length > limit - 3 &&
               (bytes[value.length] & 0xc0) == 0x80)
            value.length--;
        tree_drop(track->tree, LIVE_DROPPED_CUT_VALUES, !track->suppressed);
    }
    return value;
}

struct identity tagged_identity(struct track *track, uint64_t key, struct treeprof_value tag)
{
    if (tag.type == TREEPROF_TYPE_UNSIGNED && (int64_t)tag.bits >= 0)
        tag.type = TREEPROF_TYPE_SIGNED;
    if (tag.type == TREEPROF_TYPE_NONE || tag.type > TREEPROF_TYPE_STRING)
        return untagged(key);
    key |= live_key(0, 0, tag.type);
    if (tag.type != TREEPROF_TYPE_STRING)
        return (struct identity){.key = key, .tag = tag.bits};
    tag = value_measured(track, tag, TAG_LENGTH_LIMIT);
    const char *bytes = (const char *)tag.bits;
    return (struct identity){key, string_hash(bytes, tag.length), bytes, tag.length};
}

/* Of the function or span that the annotation is written in, as far as the stack tells. */
static struct live_node *annotated_node(struct thread *thread, uintptr_t pc)
{
    struct live_node *node = callers_node_from(thread, pc);
    while (node && live_key_kind(node->key) == LIVE_NODE_CALL_SITE)
        node = node->parent;
    return node;
}

/* Also marks the node, so that neither adaptive mode nor `suggest` takes its function away. */
static struct thread *enter_to_annotate(uintptr_t sp, uintptr_t pc, struct live_node **node)
{
    struct thread *thread = thread_enter(sp);
    if (thread) {
        fibers_follow_return(thread, sp);
        *node = annotated_node(thread, pc);
        if (!*node || !((*node)->flags & LIVE_NODE_ANNOTATED))
            adaptive_protect(thread->track);
        if (*node)
            (*node)->flags |= LIVE_NODE_ANNOTATED;
    }
    return thread;
}

void annotate_tag(struct treeprof_value tag)
{
    struct live_node *node;
    struct thread *thread = enter_to_annotate(CALLER_SP(), CALLER_PC(), &node);
    if (!thread)
        return;
    struct track *track = thread->track;
    uint64_t key = track->top->key;
    /* A retired function has no frame to move. */
    if (track->top == track->frames || node != track->top->node) {
        tree_drop(track->tree, LIVE_DROPPED_ANNOTATIONS, !thread->stopped);
    } else if (!track->suppressed) {
        key = live_key(live_key_kind(key), live_key_address(key), 0);
        frames_retag(thread, tagged_identity(track, key, tag));
    }
    thread_leave(thread);
}

static bool keep_record(struct track *track, struct live_node *node, const char *key,
                        struct treeprof_value value)
{
    if (node->record_count >= LIVE_RECORDS_PER_NODE)
        return false;
    struct live_record record = {
        .key = intern_text(&track->slab, key), .bits = value.bits, .type = value.type};
    if (has_bytes(value))
        record.bits = (uintptr_t)intern_bytes(&track->slab, (const void *)value.bits, value.length);
    return record.key && (record.bits || !has_bytes(value)) &&
           node_add_record(track, node, &record);
}

void annotate_record(const char *key, struct treeprof_value value)
{
    struct live_node *node;
    struct thread *thread = enter_to_annotate(CALLER_SP(), CALLER_PC(), &node);
    if (!thread)
        return;
    if (thread_is_recording(thread) && annotations_enabled()) {
        key = key ? key : "(null)";
        /* A record that nothing will keep need not be measured. */
        if (features[0] || node->record_count < LIVE_RECORDS_PER_NODE)
            value = value_measured(thread->track, value, VALUE_LENGTH_LIMIT);
        if (!keep_record(thread->track, node, key, value))
            tree_drop(thread->track->tree, LIVE_DROPPED_RECORDS, 1);
        FEATURES(recorded, thread, key, value);
    }
    thread_leave(thread);
}

static struct live_amount *find_counter(struct track *track, struct live_node *node,
                                        const char *key)
{
    struct live_amount like = {.kind = LIVE_AMOUNT_COUNTER, .name = intern_text(&track->slab, key)};
    if (!like.name)
        return NULL;
    for (struct live_amount *amount = node->amounts; amount; amount = amount->next)
        if (amount->kind == like.kind && amount->name == like.name &&
            amount->detail == (uintptr_t)key)
            return amount;
    /* `detail` caches the literal's address. A new counter lacks that, and dlclose clears it. */
    struct live_amount *amount = node_amount(track, node, &like);
    if (amount)
        amount->detail = (uintptr_t)key;
    return amount;
}

static NEVER_INLINE void count_slow(const char *key, uint64_t delta, uintptr_t sp, uintptr_t pc)
{
    struct live_node *node;
    struct thread *thread = enter_to_annotate(sp, pc, &node);
    if (!thread)
        return;
    if (thread_is_recording(thread) && annotations_enabled()) {
        struct live_amount *amount = find_counter(thread->track, node, key ? key : "(null)");
        if (!amount) {
            tree_drop(thread->track->tree, LIVE_DROPPED_ANNOTATIONS, 1);
        } else if (amount->value + delta < delta) {
            amount->value = UINT64_MAX;
            tree_drop(thread->track->tree, LIVE_DROPPED_SATURATED_COUNTERS, 1);
        } else {
            amount->value += delta;
        }
    }
    thread_leave(thread);
}

ALWAYS_INLINE bool count_fast(const struct frame *top, const char *key, uint64_t delta)
{
    for (struct live_amount *amount = top->node->amounts; amount; amount = amount->next) {
        if (amount->detail == (uintptr_t)key && amount->kind == LIVE_AMOUNT_COUNTER) {
            if (amount->value + delta < delta || !key || !top->sp)
                return false;
            amount->value += delta;
            return true;
        }
    }
    return false;
}

void annotate_count(const char *key, uint64_t delta)
{
    struct thread *thread = this_thread;
    if (likely(thread && annotations_enabled())) {
        uint64_t state = hook_begin(thread, CALLER_SP());
        uint64_t path = hook_path(thread, state);
        bool done = path_records(path) &&
                    (path != PATH_ADAPTIVE || callers_are_known(CALLER_PC())) &&
                    count_fast(thread->track->top, key, delta);
        if (likely(done))
            cost_add(&thread->cost, thread->track->top->node, WORK_COUNTER);
        hook_end(thread, state);
        if (likely(done))
            return;
    }
    count_slow(key, delta, CALLER_SP(), CALLER_PC());
}

void annotate_metadata(const char *key, const char *value)
{
    struct thread *thread = thread_enter(CALLER_SP());
    if (!thread)
        return;
    struct track *track = thread->track;
    const char *texts[] = {key, value};
    struct live_string *strings[2];
    for (int i = 0; i < 2; i++) {
        struct treeprof_value text = {(uintptr_t)texts[i], TREEPROF_TYPE_STRING,
                                      TREEPROF_UNTIL_NUL};
        text = value_measured(track, text, VALUE_LENGTH_LIMIT);
        strings[i] = intern_bytes(&track->slab, (const void *)text.bits, text.length);
    }
    if (!strings[1] || !note_add_strings(LIVE_NOTE_METADATA, strings[0], strings[1]))
        tree_drop(track->tree, LIVE_DROPPED_ANNOTATIONS, 1);
    thread_leave(thread);
}
