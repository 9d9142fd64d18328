#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

void memory_exhausted(void)
{
    fputs("treeprof: out of memory\n", stderr);
    exit(2);
}

static void *checked(void *memory)
{
    if (!memory)
        memory_exhausted();
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, count ? count : 1, size));
}

char *copy_text(const char *text)
{
    return checked(strdup(text));
}

char *format_text_list(const char *format, va_list arguments)
{
    char *text;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_text_list(format, arguments);
    va_end(arguments);
    return text;
}

void *array_extend(void *items, uint32_t count, uint32_t *capacity, size_t size)
{
    if (count == *capacity) {
        if (count > UINT32_MAX / 2)
            memory_exhausted();
        uint32_t larger = count < 4 ? 4 : count + count / 2;
        items = reallocate(items, larger, size);
        *capacity = larger;
    }
    memset((char *)items + count * size, 0, size);
    return items;
}
