/* The instrumentation flags that suit each compiler, for `flags` and `suggest`. */
#ifndef REPORT_ANALYSIS_SUGGEST_FLAGS_H
#define REPORT_ANALYSIS_SUGGEST_FLAGS_H

#include "report/model/filter.h"

#include <stdio.h>

/* gcc takes the name of a plugin's arguments from its file. */
#define PLUGIN_NAME "treeprof_lean"

/* What clang's lean flags need in a file: the linker names of C++ thunks. */
#define CLANG_THUNK_LIST "fun:_ZT[hvc]*\n"

/* For gcc: the part of the path that all its C++ standard headers have. The caller frees it. */
char *flags_cxx_headers(const char *gcc_version);

/* For gcc: parts of the paths of the headers that belong to it and to libc. Free the `items`. */
text_list flags_system_headers(const char *cxx_headers);

/* Each of these prints one line, which needs no quotes in a shell or a makefile. */

/* gcc leaves out whatever contains one of `files` in its path, or of `words` in its name. */
void flags_print_gcc(FILE *out, const text_list *files, const text_list *words);
/* The plugin leaves out just the functions of `entries`: see gcc_name.h. */
void flags_print_gcc_exact(FILE *out, const text_list *files, const char *plugin,
                           const text_list *entries);
void flags_print_gcc_lean(FILE *out, const char *plugin, const text_list *entries);
void flags_print_clang(FILE *out);
/* `thunk_list` is a file that holds CLANG_THUNK_LIST, or NULL. */
void flags_print_clang_lean(FILE *out, const char *thunk_list);

#endif
