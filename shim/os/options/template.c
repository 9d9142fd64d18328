/* Output templates such as %e.%p.treeprof. */
#include "shim/os/options/words.h"

/* `length` goes on counting past the end of the buffer. */
struct expansion {
    char *out;
    size_t size, length;
};

static void put(struct expansion *expansion, char c)
{
    if (expansion->length < expansion->size)
        expansion->out[expansion->length] = c;
    expansion->length++;
}

static void put_text(struct expansion *expansion, const char *text)
{
    while (text && *text)
        put(expansion, *text++);
}

static void put_last_component(struct expansion *expansion, const char *path)
{
    const char *name = path;
    for (const char *at = path; at && *at; at++) {
        if (*at == '/')
            name = at + 1;
    }
    put_text(expansion, name && *name ? name : "unknown");
}

static void put_number(struct expansion *expansion, uint64_t number, int least_digits)
{
    char digits[20];
    int count = 0;
    for (; number || count < least_digits; number /= 10)
        digits[count++] = (char)('0' + number % 10);
    while (count > 0)
        put(expansion, digits[--count]);
}

static uint64_t days_in_month(uint64_t year, uint64_t month)
{
    if (month == 2)
        return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
    return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

/* 20240229-235959, in UTC: it sorts by time, and needs no time zone files. */
static void put_time(struct expansion *expansion, uint64_t unix_seconds)
{
    const uint64_t days_in_400_years = 146097;
    uint64_t days = unix_seconds / 86400;
    uint64_t year = 1970 + days / days_in_400_years * 400;
    uint64_t month = 1;
    for (days %= days_in_400_years; days >= days_in_month(year, month); month = month % 12 + 1) {
        days -= days_in_month(year, month);
        year += month == 12;
    }
    put_number(expansion, year * 10000 + month * 100 + days + 1, 8);
    put(expansion, '-');
    put_number(expansion, unix_seconds / 3600 % 24, 2);
    put_number(expansion, unix_seconds / 60 % 60, 2);
    put_number(expansion, unix_seconds % 60, 2);
}

/* Expands {VAR}. Returns what follows, or NULL. */
static const char *put_variable(struct expansion *expansion, const char *at,
                                char *const *environment)
{
    if (*at != '{')
        return NULL;
    struct word name = {at + 1, at + 1};
    while (*name.end && *name.end != '}')
        name.end++;
    if (!*name.end || name.end == name.start)
        return NULL;
    put_text(expansion, word_lookup(environment, name));
    return name.end + 1;
}

/* Expands the field after a %. Returns what follows, or NULL. */
static const char *put_field(struct expansion *expansion, const char *field,
                             const struct template_facts *facts)
{
    switch (*field) {
    case '%':
        put(expansion, '%');
        break;
    case 'e':
        put_last_component(expansion, facts->program);
        break;
    case 'h':
        put_last_component(expansion, facts->host);
        break;
    case 'p':
        put_number(expansion, facts->pid, 1);
        break;
    case 't':
        put_time(expansion, facts->start_unix_seconds);
        break;
    case 'r': {
        int32_t rank = options_rank(facts->environment);
        put_number(expansion, rank < 0 ? 0 : (uint64_t)rank, 1);
        break;
    }
    case 'q':
        return put_variable(expansion, field + 1, facts->environment);
    default:
        return NULL;
    }
    return field + 1;
}

static bool put_template(struct expansion *expansion, const char *at,
                         const struct template_facts *facts)
{
    while (at && *at) {
        if (*at == '%')
            at = put_field(expansion, at + 1, facts);
        else
            put(expansion, *at++);
    }
    return at != NULL;
}

bool template_is_valid(const char *template)
{
    static const struct template_facts no_facts;
    struct expansion nowhere = {NULL, 0, 0};
    return put_template(&nowhere, template, &no_facts);
}

bool template_expand(char *out, size_t size, const char *template,
                     const struct template_facts *facts)
{
    struct expansion expansion = {out, size, 0};
    bool whole =
        put_template(&expansion, template, facts) && expansion.length && expansion.length < size;
    if (size > 0)
        out[whole ? expansion.length : 0] = '\0';
    return whole;
}
