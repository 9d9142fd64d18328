/* A name or call path split into the pieces that an abbreviation keeps or leaves out. */
#ifndef BASE_NAME_PARTS_H
#define BASE_NAME_PARTS_H

#include "base/memory.h"

#include <stdbool.h>

/* The most telling come first. */
enum part_role {
    PART_LEAD,     /* Words before a name, such as `held by `. */
    PART_FUNCTION, /* The last scope, or the function around a lambda. */
    PART_LAMBDA,
    PART_CLASS, /* The scope or folder around the function. */
    PART_OUTER,
    PART_FILLER /* An anonymous namespace, or a lambda's `operator()`. */
};

struct name_part {
    const char *text;
    uint32_t length;
    uint32_t joint;    /* The length of the `::`, `/`, ` < ` or ` > ` after it. */
    uint32_t distance; /* In calls, from the function that the path is about. */
    uint32_t function; /* The index of the PART_FUNCTION of its name. */
    enum part_role role;
    bool is_library; /* Of a name in `std` or with reserved underscores: most often a wrapper. */
};

typedef ARRAY(struct name_part) name_part_list;

/* In the order of the text, which they point into. There is at least one. */
name_part_list name_parts(const char *text);

static inline bool part_ends_name(const struct name_part *part)
{
    return part->role != PART_LEAD && (!part->joint || part->text[part->length] == ' ');
}

#endif
