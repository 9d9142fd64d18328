/* Leaves out what `treeprof suggest` names, in the form of report/analysis/suggest/gcc_name.h. */
#include "plugin/lean.h"

namespace treeprof {
namespace {

hash_set<nofree_string_hash> entries;

bool is_listed(const char *entry)
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a. */
    for (const char *at = entry; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
    char short_form[24];
    snprintf(short_form, sizeof short_form, "hash-%016" PRIx64, hash);
    return entries.contains(entry) || entries.contains(short_form);
}

/* Without the mark of an `asm` label, and the serial number of a nested function. */
char *linker_name(cgraph_node *node)
{
    const char *name = node->asm_name();
    char *copy = xstrdup(name + (*name == '*'));
    char *dot = strchr(copy, '.');
    if (dot && ISDIGIT(dot[1]))
        *dot = '\0';
    return copy;
}

bool is_named(cgraph_node *node, void *)
{
    const char *file = DECL_SOURCE_FILE(node->decl);
    char *name = linker_name(node);
    char *with_file = concat(name, ":", file ? lbasename(file) : "", nullptr);
    bool found = is_listed(name) || is_listed(with_file);
    free(with_file);
    free(name);
    return found;
}

} // namespace

void exclude_functions(const char *list)
{
    char *rest = xstrdup(list);
    while (const char *entry = strsep(&rest, ","))
        entries.add(entry);
}

bool is_excluded(cgraph_node *node)
{
    return !entries.is_empty() && node->call_for_symbol_and_aliases(is_named, nullptr, true);
}

/* gcc has made the body `{ enter(); try { ... } finally { exit(); } }`, as may a sanitizer. */
void remove_early_hooks()
{
    gimple_seq body = gimple_body(current_function_decl);
    while (gbind *block = safe_dyn_cast<gbind *>(gimple_seq_last_stmt(body))) {
        gtry *guarded = safe_dyn_cast<gtry *>(gimple_seq_last_stmt(gimple_bind_body(block)));
        if (!guarded)
            return;
        body = gimple_try_eval(guarded);
        gcall *last = safe_dyn_cast<gcall *>(gimple_seq_last_stmt(gimple_try_cleanup(guarded)));
        if (last && gimple_call_fndecl(last) == builtin_decl_explicit(BUILT_IN_PROFILE_FUNC_EXIT)) {
            gimple_bind_set_body(block, body);
            return;
        }
    }
}

} // namespace treeprof
