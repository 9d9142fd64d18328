#include "shim/os/text.h"

/* The compiler calls these four by name. exports.map keeps them from the program. */

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    typedef uint64_t __attribute__((may_alias, aligned(1))) word;
    size_t at = 0;
    for (; at + sizeof(word) <= size; at += sizeof(word))
        *(word *)((char *)to + at) = *(const word *)((const char *)from + at);
    for (; at < size; at++)
        ((char *)to)[at] = ((const char *)from)[at];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    for (size_t at = 0; at < size; at++)
        ((char *)to)[at] = (char)byte;
    return to;
}

int memcmp(const void *a, const void *b, size_t size)
{
    const unsigned char *left = a, *right = b;
    for (size_t at = 0; at < size; at++)
        if (left[at] != right[at])
            return left[at] - right[at];
    return 0;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

struct builder builder_on(char *buffer, size_t size)
{
    buffer[0] = '\0';
    return (struct builder){.text = buffer, .size = size};
}

void builder_add_bytes(struct builder *builder, const char *bytes, size_t length)
{
    size_t room = builder->size - builder->length - 1;
    if (length > room) {
        length = room;
        builder->cut = true;
    }
    memcpy(builder->text + builder->length, bytes, length);
    builder->length += length;
    builder->text[builder->length] = '\0';
}

void builder_add(struct builder *builder, const char *text)
{
    if (text)
        builder_add_bytes(builder, text, strlen(text));
}

void builder_add_number(struct builder *builder, uint64_t number)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    builder_add_bytes(builder, digits + first, sizeof digits - first);
}

const char *text_after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++)
        if (*text != *prefix)
            return NULL;
    return text;
}

bool text_equal(const char *a, const char *b)
{
    const char *rest = text_after(a, b);
    return rest && !*rest;
}

const char *text_base_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

uint64_t text_read_number(const char **text, unsigned base)
{
    for (uint64_t number = 0;; (*text)++) {
        char letter = **text;
        if (letter >= '0' && letter <= '9')
            number = number * base + (uint64_t)(letter - '0');
        else if (base == 16 && letter >= 'a' && letter <= 'f')
            number = number * base + (uint64_t)(letter - 'a' + 10);
        else
            return number;
    }
}
