/*
 * The gcc plugin behind `treeprof flags --lean`. It adds the hooks of -finstrument-functions after
 * the optimiser has run, not before. docs/compiling.md describes the result.
 * SPDX-License-Identifier: MIT
 */
#ifndef PLUGIN_LEAN_H
#define PLUGIN_LEAN_H

/* gcc's headers work only in this order. */
/* clang-format off */
#include <gcc-plugin.h>
#include <tree.h>
#include <stringpool.h>
#include <attribs.h>
#include <basic-block.h>
#include <gimple.h>
#include <gimple-iterator.h>
#include <cgraph.h>
#include <ssa.h>
#include <tree-cfg.h>
#include <cfgloop.h>
/* clang-format on */

namespace treeprof {

/* choose.cc: which functions get hooks. Choices are attributes, which clones and LTO carry. */

void choose_functions();
void spare_ifunc_resolvers();
bool is_chosen(tree function_decl);

/* exclude.cc */

void exclude_functions(const char *list);
bool is_excluded(cgraph_node *node);
/* Undoes -finstrument-functions. This and all below work on gcc's current function. */
void remove_early_hooks();

/* hooks.cc */

gimple_seq call_exit_hook(location_t location);
void add_hooks();

/* tail_calls.cc */

/*
 * Makes each tail call an ordinary one, or adds it to `jumps` as the last statement of a block.
 * Returns the count of tail calls that the function has `seen` on entry, or null if it needs none.
 */
tree sort_tail_calls(vec<gcall *> &jumps);
/* What every exit runs: it calls the exit hook, and puts that count back. */
gimple_seq leave(location_t location, tree seen);
void note_function_without_hooks();

/* unwinding.cc */

/* Runs the exit hook when an exception leaves the function, except through one of the `jumps`. */
void hook_unwinding(const vec<gcall *> &jumps, tree seen);

/* Calls `visit` with each statement of the current function. */
template <class Visitor> void each_statement(Visitor visit)
{
    basic_block block;
    FOR_EACH_BB_FN(block, cfun) {
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            visit(gsi_stmt(at));
    }
}

inline void append(basic_block block, gimple_seq statements)
{
    gimple_stmt_iterator end = gsi_last_bb(block);
    gsi_insert_seq_after(&end, statements, GSI_NEW_STMT);
}

inline basic_block new_block_after(basic_block after, loop_p loop)
{
    basic_block block = create_empty_bb(after);
    block->count = profile_count::zero();
    if (current_loops)
        add_bb_to_loop(block, loop);
    return block;
}

} // namespace treeprof

#endif
