/* Turns a node's lock amounts into its uses of locks. */
#include "format/locks.h"
#include "format/control.h"
#include "report/read/live/reading.h"

#include <inttypes.h>
#include <stdlib.h>

static text_id variable_name(struct reading *reading, const struct read_module *module,
                             uint64_t address)
{
    uint64_t offset = 0;
    const char *variable =
        module->symbols ? symbol_module_variable(module->symbols, address, &offset) : NULL;
    if (!variable || offset == 0)
        return profile_intern(reading->profile, variable);
    char *text = format_text("%s+%" PRIu64, variable, offset);
    text_id name = profile_intern(reading->profile, text);
    free(text);
    return name;
}

/* A lock in a module goes by its address in the ELF file, which is the same in every process. */
static struct lock_use identify(struct reading *reading, const struct live_amount *amount)
{
    static const char *const kinds[] = {"mutex", "rwlock", "semaphore"};
    struct lock_use use = {
        .kind = profile_intern(reading->profile, kinds[lock_amount_type(amount->kind)]),
        .address = amount->detail};
    if (amount->detail == LOCK_OTHERS) {
        use.name = profile_intern(reading->profile, "[other locks]");
    } else if (amount->module) {
        struct read_module module = reading_module(reading, amount->module);
        use.name = variable_name(reading, &module, amount->detail - module.bias);
        if (use.name != NO_TEXT)
            use.address -= module.bias;
    }
    return use;
}

static struct lock_use *find_use(struct reading *reading, uint32_t node, bool held,
                                 const struct live_amount *amount)
{
    /* A lock's figures were made together, so they lie close. A second entry does no harm. */
    enum {
        NEARBY = 256
    };
    struct lock_use wanted = identify(reading, amount);
    wanted.node = node;
    wanted.held = held;
    struct thread *thread = reading->thread;
    for (uint32_t back = 1; back <= thread->locks.count && back <= NEARBY; back++) {
        struct lock_use *use = &thread->locks.items[thread->locks.count - back];
        if (use->node != node)
            break;
        if (use->held == wanted.held && use->kind == wanted.kind && use->name == wanted.name &&
            use->address == wanted.address)
            return use;
    }
    struct lock_use *use = ARRAY_ADD(thread->locks);
    *use = wanted;
    return use;
}

static void add_to_use(struct lock_use *use, uint64_t contentions, uint64_t wait_ns)
{
    use->contentions = add_saturating(use->contentions, contentions);
    use->wait_ns = add_saturating(use->wait_ns, wait_ns);
}

static uint64_t recorded_ns_since(const struct reading *reading, uint64_t since)
{
    const struct live_control *control = &reading->live.control;
    uint64_t end = control_recording_time(control, reading->end_ticks);
    since = since > control->reset_at ? since : control->reset_at;
    return end > since ? reading_ns(reading, end - since) : 0;
}

/* The thread was still in this wait when the profile ended. */
static void add_unfinished_wait(struct reading *reading, uint32_t node,
                                const struct live_amount *amount)
{
    uint64_t ns = recorded_ns_since(reading, amount->value - 1);
    if (process_has_times(reading->process) && reading->live.sample == SAMPLE_NONE &&
        ns > reading->remainder_wait_ns)
        ns = reading->remainder_wait_ns;
    if (lock_amount_type(amount->kind) == LOCK_IDLE) {
        reading_add_metric(reading, node, METRIC_COND_WAIT_NS, ns);
        return;
    }
    /* Time outside all functions and spans is not in the profile, so neither are its parts. */
    if (reading->placed.count > 1)
        reading_add_metric(reading, node, METRIC_LOCK_WAIT_NS, ns);
    reading_add_metric(reading, node, METRIC_LOCK_CONTENTIONS, 1);
    add_to_use(find_use(reading, node, false, amount), 1, ns);
}

void locks_read_amount(struct reading *reading, uint32_t node, const struct live_amount *amount)
{
    uint64_t type = lock_amount_type(amount->kind), figure = lock_amount_figure(amount->kind);
    if (node == NO_NODE || amount->value == 0 || type >= LOCK_TYPES || figure >= LOCK_FIGURES)
        return;
    if (figure == LOCK_BLOCKED) {
        add_unfinished_wait(reading, node, amount);
    } else if (type != LOCK_IDLE && !reading->tree_was_reset) {
        bool held = figure == LOCK_HELD_WAITS || figure == LOCK_HELD_WAIT_NS;
        bool is_count = figure == LOCK_WAITS || figure == LOCK_HELD_WAITS;
        add_to_use(find_use(reading, node, held, amount), is_count ? amount->value : 0,
                   is_count ? 0 : amount->value);
    }
}
