#include "shim/file/arena.h"

#include "format/heap.h"
#include "shim/file/notes.h"
#include "shim/file/output.h"
#include "shim/os/say.h"
#include "shim/os/settings.h"
#include "shim/os/system.h"
#include "shim/os/text.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    SMALLEST_FILE = 8 << 10,
    /* Kept on disk ahead of need, so that flat nodes still fit once the disk is full. */
    DISK_RESERVE = 32 << 10,
    LARGEST_STEP = 1 << 20,
    LARGEST_SLAB = 16 << 10,
    PRIVATE_PIECE = 64 << 10, /* A multiple of any page size. */
    /* Most of a limited address space must stay the program's. */
    ADDRESS_SPACE_PARTS = 16,
};

#define ADDRESS_SPACE_SHORTAGE "its share of the address space limit (ulimit -v) is used up"

struct arena_head *arena;

static struct {
    uint64_t capacity, used, on_disk;
    uint64_t limit, charged;
    const char *shortage; /* Why the capacity is less than was asked for. */
    long disk_error;      /* Once it is set, the file grows no more. */
} space;

/* A process that is over its address-space limit can map nothing, but can move these zeros. */
static struct {
    char *start;
    size_t size;
} spare;

static uint64_t round_up(uint64_t size, uint64_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void raise_to(uint64_t *place, uint64_t value)
{
    uint64_t old = LOAD(*place);
    while (old < value && !SWAP_IF(*place, old, value))
        ;
}

/* Fails with an error where a first write to the page would raise SIGBUS. */
static bool put_on_disk(uint64_t needed)
{
    uint64_t start = LOAD(space.on_disk);
    if (needed <= start)
        return true;
    if (space.disk_error)
        return false;
    uint64_t end = round_up(needed + smaller(start / 4, LARGEST_STEP), settings.page_size);
    end = smaller(end, LOAD(space.capacity));
    if (end < needed) /* The program has just lowered its limit. */
        return false;
    long result = SYS(SYS_madvise, (char *)arena + start, end - start, MADV_POPULATE_WRITE);
    if (result == -EINVAL)
        result = output_reserve(start, end - start);
    /* EFAULT only says that a write would fault. An attempt to reserve the blocks says why. */
    if (result == -EFAULT)
        result = output_reserve(start, end - start) == -EDQUOT ? -EDQUOT : -ENOSPC;
    if (result < 0) {
        space.disk_error = result;
        return false;
    }
    raise_to(&arena->header.length, end);
    raise_to(&space.on_disk, end);
    return true;
}

static void fit_within(uint64_t limit, const char *name)
{
    if (limit < space.capacity) {
        space.capacity = limit / settings.page_size * settings.page_size;
        space.shortage = name;
    }
}

static long map_file(int fd)
{
    for (;; fit_within(space.capacity / 4, "the address space is used up")) {
        if (space.capacity < SMALLEST_FILE)
            return system_limit(RLIMIT_FSIZE) < SMALLEST_FILE ? -EFBIG : -ENOMEM;
        long result = SYS(SYS_ftruncate, fd, space.capacity);
        if (result == 0)
            result = SYS(SYS_mmap, NULL, space.capacity, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (result != -ENOMEM && result != -EFBIG)
            return result;
    }
}

static void describe_file(void)
{
    static const uint32_t record_sizes[LIVE_SECTION_END] = {
        [LIVE_PROCESS] = sizeof(struct live_process), [LIVE_TREES] = sizeof(struct live_tree),
        [LIVE_NOTES] = sizeof(struct live_note),      [LIVE_NODES] = sizeof(struct live_node),
        [LIVE_AMOUNTS] = sizeof(struct live_amount),  [LIVE_RECORDS] = sizeof(struct live_record),
        [LIVE_MODULES] = sizeof(struct live_module),  [LIVE_SITES] = sizeof(struct live_site),
        [LIVE_STRINGS] = sizeof(struct live_string),  [LIVE_HOLDERS] = sizeof(struct live_holder),
    };
    for (uint32_t type = LIVE_PROCESS; type < LIVE_SECTION_END; type++)
        arena->sections[type - 1] = (struct file_section){type, record_sizes[type], 0, 0};
    arena->sections[LIVE_PROCESS - 1].offset = offsetof(struct arena_head, process);
    arena->process.base = (uintptr_t)arena;
    memcpy(arena->header.magic, FILE_MAGIC, sizeof arena->header.magic);
    memcpy(arena->header.run, settings.run, sizeof arena->header.run);
    arena->header.version = FILE_VERSION_PLAIN;
    arena->header.form = FILE_LIVE;
    arena->header.section_count = LIVE_SECTION_END - 1;
}

long arena_open(int fd, uint64_t memory_limit, uint64_t timeline_bytes)
{
    /* First: if another thread forks now, its child must not pair an old address with new sizes. */
    PUBLISH(arena, NULL);
    memset(&space, 0, sizeof space);
    space.limit = memory_limit;
    space.capacity = round_up(memory_limit + timeline_bytes, settings.page_size);
    fit_within(system_limit(RLIMIT_FSIZE), "the file size limit (ulimit -f) is reached");
    fit_within(system_limit(RLIMIT_AS) / ADDRESS_SPACE_PARTS, ADDRESS_SPACE_SHORTAGE);
    long mapping = map_file(fd);
    if (system_failed(mapping))
        return mapping;
    arena = (struct arena_head *)mapping;
    /* Read-ahead would fill the page cache with the hole's zeros. */
    SYS(SYS_madvise, arena, space.capacity, MADV_RANDOM);
    space.used = space.charged = round_up(sizeof *arena, 64);
    if (!put_on_disk(smaller(space.used + DISK_RESERVE, space.capacity))) {
        system_unmap(arena, space.capacity);
        arena = NULL;
        return space.disk_error;
    }
    describe_file();
    return 0;
}

void arena_expect_address_limit(void)
{
    size_t size = LOAD(space.on_disk) + LARGEST_STEP;
    char *zeros = LOAD(spare.start) ? NULL : system_map(size);
    if (zeros) {
        spare.size = size;
        PUBLISH(spare.start, zeros);
    }
}

static void shrink_to(uint64_t size)
{
    uint64_t before = LOAD(space.capacity), capacity = LOAD(space.on_disk);
    raise_to(&capacity, round_up(size, settings.page_size));
    do {
        if (capacity >= before)
            return;
    } while (!SWAP_IF(space.capacity, before, capacity));
    space.shortage = ADDRESS_SPACE_SHORTAGE;
    /* Other threads may be taking space by the old capacity. */
    raise_to(&capacity, LOAD(space.on_disk));
    uint64_t kept = capacity + 2UL * LARGEST_STEP;
    if (kept < before)
        system_unmap((char *)arena + kept, before - kept);
}

/* Needs no free address space. Shared memory doesn't count against RLIMIT_DATA. */
static bool map_zeros_over(char *start, size_t size)
{
    int flags = MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, access = PROT_READ | PROT_WRITE;
    return !system_failed(SYS(SYS_mmap, start, size, access, flags | MAP_PRIVATE, -1, 0)) ||
           !system_failed(SYS(SYS_mmap, start, size, access, flags | MAP_SHARED, -1, 0));
}

void arena_fit_address_space(void)
{
    shrink_to(system_limit(RLIMIT_AS) / ADDRESS_SPACE_PARTS);
    char *zeros = __atomic_exchange_n(&spare.start, NULL, __ATOMIC_ACQ_REL);
    if (!zeros)
        return;
    if (map_zeros_over(zeros, settings.page_size)) {
        system_unmap(zeros, spare.size);
        return;
    }
    PUBLISH(spare.start, zeros);
    shrink_to(spare.size);
}

static void replace_with_zeros(uint64_t offset, size_t size)
{
    char *start = (char *)arena + offset;
    if (!map_zeros_over(start, size) && spare.start && offset + size <= spare.size)
        SYS(SYS_mremap, spare.start + offset, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start);
}

/* Tells the parent `progress` as soon as the piece has been read. */
static void make_piece_private(uint64_t offset, uint64_t *copied, uint64_t progress)
{
    static char kept[PRIVATE_PIECE];
    char *piece = (char *)arena + offset;
    size_t size = smaller(PRIVATE_PIECE, space.on_disk - offset);
    memcpy(kept, piece, size);
    PUBLISH(*copied, progress);
    replace_with_zeros(offset, size);
    memcpy(piece, kept, size);
}

void arena_make_private(uint64_t *copied)
{
    /* The parent hears nothing once the piece with that word is private, so it comes last. */
    uint64_t last = (uint64_t)((char *)copied - (char *)arena) / PRIVATE_PIECE * PRIVATE_PIECE;
    for (uint64_t offset = 0; offset < space.on_disk; offset += PRIVATE_PIECE)
        if (offset != last)
            make_piece_private(offset, copied, offset + 1);
    make_piece_private(last, copied, ARENA_ALL_COPIED);
    if (space.on_disk < space.capacity)
        replace_with_zeros(space.on_disk, space.capacity - space.on_disk);
    spare.start = NULL;
    space.limit = 0; /* The parent's other threads may have filled what seems free. */
}

void arena_abandon(void)
{
    if (!arena)
        return;
    if (space.on_disk < space.capacity)
        system_unmap((char *)arena + space.on_disk, space.capacity - space.on_disk);
    space.capacity = space.on_disk;
}

static uint64_t usable(uint64_t whole, enum arena_use use)
{
    return use == ARENA_RESERVE ? whole : whole - whole / 8;
}

bool arena_charge(ptrdiff_t size, enum arena_use use)
{
    uint64_t charged = LOAD(space.charged);
    do {
        if (size > 0 && charged + (uint64_t)size > usable(space.limit, use))
            return false;
    } while (!SWAP_IF(space.charged, charged, charged + (uint64_t)size));
    return true;
}

void arena_expect_growth(uint64_t bytes)
{
    uint64_t start = LOAD(space.on_disk);
    SYS(SYS_madvise, arena, space.capacity, MADV_NORMAL);
    SYS(SYS_madvise, (char *)arena + start, smaller(bytes, space.capacity - start),
        MADV_POPULATE_WRITE);
}

bool arena_used_less_than(unsigned eighths)
{
    return space.charged < smaller(space.limit, space.capacity) / 8 * eighths;
}

static void *take_space(size_t size, enum arena_use use)
{
    uint64_t ahead = use == ARENA_RESERVE ? 0 : DISK_RESERVE;
    uint64_t start = LOAD(space.used);
    do {
        uint64_t capacity = LOAD(space.capacity);
        uint64_t room = space.shortage ? usable(capacity, use) : capacity;
        if (start + size > room || !put_on_disk(smaller(start + size + ahead, capacity)))
            return NULL;
    } while (!SWAP_IF(space.used, start, start + size));
    return (char *)arena + start;
}

void *arena_allocate(size_t size, enum arena_use use)
{
    size = round_up(size, 64);
    ptrdiff_t charge = use == ARENA_TIMELINE ? 0 : (ptrdiff_t)size;
    if (!arena_charge(charge, use))
        return NULL;
    void *memory = take_space(size, use);
    if (memory)
        return memory;
    arena_charge(-charge, use);
    const char *cause = space.disk_error == -ENOSPC ? "the disk is full"
                        : space.disk_error          ? describe_error(space.disk_error)
                                                    : space.shortage;
    if (cause && !__atomic_exchange_n(&arena->process.could_not_grow, true, __ATOMIC_RELAXED))
        warn("the profile cannot grow: ", cause, "; what does not fit is counted as dropped");
    return NULL;
}

void *slab_allocate(struct slab *slab, size_t size, enum arena_use use)
{
    size = round_up(size, 8);
    if ((size_t)(slab->end - slab->next) < size) {
        size_t wanted = round_up(smaller(slab->grown / 4 + 1024, LARGEST_SLAB), 128);
        char *memory = size <= wanted / 2 ? arena_allocate(wanted, ARENA_NORMAL) : NULL;
        if (!memory)
            return arena_allocate(size, use);
        /* A signal handler that jumps away must never leave a slab that spans the two. */
        uint64_t mask = signals_block();
        *slab = (struct slab){memory, memory + wanted, slab->grown + wanted};
        signals_restore(mask);
    }
    /* Aligned records come from the front and the others from the back, to avoid padding. */
    if (size % 64) {
        slab->end -= size;
        return slab->end;
    }
    slab->next += size;
    return slab->next - size;
}

void arena_push(enum live_section section, void *record, void *next)
{
    uint64_t *head = &arena->sections[section - 1].offset;
    uint64_t old = LOAD(*head);
    do
        *(void **)next = old ? (char *)arena + old : NULL;
    while (!SWAP_IF(*head, old, (uint64_t)((char *)record - (char *)arena)));
}

void *arena_first(enum live_section section)
{
    uint64_t offset = LOAD(arena->sections[section - 1].offset);
    return offset ? (char *)arena + offset : NULL;
}
