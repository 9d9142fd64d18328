#include "cli/messages.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    PROGRESS_DELAY_MS = 300,
    PROGRESS_PERIOD_MS = 100
};

static uint64_t progress_due_ms;
static int progress_width; /* Of the line that is showing. */

static void say(const char *format, va_list arguments)
{
    char *text = format_text_list(format, arguments);
    char *printable = text_printable(text, strlen(text));
    cli_progress_end();
    fprintf(stderr, "treeprof: %s\n", printable);
    free(printable);
    free(text);
}

int cli_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    return STATUS_ERROR;
}

int cli_fail(const struct error *error)
{
    return cli_error("%s", error->text);
}

void cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void cli_progress(const char *activity, size_t done, size_t total)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t now_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
    if (!progress_due_ms)
        progress_due_ms = now_ms + PROGRESS_DELAY_MS;
    if (now_ms < progress_due_ms || !isatty(STDERR_FILENO))
        return;
    progress_due_ms = now_ms + PROGRESS_PERIOD_MS;
    cli_progress_end();
    if (total > 1)
        progress_width = fprintf(stderr, "treeprof: %s %zu of %zu", activity, done, total);
    else
        progress_width = fprintf(stderr, "treeprof: %s", activity);
}

void cli_progress_end(void)
{
    if (progress_width > 0)
        fprintf(stderr, "\r%*s\r", progress_width, "");
    progress_width = 0;
}

int cli_finish_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return STATUS_OK;
    return cli_error("can't write standard output: %s", strerror(errno ? errno : EIO));
}
