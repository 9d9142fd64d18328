#include "shim/os/text.h"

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

void builder_add_each(struct builder *builder, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        builder_add(builder, texts[i]);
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
        bool is_hex = base == 16 && letter >= 'a' && letter <= 'f';
        if (!is_hex && (letter < '0' || letter > '9'))
            return number;
        if (__builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, is_hex ? letter - 'a' + 10 : letter - '0', &number))
            number = UINT64_MAX;
    }
}
