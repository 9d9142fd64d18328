#include "shim/features/sampling/stack.h"

#include "shim/features/sampling/frame_pointer.h"
#include "shim/os/settings.h"

#define NO_BOUNDARY UINTPTR_MAX

enum {
    MOST_DEAD_FRAMES = 256,
    NEARBY_ANCESTOR = 8
};

enum walk_end {
    WALK_GOES_ON,
    WALK_AT_BOUNDARY,
    WALK_AT_OUTERMOST,
    WALK_TRUNCATED
};

struct walk {
    struct sample_stack *stack;
    struct stack_origin *origin;
    uintptr_t boundary; /* An address in the innermost instrumented frame. */
    uint32_t room;
    uint32_t count_to_program; /* Up to the outermost frame so far that is not libc's. */
    uint32_t count_before_last;
    bool at_return_address;
    bool has_caller; /* The registers are those of the last frame's caller. */
};

static uint64_t truncation_key(void)
{
    return live_key(LIVE_NODE_MARKER, LIVE_MARKER_TRUNCATED, 0);
}

static bool is_truncated(const struct sample_stack *stack)
{
    return stack->count > 0 && stack->frames[stack->count - 1].key == truncation_key();
}

static bool lies_in(const stack_t *stack, uintptr_t address)
{
    return address - (uintptr_t)stack->ss_sp < stack->ss_size;
}

/* Addresses on a signal stack say nothing about a frame on another stack. */
static bool is_beyond_boundary(const struct walk *walk, uintptr_t sp, uintptr_t end)
{
    const stack_t *signal_stack = &walk->origin->signal_stack;
    return end > walk->boundary &&
           (!lies_in(signal_stack, sp) || lies_in(signal_stack, walk->boundary));
}

static void add_frame(struct walk *walk, uintptr_t pc, const struct rule *rule)
{
    struct sample_stack *stack = walk->stack;
    walk->count_before_last = walk->count_to_program;
    if (rule->owner == OWNER_PROFILER) {
        stack->in_profiler |= stack->count == 0;
        return;
    }
    if (rule->kind == RULE_SIGNAL && stack->count > 0)
        return;
    stack->frames[stack->count++] = (struct stack_frame){
        live_key(LIVE_NODE_SAMPLED, live_key_address(pc), 0), rule->into_function, rule->module};
    if (rule->owner == OWNER_PROGRAM)
        walk->count_to_program = stack->count;
}

/* makecontext has a coroutine return to the very first byte of a function of libc. */
static bool ends_coroutine(const struct walk *walk, uintptr_t pc, const struct rule *rule)
{
    if (!walk->at_return_address || rule->kind != RULE_NONE || rule->owner != OWNER_RUNTIME)
        return false;
    struct rule next = rule_at(pc + 1, &walk->origin->peeker);
    return next.kind != RULE_NONE && next.into_function == 0;
}

static enum walk_end step(struct walk *walk)
{
    struct registers *registers = &walk->origin->registers;
    struct peeker *peeker = &walk->origin->peeker;
    uintptr_t pc = registers->value[REGISTER_PC] - walk->at_return_address;
    uintptr_t sp = registers->value[REGISTER_SP];
    struct rule rule = rule_at(pc, peeker);
    add_frame(walk, pc, &rule);
    if (rule.kind == RULE_OUTERMOST || ends_coroutine(walk, pc, &rule))
        return WALK_AT_OUTERMOST;
    /* It or its direct callee may have overwritten the caller. The hooks still place the sample. */
    if (rule.lands_exceptions && walk->stack->count <= 2 && walk->boundary != NO_BOUNDARY)
        return WALK_TRUNCATED;

    if (rule.caller[REGISTER_SP].base == REGISTER_FP && !registers->value[REGISTER_FP])
        registers->value[REGISTER_FP] = frame_pointer_recover(pc - rule.into_function, sp, peeker);
    walk->has_caller = rule_apply(&rule, registers, peeker);
    if (!walk->has_caller)
        return sp == walk->boundary ? WALK_AT_BOUNDARY : WALK_TRUNCATED;
    if (rule.kind == RULE_CALL && is_beyond_boundary(walk, sp, registers->value[REGISTER_SP]))
        return WALK_AT_BOUNDARY;
    walk->at_return_address = rule.kind == RULE_CALL;
    bool goes_on = registers->value[REGISTER_PC] && walk->stack->count < walk->room;
    return goes_on ? WALK_GOES_ON : WALK_TRUNCATED;
}

/* A frame that was opened while recording was stopped has no node yet. */
static const struct frame *innermost_recorded(const struct track *track)
{
    const struct frame *frame = track->top;
    while (frame > track->frames && !frame->node)
        frame--;
    return frame;
}

static uint32_t room_below(const struct live_node *node)
{
    uint64_t limit = settings.options.max_depth;
    uint64_t room = limit > node->depth ? limit - node->depth : 1;
    return room < STACK_FRAME_LIMIT ? (uint32_t)room : STACK_FRAME_LIMIT;
}

