/*
 * A callee shows under its caller only if the exit hook runs after the call, which is then no tail
 * call. But an interpreter or a state machine may make tail calls for ever, and needs them to be
 * jumps. Across files and pointers there is no telling which it is, so the program counts:
 *
 *     entry:      seen = chain.frame > frame ? chain : none; chain = none;
 *     any exit:   exit_hook(); chain = seen;
 *     tail call:  if (seen.length < LONGEST_CHAIN) {
 *                     chain = {frame, seen.length + 1}; callee(); exit;
 *                 } else {
 *                     exit; jump to callee;
 *                 }
 *
 * Every exit puts the count back, because a link of the chain that does not count, such as one in
 * another library, may call this function before it goes on. `frame` is the address of the stack
 * frame, which a jump hands on. Comparing it discards a count that a longjmp has left behind.
 */
#include "plugin/lean.h"

#include <varasm.h>

namespace treeprof {
namespace {

const int LONGEST_CHAIN = 32;
const int NEXT_FRAME = 64; /* `chain` is one number: frame * NEXT_FRAME + length. */

/* Functions that are compiled and never jump to another. gcc compiles callees first. */
hash_set<int_hash<int, -1, -2>> chain_enders;

/* One for each thread and module: a cycle through several modules comes back to each. */
tree chain()
{
    tree name = get_identifier("treeprof.chain");
    if (varpool_node *known = varpool_node::get_for_asmname(name))
        return known->decl;
    tree variable = build_decl(BUILTINS_LOCATION, VAR_DECL, name, uint64_type_node);
    SET_DECL_ASSEMBLER_NAME(variable, name);
    TREE_STATIC(variable) = TREE_USED(variable) = 1;
    TREE_PUBLIC(variable) = DECL_WEAK(variable) = DECL_VISIBILITY_SPECIFIED(variable) = 1;
    DECL_VISIBILITY(variable) = VISIBILITY_HIDDEN;
    DECL_ARTIFICIAL(variable) = DECL_IGNORED_P(variable) = 1;
    /* Unseen by the analyses that have run, so they must assume that any call may use it. */
    TREE_ADDRESSABLE(variable) = TREE_THIS_VOLATILE(variable) = 1;
    set_decl_tls_model(variable, decl_default_tls_model(variable));
    varpool_node::add(variable);
    return variable;
}

tree number(int value)
{
    return build_int_cst(uint64_type_node, value);
}

gimple *set_chain(tree value)
{
    return gimple_build_assign(chain(), value);
}

/* These two append statements to the block, and return the result. */
tree compute(basic_block block, tree_code operation, tree left, tree right)
{
    tree type = operation == GT_EXPR ? boolean_type_node : uint64_type_node;
    tree result = make_ssa_name(type);
    append(block, gimple_build_assign(result, operation, left, right));
    return result;
}

tree to_number(basic_block block, tree value)
{
    tree result = make_ssa_name(uint64_type_node);
    append(block, gimple_build_assign(result, NOP_EXPR, value));
    return result;
}

/* The value of `chain` for this frame and a length of 0. */
tree frame_start(basic_block block)
{
    /* Fortran does not declare it. */
    tree builtin =
        build_fn_decl("__builtin_dwarf_cfa", build_function_type_list(ptr_type_node, NULL_TREE));
    set_decl_built_in_function(builtin, BUILT_IN_NORMAL, BUILT_IN_DWARF_CFA);
    gcall *call = gimple_build_call(builtin, 0);
    gimple_call_set_lhs(call, make_ssa_name(ptr_type_node));
    append(block, call);
    return compute(block, MULT_EXPR, to_number(block, gimple_call_lhs(call)), number(NEXT_FRAME));
}

tree take_chain_on_entry()
{
    basic_block first = split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)));
    tree found = make_ssa_name(uint64_type_node);
    append(first, gimple_build_assign(found, chain()));
    append(first, set_chain(number(0)));
    tree last_of_frame = compute(first, PLUS_EXPR, frame_start(first), number(NEXT_FRAME - 1));
    tree is_open = to_number(first, compute(first, GT_EXPR, found, last_of_frame));
    return compute(first, MULT_EXPR, is_open, found);
}

/* The linker or the loader may put another function in place of the one that is compiled here. */
bool may_be_replaced(cgraph_node *node)
{
    return node->ifunc_resolver || !decl_binds_to_current_def_p(node->decl) ||
           (node->alias && node->analyzed && may_be_replaced(node->get_alias_target()));
}

bool ends_chain(gcall *call)
{
    if (gimple_call_internal_p(call) || gimple_call_noreturn_p(call) || stmt_ends_bb_p(call))
        return true;
    tree callee = gimple_call_fndecl(call);
    if (!callee)
        return false;
    cgraph_node *node = cgraph_node::get(callee);
    return fndecl_built_in_p(callee) ||
           (node && chain_enders.contains(DECL_UID(node->ultimate_alias_target()->decl)) &&
            !may_be_replaced(node));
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
gcall *add_jump_for_long_chains(gcall *call, tree seen)
{
    edge to_call = isolate(call);
    basic_block test = to_call->src, calling = to_call->dest;
    edge from_call = single_succ_edge(calling);
    basic_block jumping = new_block_after(calling, calling->loop_father);
    tree length = compute(test, BIT_AND_EXPR, seen, number(NEXT_FRAME - 1));
    tree own = compute(test, PLUS_EXPR, frame_start(test), length);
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
    append(jumping, leave(gimple_location(call), seen));
    append(jumping, jump);

    tree longer = make_ssa_name(uint64_type_node);
    put_before(call, gimple_build_assign(longer, PLUS_EXPR, own, number(1)));
    put_before(call, set_chain(longer));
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

gimple_seq leave(location_t location, tree seen)
{
    gimple_seq statements = call_exit_hook(location);
    if (seen)
        gimple_seq_add_stmt(&statements, set_chain(seen));
    return statements;
}

tree sort_tail_calls(vec<gcall *> &jumps)
{
    auto_vec<gcall *> calls;
    find_tail_calls(calls);
    tree seen = NULL_TREE;
    for (gcall *call : calls) {
        if (!seen && !must_jump(call) && !ends_chain(call))
            seen = take_chain_on_entry();
    }
    for (gcall *call : calls) {
        if (must_jump(call)) {
            isolate(call);
            put_before(call, leave(gimple_location(call), seen));
            jumps.safe_push(call);
            continue;
        }
        if (!ends_chain(call))
            jumps.safe_push(add_jump_for_long_chains(call, seen));
        gimple_call_set_tail(call, false);
    }
    if (jumps.is_empty())
        chain_enders.add(DECL_UID(current_function_decl));
    return seen;
}

void note_function_without_hooks()
{
    auto_vec<gcall *> calls;
    find_tail_calls(calls);
    if (calls.is_empty())
        chain_enders.add(DECL_UID(current_function_decl));
}

} // namespace treeprof
