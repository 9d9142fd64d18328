#include "base/index.h"
#include "tests/unit/suite.h"

static bool is_item(const void *wanted, uint32_t item)
{
    return item == *(const uint32_t *)wanted;
}

static uint32_t find(const struct index *index, uint64_t hash, uint32_t item)
{
    return index_find(index, hash, is_item, &item);
}

START_TEST(finds_every_item_as_it_grows)
{
    struct index index = {0};
    ck_assert_uint_eq(find(&index, 0, 0), INDEX_NONE);
    for (uint32_t item = 0; item < 5000; item++) {
        ck_assert_uint_eq(find(&index, hash_mix(0, item), item), INDEX_NONE);
        index_add(&index, hash_mix(0, item), item);
    }
    for (uint32_t item = 0; item < 5000; item++)
        ck_assert_uint_eq(find(&index, hash_mix(0, item), item), item);
    index_free(&index);
    ck_assert_uint_eq(find(&index, hash_mix(0, 1), 1), INDEX_NONE);
}
END_TEST

START_TEST(tells_equal_hashes_apart_across_the_end_of_the_table)
{
    struct index index = {0};
    for (uint32_t item = 0; item < 100; item++)
        index_add(&index, UINT64_MAX, item);
    for (uint32_t item = 0; item < 100; item++)
        ck_assert_uint_eq(find(&index, UINT64_MAX, item), item);
    ck_assert_uint_eq(find(&index, UINT64_MAX, 100), INDEX_NONE);
    index_free(&index);
}
END_TEST

START_TEST(hashes_the_length_and_no_byte_beyond_it)
{
    ck_assert_uint_eq(hash_bytes("123456789a", 9), hash_bytes("123456789b", 9));
    ck_assert_uint_ne(hash_bytes("123456789a", 10), hash_bytes("123456789b", 10));
    ck_assert_uint_ne(hash_bytes("a", 1), hash_bytes("a", 2));
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("index");
    tcase_add_test(cases, finds_every_item_as_it_grows);
    tcase_add_test(cases, tells_equal_hashes_apart_across_the_end_of_the_table);
    tcase_add_test(cases, hashes_the_length_and_no_byte_beyond_it);
    return run_cases("index", cases);
}
