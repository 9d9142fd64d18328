/*
 * A callee shows under its caller only if the exit hook runs after the call, which is then no tail
 * call. But an interpreter or a state machine may make tail calls for ever, and needs them to be
 * jumps. Across files and pointers there is no telling which it is, so the program counts:
 *
 *     entry:      length = chain_length; chain_length = 0;
 *     tail call:  if (length < LONGEST_CHAIN) {
 *                     chain_length = length + 1; callee(); chain_length = 0; exit_hook();
 *                 } else {
 *                     chain_length = length; exit_hook(); jump to callee;
 *                 }
 *
 * Since each entry takes the count away, a longjmp or an exception leaves none behind for long.
 */
#include "plugin/lean.h"

#include <varasm.h>

namespace treeprof {
namespace {

const int LONGEST_CHAIN = 32;

/* Functions that are compiled and never jump to another. gcc compiles callees first. */
hash_set<int_hash<int, -1, -2>> chain_enders;

/* One for each thread and object file: a cycle through several files comes back to each. */
tree chain_length()
{
    tree name = get_identifier("treeprof.chain_length");
    if (varpool_node *known = varpool_node::get_for_asmname(name))
        return known->decl;
    tree variable = build_decl(BUILTINS_LOCATION, VAR_DECL, name, unsigned_type_node);
    SET_DECL_ASSEMBLER_NAME(variable, name);
    TREE_STATIC(variable) = TREE_USED(variable) = 1;
    DECL_ARTIFICIAL(variable) = DECL_IGNORED_P(variable) = 1;
    /* Unseen by the analyses that have run, so they must assume that any call may use it. */
    TREE_ADDRESSABLE(variable) = TREE_THIS_VOLATILE(variable) = 1;
    set_decl_tls_model(variable, decl_default_tls_model(variable));
    varpool_node::add(variable);
    return variable;
}

tree number(int value)
{
    return build_int_cst(unsigned_type_node, value);
}

gimple *set_chain_length(tree value)
{
    return gimple_build_assign(chain_length(), value);
}

tree take_chain_length_on_entry()
{
    tree length = make_ssa_name(unsigned_type_node);
    basic_block first = split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)));
    append(first, gimple_build_assign(length, chain_length()));
    append(first, set_chain_length(number(0)));
    return length;
}

bool ends_chain(gcall *call)
{
    if (gimple_call_internal_p(call) || gimple_call_noreturn_p(call) || stmt_ends_bb_p(call))
        return true;
    tree callee = gimple_call_fndecl(call);
    if (!callee)
        return false;
    cgraph_node *node = cgraph_node::get(callee);
    tree target = node ? node->ultimate_alias_target()->decl : callee;
    return fndecl_built_in_p(target) || (DECL_EXTERNAL(target) && DECL_IN_SYSTEM_HEADER(target)) ||
           chain_enders.contains(DECL_UID(target));
}

/* A coroutine's tail call through a pointer resumes another, which is no callee of it. */
bool must_jump(gcall *call)
{
    return gimple_call_must_tail_p(call) ||
           (cfun->coroutine_component && !gimple_call_internal_p(call) &&
            !gimple_call_fndecl(call));
}

/* Gives the call a block of its own, and returns the edge into that. */
edge isolate(gcall *call)
{
    if (!stmt_ends_bb_p(call))
        split_block(gimple_bb(call), call);
    gimple_stmt_iterator before = gsi_for_stmt(call);
    gsi_prev(&before);
    return split_block(gimple_bb(call), gsi_end_p(before) ? nullptr : gsi_stmt(before));
}

void put_before(gcall *call, gimple_seq statements)
{
    gimple_stmt_iterator at = gsi_for_stmt(call);
    gsi_insert_seq_before(&at, statements, GSI_SAME_STMT);
}

void merge_results(gcall *call, edge from_call, gcall *jump, edge from_jump)
{
    tree result = gimple_call_lhs(call);
    if (!result || TREE_CODE(result) != SSA_NAME)
        return;
    gimple_call_set_lhs(call, copy_ssa_name(result));
    gimple_call_set_lhs(jump, copy_ssa_name(result));
    gphi *merged = create_phi_node(result, from_call->dest);
    add_phi_arg(merged, gimple_call_lhs(call), from_call, UNKNOWN_LOCATION);
    add_phi_arg(merged, gimple_call_lhs(jump), from_jump, UNKNOWN_LOCATION);
    update_stmt(call);
}

/* Builds the `if` shown above, and returns its jump. */
gcall *add_jump_for_long_chains(gcall *call, tree length)
{
    edge to_call = isolate(call);
    basic_block test = to_call->src, calling = to_call->dest;
    edge from_call = single_succ_edge(calling);
    basic_block jumping = new_block_after(calling, calling->loop_father);
    append(test, gimple_build_cond(LT_EXPR, length, number(LONGEST_CHAIN), NULL_TREE, NULL_TREE));
    to_call->flags = EDGE_TRUE_VALUE;
    to_call->probability = profile_probability::very_likely();
    edge to_jump = make_edge(test, jumping, EDGE_FALSE_VALUE);
    to_jump->probability = to_call->probability.invert();
    jumping->count = to_jump->count();

    gcall *jump = as_a<gcall *>(gimple_copy(call));
    gimple_set_vdef(jump, NULL_TREE);
    gimple_set_vuse(jump, NULL_TREE);
    merge_results(call, from_call, jump,
                  make_single_succ_edge(jumping, from_call->dest, EDGE_FALLTHRU));
    append(jumping, call_exit_hook(gimple_location(call)));
    append(jumping, set_chain_length(length));
    append(jumping, jump);

    tree longer = make_ssa_name(unsigned_type_node);
    put_before(call, gimple_build_assign(longer, PLUS_EXPR, length, number(1)));
    put_before(call, set_chain_length(longer));
    append(calling, set_chain_length(number(0)));
    return jump;
}

void find_tail_calls(vec<gcall *> &calls)
{
    each_statement([&](gimple *statement) {
        gcall *call = dyn_cast<gcall *>(statement);
        if (call && (gimple_call_tail_p(call) || gimple_call_must_tail_p(call)))
            calls.safe_push(call);
    });
}

} // namespace

void sort_tail_calls(vec<gcall *> &jumps)
{
    auto_vec<gcall *> calls;
    find_tail_calls(calls);
    tree length = NULL_TREE;
    for (gcall *call : calls) {
        if (must_jump(call)) {
            isolate(call);
            put_before(call, call_exit_hook(gimple_location(call)));
            jumps.safe_push(call);
            continue;
        }
        if (!ends_chain(call)) {
            length = length ? length : take_chain_length_on_entry();
            jumps.safe_push(add_jump_for_long_chains(call, length));
        }
        gimple_call_set_tail(call, false);
    }
    if (jumps.is_empty())
        chain_enders.add(DECL_UID(current_function_decl));
}

void note_function_without_hooks()
{
    auto_vec<gcall *> calls;
    find_tail_calls(calls);
    if (calls.is_empty())
        chain_enders.add(DECL_UID(current_function_decl));
}

} // namespace treeprof
