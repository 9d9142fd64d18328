/*
 * Chooses, before any inlining, the functions that get hooks if they still exist afterwards. Those
 * that the profile must not lose are kept from being inlined. So a hook always belongs to the
 * machine function that it is in.
 */
#include "plugin/lean.h"

#include <calls.h>
#include <cfganal.h>
#include <langhooks.h>

namespace treeprof {
namespace {

/* With a space, so that no source can spell them. */
const char CHOSEN[] = "treeprof chosen";
const char SPARED[] = "treeprof spared";

bool has_attribute(tree decl, const char *name)
{
    return lookup_attribute(name, DECL_ATTRIBUTES(decl)) != NULL_TREE;
}

void add_attribute(tree decl, const char *name)
{
    DECL_ATTRIBUTES(decl) = tree_cons(get_identifier(name), NULL_TREE, DECL_ATTRIBUTES(decl));
}

/* A thunk only adjusts `this` and passes the call on. */
bool is_thunk(cgraph_node *node)
{
    const char *name = node->asm_name();
    return node->thunk || (strncmp(name, "_ZT", 3) == 0 && name[3] && strchr("hvc", name[3]));
}

bool may_have_hooks(cgraph_node *node)
{
    /* All but the first break the calling convention, which a call of a hook relies on. */
    for (const char *name :
         {"no_instrument_function", "naked", "interrupt", "no_caller_saved_registers"}) {
        if (has_attribute(node->decl, name) ||
            lookup_attribute(name, TYPE_ATTRIBUTES(TREE_TYPE(node->decl))))
            return false;
    }
    return !is_thunk(node) && !is_excluded(node);
}

/* The forms of treeprof.h all go through its private functions. */
bool is_annotation(tree callee)
{
    const char *name = DECL_NAME(callee) ? IDENTIFIER_POINTER(DECL_NAME(callee)) : "";
    return strncmp(name, "treeprof_", 9) == 0 && name[strlen(name) - 1] == '_';
}

bool is_annotated(cgraph_node *node)
{
    for (cgraph_edge *call = node->callees; call; call = call->next_callee) {
        if (is_annotation(call->callee->decl))
            return true;
    }
    return false;
}

bool has_loop(cgraph_node *node)
{
    push_cfun(DECL_STRUCT_FUNCTION(node->decl));
    bool found = mark_dfs_back_edges();
    pop_cfun();
    return found;
}

/* Not a way to fail, such as `abort`, and no built-in function except for input and output. */
bool is_outside_work(cgraph_node *callee)
{
    int flags = flags_from_decl_or_type(callee->decl);
    if (callee->definition || flags & (ECF_NORETURN | ECF_CONST | ECF_PURE))
        return false;
    return !fndecl_built_in_p(callee->decl) ||
           (fndecl_built_in_p(callee->decl, BUILT_IN_NORMAL) && !(flags & ECF_LEAF));
}

/* With _FORTIFY_SOURCE, libc's headers wrap functions such as `read` in artificial ones. */
bool calls_the_system(cgraph_node *node)
{
    for (cgraph_edge *call = node->callees; call; call = call->next_callee) {
        cgraph_node *callee = call->callee;
        if (!DECL_IN_SYSTEM_HEADER(callee->decl))
            continue;
        bool is_wrapper = has_attribute(callee->decl, "artificial") && callee != node;
        if (is_outside_work(callee) || (is_wrapper && calls_the_system(callee)))
            return true;
    }
    return false;
}

/* Its author meant it to vanish, or it is a template, of which that is mostly true. */
bool is_meant_for_inlining(tree decl)
{
    return DECL_DECLARED_INLINE_P(decl) || DECL_COMDAT(decl) ||
           has_attribute(decl, "always_inline") || (lang_GNU_CXX() && DECL_IN_SYSTEM_HEADER(decl));
}

/*
 * A function that calls the system may block, however small it is. And gcc inlines a function with
 * one caller however large it is, which would leave little of a program but `main`.
 */
bool does_real_work(cgraph_node *node, bool may_take_long)
{
    bool has_one_caller = node->callers && !node->callers->next_caller;
    return !is_meant_for_inlining(node->decl) &&
           (calls_the_system(node) || (has_one_caller && may_take_long));
}

void keep_out_of_line(tree decl)
{
    if (DECL_EXTERNAL(decl)) /* There may be no definition to call. */
        return;
    DECL_ATTRIBUTES(decl) = remove_attribute("always_inline", copy_list(DECL_ATTRIBUTES(decl)));
    DECL_DISREGARD_INLINE_LIMITS(decl) = 0;
    DECL_NO_INLINE_WARNING_P(decl) = 1;
    DECL_UNINLINABLE(decl) = 1;
}

bool is_called_by_thunk(cgraph_node *node, void *)
{
    for (cgraph_edge *call = node->callers; call; call = call->next_caller) {
        if (is_thunk(call->caller))
            return true;
    }
    return false;
}

void choose(cgraph_node *node, bool may_take_long)
{
    if (!may_have_hooks(node))
        return;
    add_attribute(node->decl, CHOSEN);
    if (is_annotated(node) || does_real_work(node, may_take_long) ||
        node->call_for_symbol_and_aliases(is_called_by_thunk, nullptr, true))
        keep_out_of_line(node->decl);
}

/* Returns whether a call may take long: it leads to a loop, a recursion or outside work. */
bool choose_after_callees(cgraph_node *node, hash_map<cgraph_node *, bool> &seen)
{
    if (!node->has_gimple_body_p())
        return is_outside_work(node);
    if (const bool *known = seen.get(node))
        return *known;
    seen.put(node, true);
    bool may_take_long = has_loop(node);
    for (cgraph_edge *call = node->callees; call; call = call->next_callee) {
        cgraph_node *callee = call->callee->ultimate_alias_target();
        bool returns = !(flags_from_decl_or_type(callee->decl) & ECF_NORETURN);
        may_take_long |= choose_after_callees(callee, seen) && returns;
    }
    seen.put(node, may_take_long);
    choose(node, may_take_long);
    return may_take_long;
}

void spare_with_callees(cgraph_node *node, hash_set<cgraph_node *> &seen)
{
    if (!node->definition || seen.add(node))
        return;
    /* A body that is inlined here shares its declaration with the function's other copies. */
    if (!node->inlined_to && !has_attribute(node->decl, SPARED))
        add_attribute(node->decl, SPARED);
    for (cgraph_edge *call = node->callees; call; call = call->next_callee)
        spare_with_callees(call->callee->ultimate_alias_target(), seen);
}

} // namespace

void choose_functions()
{
    hash_map<cgraph_node *, bool> seen;
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
        choose_after_callees(node, seen);
}

/* The loader calls a resolver before it has bound the hooks. */
void spare_ifunc_resolvers()
{
    hash_set<cgraph_node *> seen;
    cgraph_node *node;
    FOR_EACH_FUNCTION(node) {
        if (node->ifunc_resolver && node->alias && node->analyzed)
            spare_with_callees(node->get_alias_target()->ultimate_alias_target(), seen);
    }
}

bool is_chosen(tree function_decl)
{
    return has_attribute(function_decl, CHOSEN) && !has_attribute(function_decl, SPARED);
}

} // namespace treeprof
