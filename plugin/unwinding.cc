/* Puts the whole function inside a cleanup that calls the exit hook, as a destructor would be. */
#include "plugin/lean.h"

#include <except.h>
#include <tree-eh.h>

namespace treeprof {
namespace {

eh_region enclose_all_regions()
{
    eh_region outermost = cfun->eh->region_tree;
    cfun->eh->region_tree = nullptr;
    eh_region cleanup = gen_eh_region_cleanup(nullptr);
    cleanup->inner = outermost;
    for (eh_region region = outermost; region; region = region->next_peer)
        region->outer = cleanup;
    return cleanup;
}

} // namespace

void hook_unwinding(const vec<gcall *> &jumps, tree seen)
{
    auto_vec<gimple *> throwers;
    each_statement([&](gimple *statement) {
        if (stmt_can_throw_external(cfun, statement) &&
            !jumps.contains(dyn_cast<gcall *>(statement)))
            throwers.safe_push(statement);
    });
    if (throwers.is_empty())
        return;
    eh_region cleanup = enclose_all_regions();
    eh_landing_pad pad = gen_eh_landing_pad(cleanup);
    basic_block block = new_block_after(EXIT_BLOCK_PTR_FOR_FN(cfun)->prev_bb,
                                        current_loops ? current_loops->tree_root : nullptr);
    pad->post_landing_pad = gimple_block_label(block);
    EH_LANDING_PAD_NR(pad->post_landing_pad) = pad->index;
    append(block, leave(cfun->function_end_locus, seen));
    append(block, gimple_build_resx(cleanup->index));
    for (gimple *thrower : throwers) {
        if (!stmt_ends_bb_p(thrower))
            split_block(gimple_bb(thrower), thrower);
        add_stmt_to_eh_lp(thrower, pad->index);
        make_edge(gimple_bb(thrower), block, EDGE_EH)->probability = profile_probability::never();
    }
}

} // namespace treeprof
