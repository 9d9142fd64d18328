/*
 * stdio makes its system calls inside glibc, where no wrapper sees them, but always through the
 * tables of functions that each stream points to. Replacing three entries there records exactly the
 * calls that reach the kernel, whether they come from printf, an inlined getc or std::cout.
 */
#include "shim/preload/io/io.h"

#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>

bool treeprof_private_misses_stdio;

typedef ssize_t transfer(FILE *stream, void *bytes, ssize_t size);
static transfer *next_read, *next_write;
static int (*next_close)(FILE *stream);

static ssize_t stream_read(FILE *stream, void *bytes, ssize_t size)
{
    static const struct wrapped_function function = {READ_LEAF(read)};
    struct wrapped_call call = {
        .function = &function, .caller = CALLER_PC(), .fd = stream->_fileno};
    return WRAPPED_CALL(call, next_read(stream, bytes, size), call.amount = bytes_moved(result));
}

static ssize_t stream_write(FILE *stream, void *bytes, ssize_t size)
{
    static const struct wrapped_function function = {WRITE_LEAF(write)};
    struct wrapped_call call = {
        .function = &function, .caller = CALLER_PC(), .fd = stream->_fileno};
    return WRAPPED_CALL(call, next_write(stream, bytes, size), call.amount = bytes_moved(result));
}

static int stream_close(FILE *stream)
{
    static const struct wrapped_function function = {CLOSE_LEAF};
    struct wrapped_call call = {.function = &function, .caller = CALLER_PC()};
    prepare_to_close(&call, stream->_fileno);
    return WRAPPED_CALL(call, next_close(stream), forget(call.fd));
}

static void *replacement_for(const void *function)
{
    if (function == (void *)next_read)
        return (void *)stream_read;
    if (function == (void *)next_write)
        return (void *)stream_write;
    return function == (void *)next_close ? (void *)stream_close : NULL;
}

/* The tables are in the part of glibc's data that the loader has made read-only. */
static int replace_in_libc(struct dl_phdr_info *module, size_t size, void *one_table)
{
    (void)size;
    uintptr_t page = getauxval(AT_PAGESZ);
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr, end = start + part->p_memsz;
        if (part->p_type != PT_GNU_RELRO || (uintptr_t)one_table - start >= part->p_memsz)
            continue;
        size_t length = (end & -page) - (start & -page);
        if (mprotect((void *)(start & -page), length, PROT_READ | PROT_WRITE) != 0)
            return 0;
        int replaced = 0;
        for (void **entry = (void **)(start & -sizeof *entry); (uintptr_t)(entry + 1) <= end;
             entry++) {
            void *replacement = replacement_for(*entry);
            if (replacement)
                PUBLISH(*entry, replacement);
            replaced += replacement != NULL;
        }
        mprotect((void *)(start & -page), length, PROT_READ);
        return replaced;
    }
    return 0;
}

__attribute__((constructor)) static void replace_stdio_calls(void)
{
    int saved_errno = errno;
    next_read = NEXT_FOUND_BY(NULL, transfer, "_IO_file_read");
    next_write = NEXT_FOUND_BY(NULL, transfer, "_IO_file_write");
    next_close = NEXT_FOUND_BY(NULL, __typeof__(*next_close), "_IO_file_close");
    void *table = NEXT_FOUND_BY(NULL, void, "_IO_file_jumps");
    treeprof_private_misses_stdio =
        !next_read || !next_write || !next_close || !dl_iterate_phdr(replace_in_libc, table);
    errno = saved_errno;
}

/* In glibc this is the very function that exit calls: it flushes, and closes nothing. */
void treeprof_private_flush_streams(void)
{
    fcloseall();
}
