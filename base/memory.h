/* Allocation that never returns NULL, and growable arrays. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Ends the process with a message and status 2. */
_Noreturn void memory_exhausted(void);

void *allocate(size_t count, size_t size); /* Zeroed. */
void *reallocate(void *memory, size_t count, size_t size);
char *copy_text(const char *text);
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *format_text_list(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* Fills all of `into`: what is too long is cut, and what is too short is padded with zeros. */
static inline void copy_padded(void *into, size_t size, const void *from, size_t from_size)
{
    memcpy(into, from, from_size < size ? from_size : size);
    if (from_size < size)
        memset((char *)into + from_size, 0, size - from_size);
}

/* All zeros is an empty array. Release it with free(array.items). */
#define ARRAY(type)               \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

/* Appends a zeroed item and yields its address. Earlier addresses become invalid. */
#define ARRAY_ADD(array)                                                                       \
    ((array).items =                                                                           \
         array_extend((array).items, (array).count, &(array).capacity, sizeof *(array).items), \
     &(array).items[(array).count++])

#define ARRAY_EACH(item, array)                            \
    for (__typeof__(*(array).items) *item = (array).items; \
         item && item < (array).items + (array).count; item++)

void *array_extend(void *items, uint32_t count, uint32_t *capacity, size_t size);

#endif
