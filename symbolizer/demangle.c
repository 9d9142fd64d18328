/*
 * Names are demangled by libiberty, which is linked statically. Most of it is under the plain LGPL,
 * but cp-demangle.c and rust-demangle.c may be linked without any restriction. Call nothing else of
 * it: a test checks that only those two objects are linked.
 */
#include "symbolizer/demangle.h"

#include "base/memory.h"
#include "symbolizer/symbol_table.h"

#include <ctype.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/time.h>

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#define LONGEST_CXX_NAME 4096
#define LONGEST_TEXT (256 << 10)
#define MOST_CPU_MICROSECONDS 200000

/*
 * The character classes that rust-demangle.c reads. Defining them here keeps out libiberty's
 * safe-ctype.c, which lacks the linking exception.
 */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const unsigned short _sch_istable[256] = {
    ['0' ... '9'] = 0x04, ['a' ... 'z'] = 0x08, ['A' ... 'Z'] = 0x80};

typedef int demangler(const char *name, int options, demangle_callbackref append, void *context);

static struct {
    char text[LONGEST_TEXT + 1];
    size_t length;
    sigjmp_buf abandon;
} output;

static void append(const char *bytes, size_t length, void *context)
{
    (void)context;
    if (length > LONGEST_TEXT - output.length)
        siglongjmp(output.abandon, 1);
    if (length) /* An empty Rust identifier comes as NULL. */
        memcpy(output.text + output.length, bytes, length);
    output.length += length;
}

static void on_timeout(int signal)
{
    siglongjmp(output.abandon, signal);
}

static void limit_cpu_time(long microseconds)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

/*
 * A short name can stand for terabytes, as with pair<T, T> nested 40 deep, or keep the demangler
 * searching for years while it prints nothing. So both the text and the CPU time are limited.
 */
static char *demangle_within_limits(demangler *run, const char *name, int options)
{
    sigset_t timeout;
    sigemptyset(&timeout);
    sigaddset(&timeout, SIGVTALRM);
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_timeout}, NULL);
    sigprocmask(SIG_UNBLOCK, &timeout, NULL);
    if (sigsetjmp(output.abandon, false)) {
        limit_cpu_time(0);
        return NULL;
    }
    output.length = 0;
    limit_cpu_time(MOST_CPU_MICROSECONDS);
    bool succeeded = run(name, options, append, NULL);
    limit_cpu_time(0);
    output.text[output.length] = '\0';
    return succeeded && output.length > 0 ? copy_text(output.text) : NULL;
}

/* libiberty takes up to 64 bytes of stack per pair of a template (I) and a reference (R, O). */
static bool fits_on_stack(const char *name)
{
    size_t templates = 0;
    size_t references = 0;
    for (const char *at = name; *at; at++) {
        templates += *at == 'I';
        references += *at == 'R' || *at == 'O';
    }
    return strlen(name) <= LONGEST_CXX_NAME && templates * references * 64 <= 4 << 20;
}

static bool is_lifetime(const char *at)
{
    return at[0] == '\'' && islower((unsigned char)at[1]) && at[2] != '\'';
}

/* Turns `for<'a> fn(&'a T, U<'a>)` into `fn(&T, U<'_>)`. */
static char *without_lifetimes(char *text)
{
    char *out = text;
    for (const char *at = text; at && *at;) {
        if (strncmp(at, "for<", 4) == 0 && is_lifetime(at + 4) && strstr(at, "> ")) {
            at = strstr(at, "> ") + 2;
        } else if (strncmp(at, " + ", 3) == 0 && is_lifetime(at + 3)) {
            at += 5;
        } else if (is_lifetime(at) && at[2] == ' ' && out > text && out[-1] == '&') {
            at += 3;
        } else if (is_lifetime(at)) {
            out = mempcpy(out, "'_", 2);
            at += 2;
        } else {
            *out++ = *at++;
        }
    }
    if (text)
        *out = '\0';
    return text;
}

char *demangle(const char *name)
{
    if (strncmp(name, "_R", 2) == 0)
        return without_lifetimes(demangle_within_limits(rust_demangle_callback, name, 0));
    if (strncmp(name, "_Z", 2) != 0)
        return NULL;
    /* Rust's first scheme is a C++ name that ends in a hash: 17h and 16 digits. */
    char *text =
        strstr(name, "17h") ? demangle_within_limits(rust_demangle_callback, name, 0) : NULL;
    if (text || !fits_on_stack(name))
        return text;
    /* libiberty's own limit would refuse every name of over 1,024 bytes. */
    return demangle_within_limits(cplus_demangle_v3_callback, name,
                                  DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT);
}

char *demangle_symbol(const char *symbol)
{
    char *stem = format_text("%.*s", (int)symbol_stem_length(symbol), symbol);
    char *text = demangle(stem);
    if (text)
        free(stem);
    return text ? text : stem;
}

/* The variant is the one digit after a C or D on which the demangled name does not depend. */
static bool is_variant_digit(const char *name, size_t position)
{
    char *changed = copy_text(name);
    changed[position] = name[position] == '1' ? '2' : '1';
    char *before = demangle(name);
    char *after = demangle(changed);
    bool same = before && after && strcmp(before, after) == 0;
    free(after);
    free(before);
    free(changed);
    return same;
}

size_t structor_variant_position(const char *name)
{
    if (strncmp(name, "_ZN", 3) != 0)
        return 0;
    for (const char *at = name; (at = strpbrk(at + 1, "CD"));) {
        size_t position = (size_t)(at + 1 - name);
        if (at[1] >= '0' && at[1] <= '4' && at[2] && strchr("EIB", at[2]) &&
            is_variant_digit(name, position))
            return position;
    }
    return 0;
}
