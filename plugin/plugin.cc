/* Joins the parts to gcc. */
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

void before_inlining(void *, void *)
{
    if (!in_lto_p)
        treeprof::choose_functions();
    treeprof::spare_ifunc_resolvers();
}

/* By now, gcc has written the resolvers of `target_clones`. */
void after_inlining(void *, void *)
{
    treeprof::spare_ifunc_resolvers();
}

bool read_arguments(const plugin_name_args *plugin)
{
    for (int i = 0; i < plugin->argc; i++) {
        const plugin_argument &argument = plugin->argv[i];
        if (strcmp(argument.key, "exclude") != 0 || !argument.value) {
            error("the only argument of the treeprof plugin is %<exclude=NAME,...%>, not %qs",
                  argument.key);
            return false;
        }
        treeprof::exclude_functions(argument.value);
    }
    return true;
}

/* Not by the options of `configure`: conda rewrites those in the headers that it installs. */
bool is_built_for(plugin_gcc_version running)
{
    running.configuration_arguments = gcc_version.configuration_arguments;
    return plugin_default_version_check(&running, &gcc_version);
}

} // namespace

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version)
{
    if (!is_built_for(*version)) {
        error("the treeprof plugin was built for another gcc (%s); take new flags from "
              "%<treeprof flags --lean COMPILER%>",
              gcc_version.basever);
        return 1;
    }
    if (!read_arguments(plugin))
        return 1;
    flag_instrument_function_entry_exit = 0; /* Both together would count each call twice. */
    /* The last place, at every -O level, where a function can still get a landing pad. */
    register_pass_info hooks = {new hook_pass, "resx", 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &hooks);
    register_callback(plugin->base_name, PLUGIN_ALL_IPA_PASSES_START, before_inlining, nullptr);
    register_callback(plugin->base_name, PLUGIN_ALL_IPA_PASSES_END, after_inlining, nullptr);
    return 0;
}
