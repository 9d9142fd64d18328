#include "report/model/names.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static char *styled(const char *bytes, size_t length, unsigned style)
{
    return style & NAME_PRINTABLE ? text_printable(bytes, length) : text_repair(bytes, length);
}

static char *styled_id(const struct profile *profile, text_id id, unsigned style)
{
    return styled(profile_text(profile, id), profile_text_length(profile, id), style);
}

/* Frees `raw`. */
static char *restyle(char *raw, unsigned style)
{
    char *label = styled(raw, strlen(raw), style);
    free(raw);
    return label;
}

bool is_deleting_destructor(const char *name, const char *mangled)
{
    size_t length = strlen(mangled);
    const char *tagged = strstr(mangled, "D0B"); /* An ABI tag follows. */
    return strstr(name, "::~") && ((length > 4 && strcmp(mangled + length - 4, "D0Ev") == 0) ||
                                   (tagged && isdigit((unsigned char)tagged[3])));
}

char *name_to_show(const char *name, const char *mangled)
{
    if (is_deleting_destructor(name, mangled))
        return format_text("%s [deleting]", name);
    /* gfortran writes the module's name in lower case. */
    if (strncmp(name, "__", 2) != 0 || !islower((unsigned char)name[2]))
        return NULL;
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.");
    if (strncmp(name + length - 1, "_MOD_", 5) != 0)
        return NULL;
    return format_text("%.*s::%s", (int)length - 3, name + 2, name + length + 4);
}

char *region_name(const char *function, const char *directive, uint32_t line)
{
    char number[16] = "";
    if (line)
        snprintf(number, sizeof number, ":%" PRIu32, line);
    return format_text("%s%s[omp %s%s]", function ? function : "", function ? " " : "", directive,
                       number);
}

bool region_is_task(const char *name)
{
    return strstr(name, "[omp task");
}

char *region_name_without_line(const char *name)
{
    const char *bracket = strrchr(name, '[');
    const char *colon = bracket ? strchr(bracket, ':') : NULL;
    return colon ? format_text("%.*s]", (int)(colon - name), name) : copy_text(name);
}

char *symbol_label(const struct profile *profile, uint32_t symbol, unsigned style)
{
    const struct symbol *entry = &profile->symbols.items[symbol];
    if (symbol_is_code(entry) && (style & NAME_SHORT))
        return restyle(name_shorten(profile_text(profile, entry->shown_name)), style);
    return styled_id(profile, entry->shown_name, style);
}

char *node_label(const struct profile *profile, const struct node *node, unsigned style)
{
    char *name = symbol_label(profile, node->symbol, style);
    if (node->tag_type == DATUM_NONE)
        return name;
    char *tag = datum_label(profile, node_tag(node), style);
    char *label = format_text("%s [%s]", name, tag);
    free(name);
    free(tag);
    return label;
}

static char *hex_label(const char *bytes, size_t length)
{
    char *label = allocate(length + 1, 2);
    for (size_t i = 0; i < length; i++)
        snprintf(label + 2 * i, 3, "%02x", (uint8_t)bytes[i]);
    return label;
}

/* The short form if it reads back as the same number. */
static char *double_label(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    char *label = format_text("%.15g", value);
    if (strtod(label, NULL) == value)
        return label;
    free(label);
    return format_text("%.17g", value);
}

char *datum_label(const struct profile *profile, struct datum datum, unsigned style)
{
    text_id id = (text_id)datum.bits;
    switch (datum.type) {
    case DATUM_SIGNED:
        return format_text("%" PRId64, (int64_t)datum.bits);
    case DATUM_UNSIGNED:
        return format_text("%" PRIu64, datum.bits);
    case DATUM_DOUBLE:
        return double_label(datum.bits);
    case DATUM_STRING:
        return styled_id(profile, id, style);
    case DATUM_BYTES:
        return hex_label(profile_text(profile, id), profile_text_length(profile, id));
    default:
        return copy_text("");
    }
}

char *symbol_location(const struct profile *profile, uint32_t symbol, unsigned style)
{
    const struct symbol *entry = &profile->symbols.items[symbol];
    bool has_file = profile_text_length(profile, entry->file) > 0;
    const char *base = path_base(profile_text(profile, has_file ? entry->file : entry->module));
    if (has_file && entry->line)
        return restyle(format_text("%s:%" PRIu32, base, entry->line), style);
    return styled(base, strlen(base), style);
}

char *thread_label(const struct profile *profile, const struct thread *thread, unsigned style)
{
    const char *name = profile_text(profile, thread->name);
    const char *kind = thread->kind == THREAD_FIBER ? "fiber" : "thread";
    if (thread->merged > 1 && !*name)
        return format_text("%" PRIu32 " %ss", thread->merged, kind);
    if (thread->merged > 1)
        return restyle(format_text("%s (%" PRIu32 " %ss)", name, thread->merged, kind), style);
    if (thread->kind == THREAD_FIBER)
        return restyle(format_text("fiber%s%s", *name ? " " : "", name), style);
    if (!thread->tid)
        return restyle(copy_text(*name ? name : kind), style);
    return restyle(format_text("%s (tid %" PRIu32 ")", *name ? name : kind, thread->tid), style);
}

char *process_label(const struct profile *profile, const struct process *process, unsigned style)
{
    const char *program = "process";
    if (process->command.count)
        program = path_base(profile_text(profile, process->command.items[0]));
    if (process->rank < 0)
        return restyle(format_text("%s (pid %" PRIu32 ")", program, process->pid), style);
    return restyle(format_text("%s (rank %" PRId32 ", pid %" PRIu32 " on %s)", program,
                               process->rank, process->pid, profile_text(profile, process->host)),
                   style);
}
