/*
 * Derives an unwind rule by symbolic execution: libunwind steps over one frame whose registers and
 * stack hold placeholders ("symbols") in place of values. The symbols in the caller's registers
 * then show how each was computed, which holds for every later sample at that address.
 */
#include "shim/features/sampling/unwinder.h"

#if defined(__x86_64__) && __has_include(<libunwind-x86_64.h>)
#include <libunwind-x86_64.h>
#define LIBRARY "libunwind-x86_64.so.8"
static const int register_numbers[] = {UNW_REG_IP, UNW_REG_SP, UNW_X86_64_RBP, UNW_X86_64_RBX};
#elif defined(__aarch64__) && __has_include(<libunwind-aarch64.h>)
#include <libunwind-aarch64.h>
#define LIBRARY "libunwind-aarch64.so.8"
static const int register_numbers[] = {UNW_AARCH64_PC, UNW_AARCH64_SP, UNW_AARCH64_X29,
                                       UNW_AARCH64_X30};
#endif

#ifdef LIBRARY

#include "shim/os/extent.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#define QUOTE(name) #name
#define SYMBOL_NAME(name) QUOTE(name)

enum {
    SYMBOL_SHIFT = 56,
    SYMBOL_OF_FIRST_LOAD = 8, /* Those below are registers. */
    LOAD_LIMIT = 24,
    OFFSET_LIMIT = 1 << 27,
    LOCK_TIMEOUT_MS = 20
};

struct query {
    uintptr_t pc;
    struct peeker *peeker;
    const struct live_module *module;
    uintptr_t function_start;
    uint64_t loads[LOAD_LIMIT]; /* The symbolic address that each loaded symbol came from. */
    unsigned load_count;
};

static struct {
    __typeof__(unw_create_addr_space) *create_space;
    __typeof__(unw_set_caching_policy) *set_caching;
    __typeof__(unw_init_remote) *begin;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_register;
    int (*search_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
                        void *);
} library;

static unw_addr_space_t space; /* NULL until libunwind is ready. */
/* Keeps libunwind's own mutexes free of contention, and guards the cursor. */
static uint32_t lock;
static THREAD_LOCAL bool locked_for_fork; /* The thread may be sampled meanwhile. */
static unw_cursor_t cursor;

/* No address has its top byte set, and offsets in either direction leave that byte alone. */
static uint64_t symbol_value(unsigned symbol)
{
    return (uint64_t)(symbol + 1) << SYMBOL_SHIFT | 1ULL << (SYMBOL_SHIFT - 1);
}

/* For a plain number, the result is larger than any symbol. */
static unsigned symbol_of(uint64_t value)
{
    return (unsigned)(value >> SYMBOL_SHIFT) - 1;
}

/* Fails with anything but UNW_ENOINFO, after which libunwind would guess. */
static int find_function(unw_addr_space_t in, unw_word_t pc, unw_proc_info_t *found,
                         int needs_details, void *context)
{
    struct query *query = context;
    struct eh_frame_header header; /* Copied, as another thread may be unloading the module. */
    uintptr_t address = (uintptr_t)eh_frame_header_of(pc);
    if (!peek(query->peeker, address, &header, sizeof header) ||
        !eh_frame_header_is_usable(&header) || pc < query->module->start ||
        pc >= query->module->end)
        return -UNW_EINVAL;
    unw_dyn_info_t table = {.start_ip = query->module->start,
                            .end_ip = query->module->end,
                            .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                            .u.rti = {.segbase = address,
                                      .table_len = header.count,
                                      .table_data = address + sizeof header}};
    if (library.search_table(in, pc, &table, found, needs_details, context) < 0)
        return -UNW_EINVAL;
    query->function_start = found->start_ip;
    return 0;
}

static void release_function(unw_addr_space_t in, unw_proc_info_t *found, void *context)
{
    (void)in, (void)found, (void)context;
}

// NOLINTNEXTLINE(readability-non-const-parameter): libunwind sets the signature.
static int find_generated_code(unw_addr_space_t in, unw_word_t *list, void *context)
{
    (void)in, (void)list, (void)context;
    return -UNW_ENOINFO;
}

static int access_memory(unw_addr_space_t in, unw_word_t address, unw_word_t *value, int writes,
                         void *context)
{
    (void)in;
    struct query *query = context;
    if (writes)
        return -UNW_EINVAL;
    if (!(address >> SYMBOL_SHIFT))
        return peek(query->peeker, address, value, sizeof *value) ? 0 : -UNW_EINVAL;
    unsigned load = 0;
    while (load < query->load_count && query->loads[load] != address)
        load++;
    if (load == LOAD_LIMIT)
        return -UNW_EINVAL;
    if (load == query->load_count)
        query->loads[query->load_count++] = address;
    *value = symbol_value(SYMBOL_OF_FIRST_LOAD + load);
    return 0;
}

static int access_register(unw_addr_space_t in, unw_regnum_t number, unw_word_t *value, int writes,
                           void *context)
{
    (void)in;
    if (writes)
        return -UNW_EREADONLYREG;
    *value = symbol_value(BASE_UNKNOWN);
    for (unsigned name = 0; name < REGISTER_COUNT; name++)
        if (register_numbers[name] == number)
            *value = name == REGISTER_PC ? ((struct query *)context)->pc : symbol_value(name);
    return 0;
}