static enum walk_end walk_to_boundary(struct walk *walk)
{
    enum walk_end end = WALK_GOES_ON;
    for (int steps = 0; end == WALK_GOES_ON; steps++)
        end = steps < 2 * STACK_FRAME_LIMIT ? step(walk) : WALK_TRUNCATED;
    return end;
}

/* Whether the machine frame at which the walk ended is this function's. */
static bool ended_in(const struct walk *walk, const struct frame *frame)
{
    return !frame->call_site || walk->origin->registers.value[REGISTER_PC] == frame->call_site;
}

/*
 * Until the next hook, the top frames may be of functions that an exception or a jump has left.
 * This walks on to the first that is alive. If there is none, the walk has gone astray.
 */
static enum walk_end pass_dead_frames(struct walk *walk, const struct track *track,
                                      const struct frame *top)
{
    struct sample_stack *stack = walk->stack;
    uint32_t count = stack->count;
    for (const struct frame *frame = top - 1;
         frame > track->frames && top - frame < MOST_DEAD_FRAMES; frame--) {
        if (!frame_is_function(frame) || !frame->node)
            continue;
        walk->boundary = frame->sp;
        walk->at_return_address = true;
        if (walk->origin->registers.value[REGISTER_SP] <= frame->sp &&
            (stack->count >= walk->room || walk_to_boundary(walk) != WALK_AT_BOUNDARY ||
             !walk->has_caller))
            break;
        if (!ended_in(walk, frame))
            continue;
        /* The hooks time the dead frame. Readers share that out, and look a few nodes up for the
         * caller. */
        if (settings.options.sample != SAMPLE_NONE ||
            top->node->depth - frame->node->depth > NEARBY_ANCESTOR)
            stack->below = frame->node;
        return WALK_AT_BOUNDARY;
    }
    stack->count = count;
    return WALK_TRUNCATED;
}

void stack_walk(struct sample_stack *stack, const struct track *track, struct stack_origin *origin)
{
    const struct frame *frame = innermost_recorded(track);
    struct walk walk = {.stack = stack, .origin = origin, .boundary = NO_BOUNDARY};
    if (frame != track->frames)
        walk.boundary = frame_is_function(frame) ? frame->sp : frame->span_sp;
    stack->below = frame->node ? frame->node : track->tree->root;
    stack->count = 0;
    stack->in_profiler = false;
    walk.room = room_below(stack->below);

    enum walk_end end = walk_to_boundary(&walk);
    if (end == WALK_AT_BOUNDARY && walk.has_caller && frame_is_function(frame) &&
        !ended_in(&walk, frame))
        end = pass_dead_frames(&walk, track, frame);
    if (end == WALK_AT_OUTERMOST && walk.boundary == NO_BOUNDARY) {
        /* The tree starts at main or the thread's function, as an instrumented program's does. */
        if (walk.count_before_last > 0)
            stack->count = walk.count_before_last;
    } else if (end != WALK_AT_BOUNDARY) {
        stack->frames[stack->count++] = (struct stack_frame){.key = truncation_key()};
    }
}

void node_add_samples(struct live_node *node, struct sample_weight weight, bool is_overhead)
{
    node->self_ticks += weight.ticks;
    node->wait_ticks += weight.wait_ticks;
    if (is_overhead && weight.ticks)
        node->slow_ticks += weight.ticks - weight.wait_ticks;
    else if (is_overhead && live_key_kind(node->key) == LIVE_NODE_SAMPLED)
        node->hook_samples += weight.samples;
    node->samples += weight.samples;
}

struct live_node *stack_node(const struct sample_stack *stack, struct track *track, bool *is_whole)
{
    struct live_node *node = stack->below;
    uint32_t left = stack->count;
    /* A flat node has no children. */
    for (bool is_flat = node->flags & LIVE_NODE_FLAT; left > 0 && !is_flat; left--) {
        const struct stack_frame *frame = &stack->frames[left - 1];
        struct live_node *child =
            tree_child(track, node, (struct identity){.key = frame->key, .tag = frame->tag});
        if (!child)
            break;
        node = child;
    }
    *is_whole = left == 0 && !is_truncated(stack);
    return node;
}

struct live_node *stack_record(const struct sample_stack *stack, struct track *track,
                               struct sample_weight weight)
{
    bool is_whole;
    struct live_node *node = stack_node(stack, track, &is_whole);
    bool is_allocation = settings.options.sample == SAMPLE_ALLOC;
    if (node == track->tree->root ||
        (is_allocation && live_key_kind(node->key) != LIVE_NODE_SAMPLED)) {
        tree_drop(track->tree, LIVE_DROPPED_SAMPLES, weight.samples);
        return NULL;
    }
    if (!is_whole)
        tree_drop(track->tree, LIVE_DROPPED_TRUNCATED_STACKS, weight.samples);
    node_add_samples(node, weight, stack->in_profiler);
    return node;
}
