#include "shim/core/adaptive/callers.h"

#include "shim/core/adaptive/walks.h"
#include "shim/core/fibers.h"
#include "shim/core/repair.h"
#include "shim/core/unwind/rule.h"

enum {
    MOST_STEPS = 128,
    MOST_KEYS = 96,
    NEARBY_STACK = 1 << 20,
    /* Recursion would make a new path of each mix of call sites. */
    MOST_CALL_SITES = 1 << 15
};

_Static_assert(2 * MOST_WALK_FRAMES <= MOST_KEYS, "a machine frame gives up to two keys");

/* The nodes that lie between the frame and the callee, innermost first. */
struct chain {
    const struct frame *frame; /* The nearest function's, region's or task's, or the root's. */
    uintptr_t callee, hook_pc; /* 0 unless a function is being entered. */
    bool is_whole;
    uint32_t count;
    uint64_t keys[MOST_KEYS];
};

/* gcc moves unlikely code into a part of its own, which begins with the stack frame in place. */
static bool is_cold_part(uintptr_t start, struct peeker *peeker)
{
#if defined(__x86_64__)
    const int32_t at_entry = sizeof(uintptr_t);
#else
    const int32_t at_entry = 0;
#endif
    struct term sp = rule_at(start, peeker).caller[REGISTER_SP];
    return sp.base != REGISTER_SP || sp.offset != at_entry;
}

/* Only debug data tells which inlined functions are open at an address, so readers look that up. */
ALWAYS_INLINE void add_machine_frame(struct chain *chain, struct machine_frame code, bool has_frame,
                                     struct peeker *peeker)
{
    uintptr_t start = code.start;
    uint64_t state = function_state(start);
    bool is_function = state >> FUNCTION_ENTRY_SHIFT, hides = state & FUNCTION_HIDES;
    if (!is_function && !hides) {
        enum module_build build = adaptive_module_build(code.module);
        hides =
            build > (has_frame ? MODULE_LEAN : MODULE_WITHOUT_HOOKS) && is_cold_part(start, peeker);
    }
    enum live_call_site kind = has_frame || is_function ? LIVE_CALL_IN_PARENT : LIVE_CALL_BELOW;
    if (hides)
        chain->keys[chain->count++] = live_key(LIVE_NODE_CALL_SITE, code.pc, kind);
    if (is_function && state & FUNCTION_RETIRED && !has_frame)
        chain->keys[chain->count++] = start;
}

/* Asking the kernel about each page would cost more than all the rest. */
static struct peeker stack_peeker(const struct track *track, const struct frame *frame,
                                  uintptr_t sp)
{
    uintptr_t outermost = frame > track->frames ? track->frames[1].sp : 0;
    uintptr_t own = frame_flags(frame) & FRAME_OUTLINED ? frame->span_sp : frame->sp;
    uintptr_t known = outermost > own && outermost - sp < NEARBY_STACK ? outermost : own;
    uintptr_t size = (known | (MIN_PAGE_SIZE - sizeof known)) - sp;
    return (struct peeker){.safe_from = sp, .safe_size = size < NEARBY_STACK ? size : 0};
}

/* Whether `rule` was that of the frame's own code. It has been applied to the registers. */
static bool has_left(const struct frame *frame, const struct rule *rule,
                     const struct registers *registers)
{
    if (!frame_is_function(frame))
        return registers->value[REGISTER_SP] > frame->span_sp;
    return registers->value[REGISTER_SP] > frame->sp &&
           (registers->value[REGISTER_PC] == frame->call_site ||
            (!frame->call_site && rule->owner != OWNER_PROFILER));
}

static NEVER_INLINE void apply_rules(struct chain *chain, bool to_root, struct registers registers,
                                     struct peeker *peeker, struct walk *walk)
{
    uintptr_t start = registers.value[REGISTER_SP], skipped = walk->key.skipped;
    bool at_return_address = false;
    for (int steps = 0; steps < MOST_STEPS && chain->count + 2 <= MOST_KEYS; steps++) {
        uintptr_t pc = registers.value[REGISTER_PC] - at_return_address;
        uintptr_t sp = registers.value[REGISTER_SP];
        struct rule rule = rule_at(pc, peeker);
        bool has_caller = rule_apply(&rule, &registers, peeker);
        if (has_caller)
            walk_add_step(walk, &rule, sp - start, registers.value[REGISTER_PC]);
        chain->is_whole = to_root ? !has_caller && rule.owner != OWNER_PROFILER &&
                                        (rule.kind == RULE_OUTERMOST || rule.owner == OWNER_RUNTIME)
                                  : has_caller && has_left(chain->frame, &rule, &registers);
        if (skipped && pc + 1 == skipped) {
            skipped = 0;
            if (chain->is_whole) { /* A dead frame lies where the new one is. */
                chain->is_whole = false;
                return;
            }
        } else if (rule.owner == OWNER_PROGRAM && rule.kind == RULE_CALL) {
            struct machine_frame code = {pc, pc - rule.into_function, rule.module};
            add_machine_frame(chain, code, chain->is_whole, peeker);
            walk_add_frame(walk, code, chain->is_whole);
        }
        if (chain->is_whole || !has_caller)
            return;
        at_return_address = rule.kind == RULE_CALL;
    }
}

