/* Which makecontext stack an address lies on. The caller holds the fibers' lock. */
#ifndef SHIM_CORE_STACKS_H
#define SHIM_CORE_STACKS_H

#include <stdbool.h>
#include <stdint.h>

struct fiber_stack {
    uintptr_t low, high; /* Both 0 if it is not registered. */
    uint64_t age;
    struct fiber_stack *same_bucket;
};

bool stacks_add(struct fiber_stack *stack, uintptr_t low, uintptr_t high);
void stacks_remove(struct fiber_stack *stack);
/* The newest: memory may have been reused, and one stack may be an array on another. */
struct fiber_stack *stacks_find(uintptr_t address);

static inline bool stack_holds(const struct fiber_stack *stack, uintptr_t address)
{
    return address > stack->low && address <= stack->high;
}

#endif
