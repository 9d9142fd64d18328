/*
 * Joins the parts to gcc. Both arguments take a list of functions:
 *
 *     exclude=LIST  These get no hooks.
 *     unhook=LIST   The plugin only takes the hooks of -finstrument-functions out of these.
 */
#include "plugin/lean.h"

#include <context.h>
#include <diagnostic-core.h>
#include <plugin-version.h>
#include <tree-pass.h>

/* gcc loads no plugin without this statement. It is true of the MIT licence. */
int plugin_is_GPL_compatible;

namespace {

const pass_data hook_pass_data = {
    GIMPLE_PASS, "treeprof", OPTGROUP_NONE, TV_NONE, PROP_cfg | PROP_ssa, 0, 0, 0, 0};

struct hook_pass : gimple_opt_pass {
    hook_pass() : gimple_opt_pass(hook_pass_data, g)
    {
    }

    unsigned execute(function *current) override
    {
        if (!treeprof::is_chosen(current->decl)) {
            treeprof::note_function_without_hooks();
            return 0;
        }
        treeprof::add_hooks();
        return TODO_update_ssa_only_virtuals;
    }
};

const pass_data unhook_pass_data = {
    GIMPLE_PASS, "treeprof-unhook", OPTGROUP_NONE, TV_NONE, PROP_gimple_any, 0, 0, 0, 0};

struct unhook_pass : gimple_opt_pass {
    unhook_pass() : gimple_opt_pass(unhook_pass_data, g)
    {
    }

    unsigned execute(function *current) override
    {
        if (treeprof::is_excluded(cgraph_node::get(current->decl)))
            treeprof::remove_early_hooks();
        return 0;
    }
};

/*
 * With LTO the hooks are added at the link, so a link without the plugin would silently have none.
 * Each object carries this text for the assembler, and the plugin takes it out before it writes
 * code.
 */
const char LINK_WARNING[] =
    ".ifndef .Ltreeprof_warned\n"
    ".set .Ltreeprof_warned, 1\n"
    ".warning \"treeprof: with -flto, link with the flags of 'treeprof flags --lean' too\"\n"
    ".endif";

void remove_link_warnings()
{
    for (asm_node *node = symtab->first_asm_symbol(); node;
         node = static_cast<asm_node *>(node->next)) {
        if (TREE_CODE(node->asm_str) == STRING_CST &&
            strcmp(TREE_STRING_POINTER(node->asm_str), LINK_WARNING) == 0)
            node->asm_str = build_string(1, "");
    }
}

void before_inlining(void *, void *)
{
    if (!in_lto_p)
        treeprof::choose_functions();
    if (!in_lto_p && flag_generate_lto)
        symtab->finalize_toplevel_asm(build_string(sizeof LINK_WARNING, LINK_WARNING));
    treeprof::spare_ifunc_resolvers();
}

void after_inlining(void *, void *)
{
    treeprof::spare_ifunc_resolvers(); /* By now, gcc has written those of `target_clones`. */
    remove_link_warnings();
}

void add_pass_before(const char *plugin, opt_pass *pass, const char *next)
{
    register_pass_info place = {pass, next, 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &place);
}

void take_over_hooks(const char *plugin)
{
    flag_instrument_function_entry_exit = 0; /* Both together would count each call twice. */
    register_callback(plugin, PLUGIN_ALL_IPA_PASSES_START, before_inlining, nullptr);
    register_callback(plugin, PLUGIN_ALL_IPA_PASSES_END, after_inlining, nullptr);
    /* The last place, at every -O level, where a function can still get a landing pad. */
    add_pass_before(plugin, new hook_pass, "resx");
}

bool read_arguments(const plugin_name_args *plugin, bool &only_unhooks)
{
    for (int i = 0; i < plugin->argc; i++) {
        const plugin_argument &argument = plugin->argv[i];
        bool unhooks = strcmp(argument.key, "unhook") == 0;
        if (!argument.value || !(unhooks || strcmp(argument.key, "exclude") == 0)) {
            error("the treeprof plugin takes %<exclude=LIST%> or %<unhook=LIST%>, not %qs",
                  argument.key);
            return false;
        }
        only_unhooks |= unhooks;
        treeprof::exclude_functions(argument.value);
    }
    return true;
}

/* Drops the options of `configure` that hold paths: conda rewrites those, in the headers only. */
plugin_gcc_version without_paths(plugin_gcc_version version)
{
    char *rest = xstrdup(version.configuration_arguments);
    char *kept = XCNEWVEC(char, strlen(rest) + 1);
    version.configuration_arguments = kept;
    while (const char *option = strsep(&rest, " "))
        kept = strchr(option, '/') ? kept : stpcpy(kept, option);
    return version;
}

} // namespace

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version)
{
    plugin_gcc_version running = without_paths(*version), expected = without_paths(gcc_version);
    if (!plugin_default_version_check(&running, &expected)) {
        error("the treeprof plugin was built for another gcc (%s); take new flags from "
              "%<treeprof flags --lean COMPILER%>",
              gcc_version.basever);
        return 1;
    }
    bool only_unhooks = false;
    if (!read_arguments(plugin, only_unhooks))
        return 1;
    if (only_unhooks)
        add_pass_before(plugin->base_name, new unhook_pass, "omplower");
    else
        take_over_hooks(plugin->base_name);
    return 0;
}
