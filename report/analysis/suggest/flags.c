#include "report/analysis/suggest/flags.h"

/* Puts the flags in the section .GCC.command.line, by which a lean build is known. */
#define RECORD_FLAGS "-frecord-gcc-switches"
#define CLANG_FLAGS "-g -finstrument-functions-after-inlining"

/* The folder has this very version, also where it is not under /usr/include. */
char *flags_cxx_headers(const char *gcc_version)
{
    int length = (int)strspn(gcc_version, "0123456789.-abcdefghijklmnopqrstuvwxyz");
    return format_text("/c++/%.*s/", length, gcc_version);
}

/* Not all of /usr/include: libraries that are only headers are worth profiling. */
text_list flags_system_headers(const char *cxx_headers)
{
    const char *const parts[] = {cxx_headers,
                                 "/lib/gcc/",
                                 "/usr/include/bits/",
                                 "-linux-gnu/bits/",
                                 "/usr/include/ctype.h",
                                 "/usr/include/stdlib.h"};
    text_list headers = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *ARRAY_ADD(headers) = parts[i];
    return headers;
}

static void print_list(FILE *out, const char *option, const text_list *list)
{
    if (list->count > 0)
        fprintf(out, " %s=%s", option, list->items[0]);
    for (uint32_t i = 1; i < list->count; i++)
        fprintf(out, ",%s", list->items[i]);
}

static void print_gcc_start(FILE *out, const text_list *files)
{
    fputs("-g -finstrument-functions", out);
    print_list(out, "-finstrument-functions-exclude-file-list", files);
}

void flags_print_gcc(FILE *out, const text_list *files, const text_list *words)
{
    print_gcc_start(out, files);
    print_list(out, "-finstrument-functions-exclude-function-list", words);
    fputc('\n', out);
}

void flags_print_gcc_exact(FILE *out, const text_list *files, const char *plugin,
                           const text_list *entries)
{
    print_gcc_start(out, files);
    if (entries->count > 0)
        fprintf(out, " -fplugin=%s", plugin);
    print_list(out, "-fplugin-arg-" PLUGIN_NAME "-unhook", entries);
    fputc('\n', out);
}

/*
 * Partial inlining would count only the calls that get past a function's first test. Folding of
 * identical code would count one function's calls as another's.
 */
void flags_print_gcc_lean(FILE *out, const char *plugin, const text_list *entries)
{
    fprintf(out, "-g -fplugin=%s -fno-partial-inlining -fno-ipa-icf " RECORD_FLAGS, plugin);
    print_list(out, "-fplugin-arg-" PLUGIN_NAME "-exclude", entries);
    fputc('\n', out);
}

void flags_print_clang(FILE *out)
{
    fputs(CLANG_FLAGS "\n", out);
}

/*
 * clang gives a thunk no hooks, so a method that is inlined into one is lost. It has no flag
 * against that. But it never inlines between functions that are on the list for profile-guided
 * optimisation and those that are not. Thunks get no counters, so listing them alone adds no code.
 * -Xclang keeps the driver from linking that profiler's library, and ccache from giving up.
 */
void flags_print_clang_lean(FILE *out, const char *thunk_list)
{
    /* With this macro, treeprof.h keeps the functions that it annotates out of line. */
    fputs(CLANG_FLAGS " -DTREEPROF_NEVER_INLINE_ " RECORD_FLAGS, out);
    if (thunk_list)
        fprintf(out, " -Xclang -fprofile-instrument=clang -Xclang -fprofile-list=%s", thunk_list);
    fputc('\n', out);
}