/* `skipped` is as in a walk's key. `caller` is the nearest return address that is known, or 0. */
static NEVER_INLINE void unwind(struct chain *chain, struct thread *thread, uintptr_t skipped,
                                uintptr_t caller)
{
    const struct track *track = thread->track;
    const struct frame *frame = track->top;
    while (frame > track->frames && !frame_is_function(frame) &&
           !(frame_flags(frame) & FRAME_OUTLINED))
        frame--;
    struct registers registers = {0};
    registers_capture(&registers);
    uintptr_t sp = registers.value[REGISTER_SP];
    struct peeker peeker = stack_peeker(track, frame, sp);
    chain->frame = frame;
    chain->count = 0;

    bool to_root = frame == track->frames, to_function = !to_root && frame_is_function(frame);
    struct walk_key key = {frame->sp - sp, frame->call_site, skipped, modules_version()};
    struct walk *walk;
    chain->is_whole =
        walk_find(thread, key, caller + skipped + key.call_site, sp, &peeker, &walk) && to_function;
    if (chain->is_whole) {
        for (unsigned i = 0; i < walk->frame_count; i++)
            add_machine_frame(chain, walk->frames[i],
                              walk->ends_in_frame && i + 1 == walk->frame_count, &peeker);
        return;
    }
    walk_begin(walk, key, to_function);
    apply_rules(chain, to_root, registers, &peeker, walk);
    if (chain->is_whole)
        walk_keep(walk);
}

/* A span that a retired function began has that function above it already. */
static void skip_callers_of_spans(struct chain *chain, const struct live_node *top)
{
    uint32_t skipped = chain->count;
    for (uint32_t i = chain->count; i-- > 0;) {
        if (live_key_kind(chain->keys[i]) == LIVE_NODE_CALL_SITE)
            continue;
        const struct live_node *node = top;
        while (node && node != chain->frame->node && node->key != chain->keys[i])
            node = node->parent;
        if (!node || node == chain->frame->node)
            break;
        skipped = i;
    }
    chain->count = skipped;
}

static struct live_node *call_site_node(struct track *track, struct live_node *parent,
                                        struct identity identity)
{
    struct live_node *node = tree_find(track, parent, identity);
    if (!node && !(parent->flags & LIVE_NODE_FLAT) && track->call_sites < MOST_CALL_SITES) {
        node = tree_child(track, parent, identity);
        track->call_sites++;
    }
    return node ? node : frames_gap_node(track, parent);
}

static struct live_node *node_of(struct track *track, struct chain *chain)
{
    struct live_node *node = track->top->node;
    if (!chain->is_whole)
        node = frames_gap_node(track, node);
    else if (track->top != chain->frame)
        skip_callers_of_spans(chain, node);
    for (uint32_t i = chain->count; i-- > 0 && !(node->flags & LIVE_NODE_FLAT);) {
        struct identity identity = untagged(chain->keys[i]);
        if (live_key_kind(identity.key) == LIVE_NODE_CALL_SITE) {
            identity.tag = live_key_address(identity.key) + 1 == chain->hook_pc ? chain->callee : 0;
            node = call_site_node(track, node, identity);
        } else {
            struct live_node *known = tree_find(track, node, identity);
            node = known ? known : tree_callee(track, node, identity);
            if (!(node->flags & (LIVE_NODE_COUNTED | LIVE_NODE_RETIRED)))
                adaptive_flag_node(node, function_state(identity.key));
        }
    }
    return node;
}

static bool makes_nodes(const struct track *track)
{
    return track->top->node && !track->suppressed;
}

struct live_node *callers_search(struct thread *thread, uintptr_t pc)
{
    if (!makes_nodes(thread->track) || (pc && adaptive_home(pc) && adaptive_is_top_frames_code(pc)))
        return thread->track->top->node;
    struct chain chain;
    chain.callee = chain.hook_pc = 0;
    unwind(&chain, thread, 0, pc);
    return node_of(thread->track, &chain);
}

struct live_node *callers_of_call(struct thread *thread, uintptr_t function, struct origin origin)
{
    fibers_follow_return(thread, origin.sp);
    struct track *track = thread->track;
    uint64_t site_state = table_get(&adaptive->sites, origin.pc);
    uintptr_t callers_pc = adaptive_callers_pc(site_state, origin);
    adaptive_home(callers_pc);
    if (adaptive_is_top_frames_code(callers_pc) || !makes_nodes(track)) {
        repair_before_call(thread, function, origin);
        return track->top->node;
    }
    struct chain chain;
    chain.callee = function;
    chain.hook_pc = origin.pc;
    bool is_inlined = site_state & SITE_INLINED;
    uintptr_t skipped = is_inlined ? 0 : origin.pc;
    unwind(&chain, thread, skipped, callers_pc);
    /* To have found the top frame on the stack proves it alive, unless this call shares it. */
    if (!chain.is_whole || (is_inlined && origin.sp >= track->top->sp)) {
        const struct frame *top = track->top;
        repair_before_call(thread, function, origin);
        if (track->top != top)
            unwind(&chain, thread, skipped, callers_pc);
    }
    return makes_nodes(track) ? node_of(track, &chain) : track->top->node;
}
