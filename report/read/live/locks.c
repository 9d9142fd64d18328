/* Turns a node's lock amounts into its uses of locks. */
#include "report/model/locks.h"
#include "report/model/names.h"
#include "report/read/live/link_cache.h"
#include "report/read/live/locks.h"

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
struct lock_use locks_identify(struct reading *reading, const struct live_amount *amount)
{
    const char *kind = lock_kind_word((enum lock_type)lock_amount_type(amount->kind));
    struct lock_use use = {.kind = profile_intern(reading->profile, kind),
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
    struct lock_use wanted = locks_identify(reading, amount);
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

/* The thread was still in this wait when the profile ended. */
static void add_unfinished_wait(struct reading *reading, uint32_t node,
                                const struct live_amount *amount)
{
    uint64_t ns = reading_recorded_ns_since(reading, amount->value - 1);
    if (process_has_times(reading->process) && reading->live.sample == SAMPLE_NONE &&
        ns > reading->remainder_wait_ns)
        ns = reading->remainder_wait_ns;
    uint64_t type = lock_amount_type(amount->kind);
    /* Time outside all functions and spans is not in the profile, so neither are its parts. */
    if (reading->placed.count > 1)
        reading_add_metric(reading, node,
                           lock_is_idle(type) ? METRIC_COND_WAIT_NS : METRIC_LOCK_WAIT_NS, ns);
    reading_add_metric(reading, node, METRIC_LOCK_CONTENTIONS, !lock_is_idle(type));
    if (type != LOCK_IDLE)
        add_to_use(find_use(reading, node, false, amount), 1, ns);
}

static uint64_t cache_key(const struct lock_use *use)
{
    return use->address ^ (uint64_t)use->kind << 48;
}

text_id locks_given_name(const struct reading *reading, const struct lock_use *use)
{
    uint64_t name;
    return link_cache_get(reading, cache_key(use), CACHED_LOCK_NAME, &name) ? (text_id)name
                                                                            : NO_TEXT;
}

/* Names a lock that is no variable after the function that waits for it at this node. */
static text_id name_after_user(struct reading *reading, const struct thread *thread,
                               const struct lock_use *use, const char *words)
{
    text_id name = locks_given_name(reading, use);
    if (name)
        return name;
    const struct node *node = &thread->nodes.items[use->node];
    while (node->parent != NO_NODE && symbol_wraps_locking(reading->profile, node->symbol))
        node = &thread->nodes.items[node->parent];
    char *function = symbol_label(reading->profile, node->symbol, NAME_SHORT);
    char *text = format_text("[%s %s]", words, function);
    name = profile_intern(reading->profile, text);
    link_cache_add(reading, cache_key(use), CACHED_LOCK_NAME, name);
    free(function);
    free(text);
    return name;
}

/* Files of release 1.0 note no first use, and their locks go on being shown by address. */
static bool knows_first_uses(const struct reading *reading)
{
    uint64_t ignored;
    return link_cache_get(reading, 0, CACHED_LOCK_NAME, &ignored);
}

void locks_finish_process(struct reading *reading)
{
    if (!knows_first_uses(reading))
        return;
    for (uint32_t held = 0; held <= 1; held++) /* A waiter gives the better name. */
        ARRAY_EACH(thread, reading->process->threads)
            ARRAY_EACH(use, thread->locks)
                if (use->name == NO_TEXT && use->held == held)
                    use->name = name_after_user(reading, thread, use, "used in");
}

void locks_read_amount(struct reading *reading, uint32_t node, const struct live_amount *amount)
{
    uint64_t type = lock_amount_type(amount->kind), figure = lock_amount_figure(amount->kind);
    if (node == NO_NODE || amount->value == 0 || type >= LOCK_TYPES || figure >= LOCK_FIGURES)
        return;
    if (figure == LOCK_BLOCKED) {
        add_unfinished_wait(reading, node, amount);
    } else if (figure == LOCK_FIRST_USE) {
        struct lock_use use = locks_identify(reading, amount);
        use.node = node;
        if (!knows_first_uses(reading))
            link_cache_add(reading, 0, CACHED_LOCK_NAME, NO_TEXT);
        if (use.name == NO_TEXT && !reading->tree_was_reset)
            name_after_user(reading, reading->thread, &use, "first used in");
    } else if (type != LOCK_IDLE && !reading->tree_was_reset) {
        bool held = figure == LOCK_HELD_WAITS || figure == LOCK_HELD_WAIT_NS;
        bool is_count = figure == LOCK_WAITS || figure == LOCK_HELD_WAITS;
        add_to_use(find_use(reading, node, held, amount), is_count ? amount->value : 0,
                   is_count ? 0 : amount->value);
    }
}
