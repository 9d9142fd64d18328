#include "shim/features/timeline/chunks.h"

#include "shim/file/arena.h"
#include "shim/os/private.h"

/* An address has 48 bits, and a chunk's lowest 6 are zero. */
enum {
    ALIGNMENT_BITS = 6,
    CHANGE_BITS = 22
};

struct timeline_process *timeline_file;

static struct timeline_chunk **list_end; /* May lag a few links behind the real end. */

void chunks_start(struct timeline_process *file)
{
    timeline_file = file;
    list_end = file ? &file->chunks : NULL;
}

static struct timeline_chunk *top_of(uint64_t word)
{
    return (struct timeline_chunk *)(word >> CHANGE_BITS << ALIGNMENT_BITS);
}

static uint64_t with_top(uint64_t word, const struct timeline_chunk *top)
{
    return (uintptr_t)top >> ALIGNMENT_BITS << CHANGE_BITS |
           ((word + 1) & ((1U << CHANGE_BITS) - 1));
}

void chunk_stack_push(struct chunk_stack *stack, struct timeline_chunk *chunk)
{
    uint64_t word = LOAD(stack->word);
    do {
        PUBLISH(chunk->chain, top_of(word));
    } while (!SWAP_IF(stack->word, word, with_top(word, chunk)));
}

struct timeline_chunk *chunk_stack_pop(struct chunk_stack *stack)
{
    uint64_t word = LOAD(stack->word);
    while (top_of(word) && !SWAP_IF(stack->word, word, with_top(word, LOAD(top_of(word)->chain))))
        ;
    return top_of(word);
}

bool chunk_stack_is_empty(const struct chunk_stack *stack)
{
    return !top_of(LOAD(stack->word));
}

struct timeline_chunk *chunk_create(bool in_file)
{
    if (!in_file)
        return private_allocate(sizeof(struct timeline_chunk));
    struct timeline_chunk *chunk = arena_allocate(sizeof *chunk, ARENA_TIMELINE);
    if (!chunk)
        return NULL;
    /* At the list's end: a reader of a growing file then misses only the newest. */
    struct timeline_chunk **end = LOAD(list_end), *found = NULL;
    for (; !SWAP_IF(*end, found, chunk); found = NULL)
        end = &found->next;
    PUBLISH(list_end, &chunk->next);
    /* Most likely the next chunk: fetching it now hides the cache misses of filling it. */
    for (size_t line = 0; line < sizeof *chunk; line += 64)
        __builtin_prefetch((const char *)(chunk + 1) + line, 1);
    return chunk;
}
