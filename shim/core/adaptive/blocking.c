#include "shim/core/adaptive/blocking.h"

#if defined(__x86_64__)
#include "shim/core/adaptive/code.h"
#include "shim/os/text.h"

#include <dlfcn.h>
#include <link.h>

/* Not locks or stdio: most of their callers never wait, and would be kept for nothing. */
static const char *const blocking_names[] = {
    "sleep",
    "usleep",
    "nanosleep",
    "clock_nanosleep",
    "thrd_sleep",
    "pause",
    "poll",
    "ppoll",
    "select",
    "pselect",
    "epoll_wait",
    "epoll_pwait",
    "pthread_cond_wait",
    "pthread_cond_timedwait",
    "pthread_cond_clockwait",
    "cnd_wait",
    "cnd_timedwait",
    "pthread_barrier_wait",
    "pthread_join",
    "sem_wait",
    "sem_timedwait",
    "waitpid",
    "syscall",
    "fsync",
    "fdatasync",
    "msync",
    "flock",
    "read",
    "readv",
    "pread",
    "pread64",
    "write",
    "writev",
    "pwrite",
    "pwrite64",
    "recv",
    "recvfrom",
    "recvmsg",
    "send",
    "sendto",
    "sendmsg",
    "accept",
    "accept4",
    "connect",
    "__read_chk",
    "__poll_chk",
    "__recv_chk",
    "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE",
    "_ZNSt3__118condition_variable4waitERNS_11unique_lockINS_5mutexEEE",
    "_ZNSt3__111this_thread9sleep_forERKNS_6chrono8durationIxNS_5ratioILl1ELl1000000000EEEEE"};

/* The entries of a module's dynamic section, by their tags. */
struct imports {
    uintptr_t bias, value[DT_NUM];
};

/* The loader has usually added the bias already. */
static const void *table_of(const struct imports *imports, int tag)
{
    uintptr_t address = imports->value[tag];
    return (const void *)(address < imports->bias ? address + imports->bias : address);
}

/* By name, since a slot that is bound lazily does not hold its target yet. */
static bool slot_blocks(const struct imports *imports, int tag, int size_tag, uintptr_t slot)
{
    const ElfW(Rela) *relocations = table_of(imports, tag);
    size_t count = imports->value[size_tag] / sizeof *relocations;
    /* From the end: the many relative relocations come first. */
    while (count-- > 0 && ELF64_R_TYPE(relocations[count].r_info) != R_X86_64_RELATIVE) {
        if (relocations[count].r_offset + imports->bias != slot)
            continue;
        const ElfW(Sym) *symbols = table_of(imports, DT_SYMTAB);
        const char *name = (const char *)table_of(imports, DT_STRTAB) +
                           symbols[ELF64_R_SYM(relocations[count].r_info)].st_name;
        for (size_t i = 0; i < sizeof blocking_names / sizeof *blocking_names; i++)
            if (text_equal(name, blocking_names[i]))
                return true;
    }
    return false;
}

bool blocking_is_called_by(uintptr_t function)
{
    struct extent extent = function_extent(function);
    struct dl_find_object object;
    if (!extent.start || _dl_find_object((void *)function, &object) != 0)
        return false;
    struct imports imports = {.bias = object.dlfo_link_map->l_addr};
    for (const ElfW(Dyn) *entry = object.dlfo_link_map->l_ld; entry && entry->d_tag; entry++)
        if (entry->d_tag < DT_NUM)
            imports.value[entry->d_tag] = entry->d_un.d_val;

    struct code code;
    bool is_open = code_open(&code, extent) > 0, blocks = false;
    for (uintptr_t at = code.start; is_open && !blocks && at + 5 <= code.end; at++) {
        uintptr_t slot = code_called_slot(&code, at);
        blocks = slot && (slot_blocks(&imports, DT_JMPREL, DT_PLTRELSZ, slot) ||
                          slot_blocks(&imports, DT_RELA, DT_RELASZ, slot));
    }
    code_close(&code);
    return blocks;
}
#else
bool blocking_is_called_by(uintptr_t function)
{
    (void)function;
    return false;
}
#endif
