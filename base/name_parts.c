#include "base/name_parts.h"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static uint32_t joint_at(const char *at)
{
    if (starts_with(at, " < ") || starts_with(at, " > "))
        return 3;
    return starts_with(at, "::") ? 2 : *at == '/';
}

/*
 * Nothing in brackets is split, nor what follows two spaces, such as a call's records. But a
 * bracket at the start is that of a marker, which may hold a name: `[first used in a::b]`.
 */
static const char *part_end(const char *at)
{
    at += *at == '[';
    for (unsigned depth = 0; *at && (depth || !joint_at(at)); at++) {
        if (starts_with(at, "  "))
            return at + strlen(at);
        if (starts_with(at, "operator"))
            at += strlen("operator") - 1 + strspn(at + strlen("operator"), "<>=-/");
        else if (strchr("(<[{", *at))
            depth++;
        else if (depth && strchr(")>]}", *at))
            depth--;
    }
    return at;
}

/* Up to the last space before any bracket, in a part that is only the start of a name. */
static uint32_t lead_length(const char *text, uint32_t length)
{
    uint32_t last = 0;
    for (uint32_t i = *text == '['; i < length && !strchr("(<[{", text[i]); i++)
        last = text[i] == ' ' ? i + 1 : last;
    return last;
}

static void split(name_part_list *parts, const char *text)
{
    for (bool starts_name = true, is_last = false; !is_last;) {
        const char *end = part_end(text);
        struct name_part part = {text, (uint32_t)(end - text), joint_at(end), .role = PART_OUTER};
        uint32_t lead = starts_name && !part_ends_name(&part) ? lead_length(text, part.length) : 0;
        if (lead)
            *ARRAY_ADD(*parts) = (struct name_part){text, lead, .role = PART_LEAD};
        part.text += lead;
        part.length -= lead;
        *ARRAY_ADD(*parts) = part;
        starts_name = part_ends_name(&part);
        is_last = !part.joint;
        text = end + part.joint;
    }
}

/* For the parts of one name, from `first` to `last`. */
static void assign_roles(struct name_part *parts, uint32_t first, uint32_t last)
{
    uint32_t start = first + (parts[first].role == PART_LEAD);
    uint32_t function = last;
    enum part_role next = PART_FUNCTION;
    for (uint32_t i = last + 1; i-- > start;) {
        bool has_outer = i > start;
        if (has_outer && starts_with(parts[i].text, "{lambda")) {
            parts[i].role = PART_LAMBDA;
        } else if ((i < last && starts_with(parts[i].text, "(anonymous namespace)")) ||
                   (has_outer && starts_with(parts[i].text, "operator()") &&
                    starts_with(parts[i - 1].text, "{lambda") && i - 1 > start)) {
            parts[i].role = PART_FILLER;
        } else {
            function = next == PART_FUNCTION ? i : function;
            parts[i].role = next;
            next = next == PART_FUNCTION ? PART_CLASS : PART_OUTER;
        }
    }
    for (uint32_t i = first; i <= last; i++) {
        parts[i].function = function;
        parts[i].is_library =
            starts_with(parts[start].text, "std::") || starts_with(parts[start].text, "__");
    }
}

/* The first of a chain of wrappers tells what it is for, so it counts as the nearest. */
static uint32_t distance_between(uint32_t name, uint32_t subject)
{
    if (name >= subject)
        return name - subject;
    return name ? subject - name + 1 : 1;
}

name_part_list name_parts(const char *text)
{
    name_part_list parts = {0};
    split(&parts, text);
    uint32_t names = 0, subject = UINT32_MAX;
    for (uint32_t i = 0, first = 0; i < parts.count; i++) {
        struct name_part *part = &parts.items[i];
        part->distance = names;
        if (!part_ends_name(part))
            continue;
        if (subject == UINT32_MAX && !starts_with(part->text + part->length, " > "))
            subject = names;
        assign_roles(parts.items, first, i);
        first = i + 1;
        names++;
    }
    ARRAY_EACH(part, parts)
        part->distance = distance_between(part->distance, subject);
    return parts;
}
