#include "shim/core/adaptive/budget.h"

#include "shim/core/adaptive/blocking.h"
#include "shim/core/adaptive/keep.h"
#include "shim/core/timing.h"
#include "shim/file/arena.h"
#include "shim/os/clock.h"

#include <sys/resource.h>

enum {
    BUDGET_PARTS = 40,  /* The hooks may take one part in this many of the CPU time. */
    GRACE_NS = 1500000, /* And this much at any rate, so that a short run stays exact. */
    SAVED_PARTS = 100,  /* How much of an unused budget is saved up for a burst of calls. */
    MOST_DEBT_NS = 200000,
    SAMPLE_NS = 4096, /* The hook cost that one sample stands for. */
    POINTS_TO_RETIRE = 40,
    FEWEST_CALLS = 1024, /* However slow its hooks are. */
    MOST_NODES_SEARCHED = 20000,

    SHORTEST_STALL_NS = 20000,
    STALL_WORTH = 16, /* Keeping a stall is worth this many times its length in hook cost. */
    /* What a function that calls `read` or the like may cost before its first stall. */
    BLOCKING_WORTH_NS = 200000000
};

/* Threads may overwrite each other's changes, which only delays a retirement. */
union score {
    struct {
        uint8_t points, round;
        uint16_t calls;        /* An estimate, up to FEWEST_CALLS. */
        uint32_t free_samples; /* Earned by stalls. While they last, no points are given. */
    };
    uint64_t word;
};

static struct {
    uint32_t lock;
    uint8_t round; /* Points count only since the hooks were last found within the budget. */
    int64_t left_ns;
    uint64_t cpu_ns, samples;
} budget;

void budget_start(void)
{
    budget =
        (__typeof__(budget)){.left_ns = GRACE_NS, .cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID)};
    /* Measured in exact mode, which looks up neither the site nor the function. */
    uint64_t ps = arena->process.hook_inside_ps + arena->process.hook_outside_ps;
    adaptive->call_ticks = ns_to_ticks(ps * 3 / 2000) + 1;
}

static bool is_over_budget(void)
{
    if (__atomic_exchange_n(&budget.lock, 1, __ATOMIC_ACQUIRE))
        return false;
    uint64_t cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    int64_t left = budget.left_ns + (int64_t)((cpu_ns - budget.cpu_ns) / BUDGET_PARTS);
    int64_t most = GRACE_NS + (int64_t)(cpu_ns / SAVED_PARTS);
    left -= (int64_t)__atomic_exchange_n(&budget.samples, 0, __ATOMIC_RELAXED) * SAMPLE_NS;
    budget.left_ns = left > most ? most : left < -MOST_DEBT_NS ? -MOST_DEBT_NS : left;
    budget.cpu_ns = cpu_ns;
    budget.round += left >= 0;
    unlock(&budget.lock);
    return left < 0;
}

static void add_free_cost(uintptr_t function, uint64_t ns)
{
    uint64_t *place = table_place(&adaptive->scores, function);
    if (!place)
        return;
    union score score = {.word = LOAD(*place)};
    if (__builtin_add_overflow(score.free_samples, ns / SAMPLE_NS, &score.free_samples))
        score.free_samples = UINT32_MAX;
    PUBLISH(*place, score.word);
}

/* The score's estimate may be several times too high. In a huge tree it has to do. */
static bool has_few_calls(const struct live_node *sampled)
{
    uint64_t calls = 0, searched = 0;
    if (sampled->calls >= FEWEST_CALLS || arena->process.control.resets)
        return false;
    for (const struct live_tree *tree = arena_first(LIVE_TREES); tree; tree = tree->next) {
        for (const struct live_node *node = tree->root; node; node = LOAD(node->next)) {
            calls += node->key == sampled->key ? node->calls : 0;
            if (calls >= FEWEST_CALLS || ++searched == MOST_NODES_SEARCHED)
                return false;
        }
    }
    return true;
}

static void consider(struct thread *thread, struct live_node *node, uintptr_t function)
{
    uint64_t mask = signals_block();
    if (is_over_budget() && !has_few_calls(node)) {
        bool is_new = !(adaptive_add_flags(function, FUNCTION_EXAMINED) & FUNCTION_EXAMINED);
        if (is_new && blocking_is_called_by(function))
            add_free_cost(function, BLOCKING_WORTH_NS);
        else if (keep_named_functions(node->module))
            adaptive_retire(node);
        else
            adaptive_add_flags(function, FUNCTION_KEPT);
        /* Or the wait for names would count as a stall of the caller's. */
        timing_charge_overhead(thread);
    }
    signals_restore(mask);
}

/* The shortest calls go first: their hooks distort most, and their own times tell least. */
static uint8_t points_for(uint64_t call_ticks, uint64_t cost_ticks)
{
    uint64_t ratio = call_ticks / cost_ticks;
    return ratio < 4 ? 4 : ratio < 12 ? 2 : ratio < 32;
}

void budget_take_sample(struct thread *thread, const struct frame *frame, uint64_t cost_ticks)
{
    /* A fixed period could fall in step with a loop. */
    uint64_t now = thread->track->tree->last_ticks, random = now * 0x9e3779b97f4a7c15 >> 32;
    thread->budget.until_sample += (int64_t)ns_to_ticks(SAMPLE_NS / 2 + random % SAMPLE_NS);

    struct live_node *node = frame->node;
    uintptr_t function = live_key_address(frame->key);
    uint8_t points = points_for(now - frame->start, cost_ticks);
    if (!points || node->key != function || node->flags & LIVE_NODE_ANNOTATED ||
        function_state(function) & (FUNCTION_KEPT | FUNCTION_RETIRED))
        return;
    uint64_t *place = table_place(&adaptive->scores, function);
    if (!place)
        return;
    union score score = {.word = LOAD(*place)};
    if (score.free_samples) {
        score.free_samples--;
    } else {
        __atomic_fetch_add(&budget.samples, 1, __ATOMIC_RELAXED);
        score.points = (score.round == budget.round ? score.points : 0) + points;
        score.round = budget.round;
        score.calls += score.calls < FEWEST_CALLS ? ns_to_ticks(SAMPLE_NS) / cost_ticks : 0;
    }
    bool is_due = score.points >= POINTS_TO_RETIRE;
    score.points = is_due ? 0 : score.points;
    PUBLISH(*place, score.word);
    if (is_due && score.calls >= FEWEST_CALLS)
        consider(thread, node, function);
}

uint64_t budget_ticks_since(uint64_t start)
{
    uint64_t ticks = clock_ticks() - start;
    return ticks < ns_to_ticks(SAMPLE_NS / 3) ? ticks : ns_to_ticks(SAMPLE_NS / 3);
}

void budget_note_wait(struct thread *thread, const struct live_node *node, uint64_t wait_ticks)
{
    uint64_t ns = ticks_to_ns(wait_ticks);
    struct rusage usage;
    if (ns < SHORTEST_STALL_NS || SYS(SYS_getrusage, RUSAGE_THREAD, &usage) < 0)
        return;
    /* Any function may be preempted, and the hottest ones most often. */
    bool has_slept = usage.ru_nvcsw != thread->budget.sleeps;
    bool was_preempted = usage.ru_nivcsw != thread->budget.preemptions;
    thread->budget.sleeps = usage.ru_nvcsw;
    thread->budget.preemptions = usage.ru_nivcsw;
    if (node && has_slept && !was_preempted && live_key_kind(node->key) == LIVE_NODE_FUNCTION)
        add_free_cost(live_key_address(node->key), ns * STALL_WORTH);
}
