/* The shim's memory in the profile file, and the index of children that it builds on that. */
#define TREEPROF_SHIM
#define TREEPROF_DISABLE
#include "shim/core/tree.h"
#include "tests/unit/suite.h"

#include <pthread.h>
#include <sys/mman.h>

enum {
    LIMIT = 1 << 20,
    THREADS = 4,
    BLOCKS = 1000
};

static void open_arena(void)
{
    ck_assert(intern_start());
    ck_assert_int_eq(arena_open(memfd_create("profile", 0), LIMIT, 0), 0);
}

static size_t take_all(enum arena_use use)
{
    size_t taken = 0;
    for (const char *block; (block = arena_allocate(64, use)); taken += 64)
        ck_assert(!block[63] && (uint64_t)(block + 64 - (char *)arena) <= arena->header.length);
    return taken;
}

START_TEST(keeps_an_eighth_in_reserve)
{
    ck_assert(arena_used_less_than(1));
    size_t normal = take_all(ARENA_NORMAL);
    ck_assert_uint_gt(normal, LIMIT / 8 * 7 - 4096);
    ck_assert_uint_eq(take_all(ARENA_RESERVE), LIMIT / 8);
    ck_assert(!arena_used_less_than(8));
}
END_TEST

START_TEST(counts_private_memory_against_the_limit)
{
    ck_assert(!arena_charge(LIMIT, ARENA_NORMAL));
    ck_assert(arena_charge(LIMIT / 2, ARENA_NORMAL));
    ck_assert_ptr_null(arena_allocate(LIMIT / 2, ARENA_NORMAL));
    ck_assert(arena_charge(-LIMIT / 2, ARENA_NORMAL));
    ck_assert_ptr_nonnull(arena_allocate(LIMIT / 2, ARENA_NORMAL));
}
END_TEST

/* Returns NULL if every block was aligned, zero, and still this thread's at the end. */
static void *fill_blocks(void *owner)
{
    struct slab slab = {0};
    void **blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
        size_t words = 1 + i % 16, alignment = words % 8 ? 8 : 64;
        blocks[i] = slab_allocate(&slab, words * 8, ARENA_NORMAL);
        if (!blocks[i] || (uintptr_t)blocks[i] % alignment || *blocks[i] || blocks[i][words - 1])
            return owner;
        blocks[i][0] = blocks[i][words - 1] = owner;
    }
    for (int i = 0; i < BLOCKS; i++)
        if (blocks[i][0] != owner || blocks[i][i % 16] != owner)
            return owner;
    return NULL;
}

START_TEST(threads_get_blocks_of_their_own)
{
    pthread_t threads[THREADS];
    char owners[THREADS];
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, fill_blocks, &owners[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        void *failed;
        pthread_join(threads[i], &failed);
        ck_assert_ptr_null(failed);
    }
}
END_TEST

static struct identity tagged(uint64_t tag)
{
    return (struct identity){.key = live_key(LIVE_NODE_FUNCTION, 64, TREEPROF_TYPE_SIGNED),
                             .tag = tag};
}

START_TEST(the_index_tells_children_by_parent_key_and_tag)
{
    struct track track = {0};
    struct live_node *nodes[BLOCKS][3];
    ck_assert(track_create_tree(&track, false));
    struct live_node *root = track.tree->root;
    for (uint64_t i = 0; i < BLOCKS; i++) {
        ck_assert_ptr_null(tree_find(&track, root, untagged(64 + i)));
        nodes[i][0] = tree_child(&track, root, untagged(64 + i));
        nodes[i][1] = tree_child(&track, nodes[i][0], untagged(64));
        nodes[i][2] = tree_child(&track, root, tagged(i));
    }
    for (uint64_t i = 0; i < BLOCKS; i++) {
        ck_assert_ptr_eq(tree_find(&track, root, untagged(64 + i)), nodes[i][0]);
        ck_assert_ptr_eq(tree_find(&track, nodes[i][0], untagged(64)), nodes[i][1]);
        ck_assert_ptr_eq(tree_find(&track, root, tagged(i)), nodes[i][2]);
        ck_assert_ptr_eq(nodes[i][1]->parent, nodes[i][0]);
        ck_assert_uint_eq(nodes[i][2]->tag, i);
    }
}
END_TEST

START_TEST(the_index_tells_strings_of_one_hash_apart)
{
    struct track track = {0};
    ck_assert(track_create_tree(&track, false));
    uint64_t key = live_key(LIVE_NODE_FUNCTION, 64, TREEPROF_TYPE_STRING);
    struct identity first = {key, string_hash("Ab", 2), "Ab", 2};
    struct identity second = {key, string_hash("BA", 2), "BA", 2};
    ck_assert_uint_eq(first.tag, second.tag);
    struct live_node *node = tree_child(&track, track.tree->root, first);
    ck_assert_ptr_null(tree_find(&track, track.tree->root, second));
    ck_assert_ptr_ne(tree_child(&track, track.tree->root, second), node);
    ck_assert_ptr_eq(tree_find(&track, track.tree->root, first), node);
}
END_TEST

START_TEST(a_full_tree_still_gives_a_call_a_flat_node)
{
    struct track track = {0};
    ck_assert(track_create_tree(&track, false));
    take_all(ARENA_NORMAL);
    ck_assert_ptr_null(tree_child(&track, track.tree->root, untagged(64)));
    struct live_node *node = tree_callee(&track, track.tree->root, untagged(64));
    ck_assert_uint_eq(node->key, 64);
    ck_assert_ptr_eq(node->parent, tree_overflow_marker(&track));
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("arena");
    tcase_add_checked_fixture(cases, open_arena, NULL);
    tcase_add_test(cases, keeps_an_eighth_in_reserve);
    tcase_add_test(cases, counts_private_memory_against_the_limit);
    tcase_add_test(cases, threads_get_blocks_of_their_own);
    tcase_add_test(cases, the_index_tells_children_by_parent_key_and_tag);
    tcase_add_test(cases, the_index_tells_strings_of_one_hash_apart);
    tcase_add_test(cases, a_full_tree_still_gives_a_call_a_flat_node);
    return run_cases("arena", cases);
}
