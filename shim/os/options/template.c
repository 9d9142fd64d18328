/* Output templates such as %e.%p.treeprof. */
#include "shim/os/options/words.h"
#include "shim/os/text.h"

static void put_base_name(struct builder *out, const char *path)
{
    const char *name = text_base_name(path ? path : "");
    builder_add(out, *name ? name : "unknown");
}

static uint64_t days_in_month(uint64_t year, uint64_t month)
{
    if (month == 2)
        return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
    return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

/* 20240229-235959, in UTC: it sorts by time, and needs no time zone files. */
static void put_time(struct builder *out, uint64_t unix_seconds)
{
    const uint64_t days_in_400_years = 146097;
    uint64_t days = unix_seconds / 86400;
    uint64_t year = 1970 + days / days_in_400_years * 400;
    uint64_t month = 1;
    for (days %= days_in_400_years; days >= days_in_month(year, month); month = month % 12 + 1) {
        days -= days_in_month(year, month);
        year += month == 12;
    }
    builder_add_number(out, year * 10000 + month * 100 + days + 1);
    builder_add(out, "-");
    const uint64_t parts[] = {unix_seconds / 3600 % 24, unix_seconds / 60 % 60, unix_seconds % 60};
    for (size_t i = 0; i < 3; i++) {
        builder_add(out, parts[i] < 10 ? "0" : "");
        builder_add_number(out, parts[i]);
    }
}

/* Expands {VAR}. Returns what follows, or NULL. */
static const char *put_variable(struct builder *out, const char *at, char *const *environment)
{
    if (*at != '{')
        return NULL;
    struct word name = {at + 1, at + 1};
    while (*name.end && *name.end != '}')
        name.end++;
    if (!*name.end || name.end == name.start)
        return NULL;
    builder_add(out, word_lookup(environment, name));
    return name.end + 1;
}

/* Expands the field after a %. Returns what follows, or NULL. */
static const char *put_field(struct builder *out, const char *field,
                             const struct template_facts *facts)
{
    switch (*field) {
    case '%':
        builder_add(out, "%");
        break;
    case 'e':
        put_base_name(out, facts->program);
        break;
    case 'h':
        put_base_name(out, facts->host);
        break;
    case 'p':
        builder_add_number(out, facts->pid);
        break;
    case 't':
        put_time(out, facts->start_unix_seconds);
        break;
    case 'r': {
        int32_t rank = options_rank(facts->environment);
        builder_add_number(out, rank < 0 ? 0 : (uint64_t)rank);
        break;
    }
    case 'q':
        return put_variable(out, field + 1, facts->environment);
    default:
        return NULL;
    }
    return field + 1;
}

static bool put_template(struct builder *out, const char *at, const struct template_facts *facts)
{
    while (at && *at) {
        if (*at == '%')
            at = put_field(out, at + 1, facts);
        else
            builder_add_bytes(out, at++, 1);
    }
    return at != NULL;
}

bool template_is_valid(const char *template)
{
    static const struct template_facts no_facts;
    char nothing;
    struct builder nowhere = builder_on(&nothing, 1);
    return put_template(&nowhere, template, &no_facts);
}

bool template_expand(char *out, size_t size, const char *template,
                     const struct template_facts *facts)
{
    struct builder name = builder_on(out, size);
    bool whole = put_template(&name, template, facts) && name.length && !name.cut;
    if (!whole)
        *out = '\0';
    return whole;
}
