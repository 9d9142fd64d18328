/* Adds the calls of the two hooks. They are always calls, never jumps, for adaptive mode's sake. */
#include "plugin/lean.h"

#include <fold-const.h>
#include <tree-into-ssa.h>

namespace treeprof {
namespace {

gimple_seq call_hook(built_in_function which, location_t location)
{
    gcall *find_caller =
        gimple_build_call(builtin_decl_explicit(BUILT_IN_RETURN_ADDRESS), 1, integer_zero_node);
    tree call_site = make_ssa_name(ptr_type_node);
    gimple_call_set_lhs(find_caller, call_site);
    gcall *hook = gimple_build_call(builtin_decl_explicit(which), 2,
                                    build_fold_addr_expr(current_function_decl), call_site);
    gimple_seq statements = nullptr;
    for (gcall *call : {find_caller, hook}) {
        gimple_call_set_nothrow(call, true);
        gimple_set_location(call, location);
        gimple_seq_add_stmt(&statements, call);
    }
    return statements;
}

void add_with_successors(basic_block block, hash_set<basic_block> &blocks)
{
    if (blocks.add(block))
        return;
    edge out;
    edge_iterator at;
    FOR_EACH_EDGE(out, at, block->succs)
        add_with_successors(out->dest, blocks);
}

bool returns(basic_block block)
{
    gimple_stmt_iterator last = gsi_last_nondebug_bb(block);
    return !gsi_end_p(last) && gimple_code(gsi_stmt(last)) == GIMPLE_RETURN;
}

/*
 * A jump has the hook before it. gcc may yet make it a call, which then goes on to a return that
 * other paths share. So those paths get the hook where they join it.
 */
void hook_exits(const vec<gcall *> &jumps, tree seen)
{
    hash_set<basic_block> jumping, past_the_hook;
    basic_block exit = EXIT_BLOCK_PTR_FOR_FN(cfun);
    past_the_hook.add(exit);
    for (gcall *jump : jumps) {
        jumping.add(gimple_bb(jump));
        add_with_successors(gimple_bb(jump), past_the_hook);
    }
    basic_block block;
    FOR_EACH_BB_FN(block, cfun) {
        edge out;
        edge_iterator at;
        FOR_EACH_EDGE(out, at, block->succs) {
            bool joins = !past_the_hook.contains(block) && past_the_hook.contains(out->dest) &&
                         !jumping.contains(out->dest);
            if (joins && (out->dest != exit || returns(block)))
                gsi_insert_seq_on_edge(out, leave(cfun->function_end_locus, seen));
        }
    }
    gsi_commit_edge_inserts();
}

} // namespace

gimple_seq call_exit_hook(location_t location)
{
    return call_hook(BUILT_IN_PROFILE_FUNC_EXIT, location);
}

void add_hooks()
{
    free_dominance_info(CDI_DOMINATORS);
    free_dominance_info(CDI_POST_DOMINATORS);
    auto_vec<gcall *> jumps;
    tree seen = sort_tail_calls(jumps);
    hook_unwinding(jumps, seen);
    hook_exits(jumps, seen);
    gsi_insert_seq_on_edge_immediate(
        single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)),
        call_hook(BUILT_IN_PROFILE_FUNC_ENTER, DECL_SOURCE_LOCATION(current_function_decl)));
    mark_virtual_operands_for_renaming(cfun);
}

} // namespace treeprof
