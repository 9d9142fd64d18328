/*
 * Other tools ask libc to free these blocks, with __libc_freeres. That would take them from under
 * the threads that still run.
 */
#include "shim/features/heap/runtimes.h"

#include "shim/os/lookup.h"
#include "shim/os/system.h"

#include <link.h>

enum {
    MOST_SEGMENTS = 16,
    /* The runtimes' lists are short, and the exiting thread's stack may be too. */
    MOST_DEPTH = 24
};

struct segments {
    struct segment {
        uintptr_t start, size;
        enum block_origin origin;
    } items[MOST_SEGMENTS];
    unsigned count;
};

static struct segments code, data;
static const void *open_files; /* libc lists every FILE, but one that is left open is a leak. */
static void (*report)(const struct block *block);

static enum block_origin origin_of_module(const char *path)
{
    static const char *const runtimes[] = {"libc.so.", "libstdc++.so.", "libc++.so.",
                                           "libc++abi.so.", "libgcc_s.so."};
    const char *name = text_base_name(path);
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++)
        if (text_after(name, runtimes[i]))
            return ORIGIN_RUNTIME;
    return text_after(name, "ld-linux") ? ORIGIN_LOADER : ORIGIN_PROGRAM;
}

static int add_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    enum block_origin origin = origin_of_module(module->dlpi_name);
    for (int i = 0; origin != ORIGIN_PROGRAM && i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &module->dlpi_phdr[i];
        struct segments *list = header->p_flags & PF_X ? &code : &data;
        if (header->p_type != PT_LOAD || !(header->p_flags & (PF_X | PF_W)) ||
            list->count == MOST_SEGMENTS)
            continue;
        list->items[list->count] =
            (struct segment){module->dlpi_addr + header->p_vaddr, header->p_memsz, origin};
        PUBLISH(list->count, list->count + 1);
    }
    return 0;
}

void runtimes_find(void)
{
    if (!LOAD(code.count))
        dl_iterate_phdr(add_module, NULL);
}

enum block_origin runtimes_origin(uintptr_t caller)
{
    for (unsigned i = 0, count = LOAD(code.count); i < count; i++)
        if (caller - code.items[i].start < code.items[i].size)
            return code.items[i].origin;
    return ORIGIN_PROGRAM;
}

/* A stream's buffer, or the C++ library's pool. Its unused bytes may hold pointers to leaks. */
static bool is_buffer(uint64_t size)
{
    return size == 1024 || size >= 4096;
}

/* A block whose free was missed, or a runtime that was unloaded, may be unmapped. */
static void take_blocks_from(uintptr_t start, uintptr_t size, int depth)
{
    const uintptr_t *first = (const uintptr_t *)((start + sizeof start - 1) & -sizeof start);
    for (const uintptr_t *word = first; (uintptr_t)(word + 1) <= start + size; word++) {
        if ((word == first || (uintptr_t)word % MIN_PAGE_SIZE == 0) && !system_can_read(word))
            return;
        uintptr_t address = *word;
        struct block block;
        if (!address || word == open_files || !blocks_find(address, &block) ||
            block.origin != ORIGIN_RUNTIME)
            continue;
        blocks_take(address, &block);
        report(&block);
        if (depth < MOST_DEPTH && !is_buffer(block.size))
            take_blocks_from(address, block.size, depth + 1);
    }
}

/* The loader hands no block to the program, and reaches many only through threads' stacks. */
static void report_if_loaders(const struct block *block)
{
    if (block->origin == ORIGIN_LOADER)
        report(block);
}

void runtimes_take_blocks(void (*taken)(const struct block *block))
{
    report = taken;
    for (unsigned i = 0; i < data.count; i++) {
        open_files = lookup_in_module_of(data.items[i].start, "_IO_list_all");
        take_blocks_from(data.items[i].start, data.items[i].size, 0);
    }
    blocks_each(report_if_loaders);
}
