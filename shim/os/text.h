/* Strings without libc. */
#ifndef SHIM_OS_TEXT_H
#define SHIM_OS_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Text in the caller's buffer, always ended by a NUL. */
struct builder {
    char *text;
    size_t size, length;
    bool cut;
};

struct builder builder_on(char *buffer, size_t size);
void builder_add(struct builder *builder, const char *text); /* NULL adds nothing. */
void builder_add_each(struct builder *builder, const char *const *texts, size_t count);
#define BUILDER_ADD_ALL(builder, ...)                        \
    builder_add_each(builder, (const char *[]){__VA_ARGS__}, \
                     sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))
void builder_add_bytes(struct builder *builder, const char *bytes, size_t length);
void builder_add_number(struct builder *builder, uint64_t number);

bool text_equal(const char *a, const char *b);
/* What follows the prefix, or NULL if the text doesn't start with it. */
const char *text_after(const char *text, const char *prefix);
const char *text_base_name(const char *path);
/* Reads digits in base 10 or 16, and moves past them. Too large a number gives UINT64_MAX. */
uint64_t text_read_number(const char **text, unsigned base);

#endif