/* `caller_sp` is the symbolic stack pointer of the caller, or 0. */
static struct term term_of(const struct query *query, uint64_t value, uint64_t caller_sp)
{
    struct term term = {.base = BASE_UNKNOWN};
    unsigned load = symbol_of(value) - SYMBOL_OF_FIRST_LOAD;
    if (load < query->load_count && value == symbol_value(symbol_of(value))) {
        term.loaded = true;
        value = query->loads[load];
    }
    unsigned symbol = symbol_of(value);
    bool is_register = symbol < REGISTER_COUNT;
    int64_t offset = (int64_t)(value - (is_register ? symbol_value(symbol) : caller_sp));
    if ((is_register || caller_sp) && offset > -OFFSET_LIMIT && offset < OFFSET_LIMIT) {
        term.base = is_register ? symbol : BASE_CALLER_SP;
        term.offset = (int32_t)offset;
    }
    return term;
}

static uint64_t caller_register(unsigned name)
{
    unw_word_t value;
    /* On aarch64 the pc's own number keeps giving the pc that the step began at. */
    int number = name == REGISTER_PC ? UNW_REG_IP : register_numbers[name];
    return library.get_register(&cursor, number, &value) < 0 ? 0 : value;
}

static void derive_rule(struct query *query, struct rule *rule)
{
    if (library.begin(&cursor, space, query) < 0)
        return;
    int result = library.step(&cursor);
    if (!query->function_start)
        return;
    rule->into_function = (uint32_t)(query->pc - query->function_start);
    if (result <= 0) {
        rule->kind = result == 0 ? RULE_OUTERMOST : RULE_NONE;
        return;
    }
    uint64_t sp = caller_register(REGISTER_SP);
    for (unsigned name = 0; name < REGISTER_COUNT; name++)
        rule->caller[name] = term_of(query, caller_register(name), name == REGISTER_SP ? 0 : sp);
    /* Only a signal frame keeps both side by side. A realigned one finds its pc through its sp. */
    bool is_signal =
        rule->caller[REGISTER_SP].loaded && rule->caller[REGISTER_PC].base == REGISTER_SP;
    rule->kind = is_signal ? RULE_SIGNAL : RULE_CALL;
}

bool unwinder_describe(uintptr_t pc, struct peeker *peeker, struct rule *rule)
{
    if (!LOAD(space))
        return false;
    struct query query = {.pc = pc, .peeker = peeker, .module = rule->module};
    uint64_t mask = signals_block();
    bool locked = locked_for_fork || lock_within(&lock, LOCK_TIMEOUT_MS);
    if (locked)
        derive_rule(&query, rule);
    if (locked && !locked_for_fork)
        unlock(&lock);
    signals_restore(mask);
    return locked;
}

static void before_fork(void)
{
    uint64_t mask = signals_block();
    locked_for_fork = lock_within(&lock, 10 * LOCK_TIMEOUT_MS);
    signals_restore(mask);
}

static void after_fork(void)
{
    uint64_t mask = signals_block();
    if (locked_for_fork)
        unlock(&lock);
    locked_for_fork = false;
    signals_restore(mask);
}

/* After a raw fork, a thread that no longer exists may hold libunwind's mutexes. */
void unwinder_forked(void)
{
    after_fork();
    if (LOAD(lock))
        space = NULL;
}

static bool are_ends_of_one_pipe(const int fds[2])
{
    struct stat first, second;
    return SYS(SYS_fstat, fds[0], &first) == 0 && SYS(SYS_fstat, fds[1], &second) == 0 &&
           S_ISFIFO(first.st_mode) && first.st_ino == second.st_ino;
}

static void close_both(const int fds[2])
{
    SYS(SYS_close, fds[0]);
    SYS(SYS_close, fds[1]);
}

/*
 * On first use libunwind opens a pipe to test addresses with, which our accessors never need. It
 * takes the two lowest free descriptors, and those are the program's.
 */
static unw_addr_space_t create_space(void)
{
    static unw_accessors_t accessors = {.find_proc_info = find_function,
                                        .put_unwind_info = release_function,
                                        .get_dyn_info_list_addr = find_generated_code,
                                        .access_mem = access_memory,
                                        .access_reg = access_register};
    int lowest[2] = {-1, -1};
    if (SYS(SYS_pipe2, lowest, O_CLOEXEC) == 0)
        close_both(lowest);
    unw_addr_space_t created = library.create_space(&accessors, 0);
    if (created) {
        library.set_caching(created, UNW_CACHE_NONE);
        library.begin(&cursor, created, &(struct query){0});
    }
    if (are_ends_of_one_pipe(lowest))
        close_both(lowest);
    return created;
}

static bool find_functions(void *handle)
{
#define FIND(member, name) (library.member = dlsym(handle, SYMBOL_NAME(name)))
    return FIND(create_space, unw_create_addr_space) && FIND(set_caching, unw_set_caching_policy) &&
           FIND(begin, unw_init_remote) && FIND(step, unw_step) &&
           FIND(get_register, unw_get_reg) &&
           FIND(search_table, UNW_OBJ(dwarf_search_unwind_table));
#undef FIND
}

/*
 * In a namespace of its own, libunwind can't take over the program's exceptions, shares no state
 * with a copy that the program uses, and never calls the program's malloc, mmap or mutexes.
 */
const char *unwinder_load(void)
{
    void *handle = dlmopen(LM_ID_NEWLM, LIBRARY, RTLD_NOW | RTLD_LOCAL);
    unw_addr_space_t created = handle && find_functions(handle) ? create_space() : NULL;
    if (!created) {
        dlerror(); /* The program is not to find our error. */
        return "can't load " LIBRARY " (Debian's libunwind8)";
    }
    pthread_atfork(before_fork, after_fork, after_fork);
    PUBLISH(space, created);
    return NULL;
}

#else

const char *unwinder_load(void)
{
    return "treeprof was built without libunwind";
}

void unwinder_forked(void)
{
}

bool unwinder_describe(uintptr_t pc, struct peeker *peeker, struct rule *rule)
{
    (void)pc, (void)peeker, (void)rule;
    return false;
}

#endif
