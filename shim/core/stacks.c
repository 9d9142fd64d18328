#include "shim/core/stacks.h"

#include "shim/os/system.h"

enum {
    BUCKET_BITS = 15
};

/* A stack of up to 2^n bytes is filed under its top, in steps of 2^n, so two probes find it. */
static struct fiber_stack **buckets;
static uint64_t sizes_in_use, added;

static struct fiber_stack **bucket_of(uintptr_t step, unsigned size_bits)
{
    return &buckets[(step * 64 + size_bits) * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
}

static unsigned size_bits_of(const struct fiber_stack *stack)
{
    return 64 - (unsigned)__builtin_clzll(stack->high - stack->low);
}

bool stacks_add(struct fiber_stack *stack, uintptr_t low, uintptr_t high)
{
    if (!buckets)
        buckets = system_map(sizeof(void *) << BUCKET_BITS);
    if (!buckets || high <= low || (high - low) >> 48)
        return false;
    *stack = (struct fiber_stack){low, high, ++added, NULL};
    unsigned bits = size_bits_of(stack);
    struct fiber_stack **bucket = bucket_of(high >> bits, bits);
    stack->same_bucket = *bucket;
    *bucket = stack;
    sizes_in_use |= 1ULL << bits;
    return true;
}

void stacks_remove(struct fiber_stack *stack)
{
    if (!stack->high)
        return;
    struct fiber_stack **link = bucket_of(stack->high >> size_bits_of(stack), size_bits_of(stack));
    while (*link && *link != stack)
        link = &(*link)->same_bucket;
    if (*link)
        *link = stack->same_bucket;
    *stack = (struct fiber_stack){0};
}

struct fiber_stack *stacks_find(uintptr_t address)
{
    struct fiber_stack *newest = NULL;
    for (uint64_t sizes = sizes_in_use; sizes; sizes &= sizes - 1) {
        unsigned bits = (unsigned)__builtin_ctzll(sizes);
        for (uintptr_t step = address >> bits; step <= (address >> bits) + 1; step++)
            for (struct fiber_stack *stack = *bucket_of(step, bits); stack;
                 stack = stack->same_bucket)
                if (stack_holds(stack, address) && (!newest || stack->age > newest->age))
                    newest = stack;
    }
    return newest;
}
