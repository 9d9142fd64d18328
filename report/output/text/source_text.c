#include "report/output/text/source_text.h"

#include "base/text.h"

#include <errno.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    TAB_WIDTH = 4,
    LONGEST_LINE = 1024
};

/* Only a regular file: the path comes from the profile, and could name a pipe or a device. */
static FILE *open_text(const char *path, struct stat *status)
{
    if (stat(path, status) != 0)
        return NULL;
    errno = EINVAL;
    return S_ISREG(status->st_mode) ? fopen(path, "re") : NULL;
}

char *source_text_open(struct source_text *source, const struct profile *profile, const char *path,
                       const char *moved_to)
{
    struct stat status;
    *source = (struct source_text){.file = open_text(path, &status)};
    int cause = errno;
    if (!source->file && moved_to)
        source->file = open_text(moved_to, &status);
    if (!source->file)
        return format_text("no source text (%s)",
                           cause == EINVAL ? "not a regular file" : strerror(cause));
    uint64_t started = 0;
    ARRAY_EACH(process, profile->processes)
        started = process->started_unix_ns > started ? process->started_unix_ns : started;
    bool has_changed = (uint64_t)status.st_mtime > started / 1000000000;
    return has_changed ? copy_text("changed since the run, so lines may not match") : NULL;
}

char *source_text_next(struct source_text *source)
{
    char line[LONGEST_LINE + TAB_WIDTH];
    size_t length = 0;
    int byte = source->file ? getc(source->file) : EOF;
    if (byte == EOF)
        return NULL;
    for (; byte != EOF && byte != '\n' && byte != '\r'; byte = getc(source->file)) {
        for (size_t n = byte == '\t' ? TAB_WIDTH - length % TAB_WIDTH : 1;
             n && length < LONGEST_LINE; n--)
            line[length++] = (char)(byte == '\t' ? ' ' : byte);
        if (!source->line && length == 3 && memcmp(line, BYTE_ORDER_MARK, length) == 0)
            length = 0;
    }
    /* Compilers end a line at LF, at CR LF, and at a lone CR. */
    if (byte == '\r' && (byte = getc(source->file)) != '\n')
        ungetc(byte, source->file);
    source->line++;
    return text_printable(line, length);
}

void source_text_close(struct source_text *source)
{
    if (source->file)
        fclose(source->file);
}

uint64_t line_cost_value(const struct metric *metric, const struct line_cost *cost)
{
    if (metric->kind == METRIC_WALL)
        return cost->wall_ns;
    if (metric->kind == METRIC_CPU)
        return cost->wall_ns - cost->wait_ns;
    if (metric->kind == METRIC_WAIT)
        return cost->wait_ns;
    return metric->kind == METRIC_SAMPLES ? cost->samples : 0;
}
