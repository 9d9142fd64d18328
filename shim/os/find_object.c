/*
 * Walks the list that the loader keeps for debuggers. dl_iterate_phdr would take a lock, which the
 * interrupted code may hold, or a thread that a fork has left behind.
 */
#include "shim/os/find_object.h"

#include "shim/os/settings.h"
#include "shim/os/system.h"
#include "shim/os/text.h"

#include <errno.h>
#include <link.h>
#include <sys/uio.h>

enum {
    MOST_MODULES = 1 << 16, /* A link in freed memory may lead in a circle. */
    SEGMENTS_PER_READ = 4   /* The stack may be small. */
};

struct module {
    struct link_map *map;
    uintptr_t bias;
    bool may_vanish; /* Another thread may be unloading it. */
};

static bool copy_from(uintptr_t address, void *bytes, size_t size, bool may_vanish)
{
    if (may_vanish) {
        struct iovec to = {bytes, size}, from = {(void *)address, size};
        long copied = SYS(SYS_process_vm_readv, SYS(SYS_gettid), &to, 1, &from, 1, 0);
        if (copied != -ENOSYS && copied != -EPERM)
            return copied == (long)size;
    }
    /* The probe reads a whole word. */
    if (!address || !system_can_read((const uintptr_t *)address) ||
        !system_can_read((const uintptr_t *)(address + size) - 1))
        return false;
    memcpy(bytes, (const void *)address, size);
    return true;
}

static void add_segment(struct dl_find_object *object, uintptr_t bias, const ElfW(Phdr) * segment)
{
    uintptr_t start = bias + segment->p_vaddr;
    if (segment->p_type == PT_GNU_EH_FRAME)
        object->dlfo_eh_frame = (void *)start;
    if (segment->p_type != PT_LOAD)
        return;
    if (!object->dlfo_map_end)
        object->dlfo_map_start = (void *)(start & -settings.page_size);
    object->dlfo_map_end = (void *)(start + segment->p_memsz);
}

static bool holds(const struct dl_find_object *object, const void *address)
{
    return address >= object->dlfo_map_start && address < object->dlfo_map_end;
}

static struct dl_find_object describe_program(void)
{
    struct dl_find_object object = {.dlfo_link_map = _r_debug.r_map};
    const ElfW(Phdr) *segments = (const void *)loader_value(AT_PHDR);
    for (size_t i = 0; i < loader_value(AT_PHNUM); i++)
        add_segment(&object, _r_debug.r_map->l_addr, &segments[i]);
    return object;
}

/* Linkers put a library's ELF header at its address 0. It holds nothing if there is none. */
static struct dl_find_object describe_library(struct module module)
{
    struct dl_find_object object = {.dlfo_link_map = module.map}, none = {0};
    ElfW(Ehdr) header;
    if (!copy_from(module.bias, &header, sizeof header, module.may_vanish) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return none;
    for (size_t done = 0; done < header.e_phnum; done += SEGMENTS_PER_READ) {
        ElfW(Phdr) segments[SEGMENTS_PER_READ];
        if (!copy_from(module.bias + header.e_phoff + done * sizeof *segments, segments,
                       sizeof segments, module.may_vanish))
            return none;
        for (size_t i = 0; i < SEGMENTS_PER_READ && done + i < header.e_phnum; i++)
            add_segment(&object, module.bias, &segments[i]);
    }
    return object;
}

/* The library that starts nearest below the address. */
static struct module nearest_library(uintptr_t address)
{
    struct module nearest = {0};
    struct link_map *map = _r_debug.r_map->l_next, copy;
    bool may_vanish = false;
    for (int seen = 0; map && seen < MOST_MODULES; seen++, map = copy.l_next) {
        if (!may_vanish)
            copy = *map;
        else if (!copy_from((uintptr_t)map, &copy, sizeof copy, true))
            break;
        if (copy.l_addr <= address && copy.l_addr > nearest.bias) {
            nearest = (struct module){map, copy.l_addr, may_vanish};
            if (address <= (uintptr_t)copy.l_ld)
                break;
        }
        /* dlopen appends to the list, so all up to the loader itself came with the program. */
        may_vanish |= copy.l_addr == _r_debug.r_ldbase;
    }
    return nearest;
}

int _dl_find_object(void *address, struct dl_find_object *object)
{
    *object = describe_program();
    if (!holds(object, address))
        *object = describe_library(nearest_library((uintptr_t)address));
    return holds(object, address) ? 0 : -1;
}
