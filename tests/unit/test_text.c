#include "base/text.h"
#include "base/units.h"
#include "report/model/names.h"
#include "tests/unit/suite.h"

#include <stdlib.h>

static const char *const shortenings[][2] = {
    {"main", "main"},
    {"app+0x1f00", "app+0x1f00"},
    {"a::b(int, char const*) const &&", "a::b"},
    {"std::vector<int, std::allocator<int> >::push_back(int const&)", "std::vector<>::push_back"},
    {"unsigned long const& std::max<unsigned long>(unsigned long const&)", "std::max<>"},
    {"(anonymous namespace)::parse[abi:cxx11](int)", "(anonymous namespace)::parse"},
    {"main::{lambda(int, int)#1}::operator()(int, int) const", "main::{lambda#1}::operator()"},
    {"A::run() const::{lambda()#2}::operator()() const", "A::run::{lambda#2}::operator()"},
    {"A::operator<(A const&) const", "A::operator<"},
    {"A::operator->() const", "A::operator->"},
    {"A::operator[](int)", "A::operator[]"},
    {"std::ostream& std::operator<< <char>(std::ostream&, char)", "std::operator<<<>"},
    {"bool operator==<int>(B<int> const&, B<int> const&)", "operator==<>"},
    {"operator new[](unsigned long)", "operator new[]"},
    {"A::operator unsigned int() const", "A::operator unsigned int"},
    {"decltype (f({parm#1})) call<int>(int)", "call<>"},
    {"std::enable_if<(1)>(2), void>::type f<3>(void (*)(int))", "f<>"},
    {"f(int) [clone .isra.0]", "f [clone .isra.0]"},
    {"non-virtual thunk to A::f()", "non-virtual thunk to A::f"},
    {"cooperator(int)", "cooperator"},
    {"unclosed<int(", "unclosed<int("},
    {"()", "()"},
};

static void expect(char *actual, const char *expected)
{
    ck_assert_str_eq(actual, expected);
    free(actual);
}

START_TEST(shortens_names)
{
    expect(name_shorten(shortenings[_i][0]), shortenings[_i][1]);
}
END_TEST

START_TEST(repairs_text)
{
    expect(text_repair("é\n😀", 7), "é\n😀");
    expect(text_repair("a\0b", 3), "a\uFFFDb");
    expect(text_repair("\xc0\xaf", 2), "\uFFFD\uFFFD");           /* Overlong. */
    expect(text_repair("\xed\xa0\x80", 3), "\uFFFD\uFFFD\uFFFD"); /* A surrogate. */
    expect(text_repair("é", 1), "\uFFFD");
    expect(text_printable("\033\t\xc2\x85", 4), "\\x1b\\t\\u0085");
}
END_TEST

START_TEST(fits_by_columns)
{
    char wide[] = "漢字漢字";
    ck_assert_uint_eq(text_width(wide), 8);
    ck_assert_uint_eq(text_width("e\u0301"), 1);
    text_fit(wide, 8);
    ck_assert_str_eq(wide, "漢字漢字");
    text_fit(wide, 6);
    ck_assert_str_eq(wide, "漢...");
}
END_TEST

START_TEST(scales_figures)
{
    const struct figure figures[] = {figure_time(999),     figure_time(9996),
                                     figure_time(999600),  figure_time(7200000000000),
                                     figure_bytes(1536),   figure_count(UINT64_MAX),
                                     figure_percent(1, 3), figure_percent(0, 0)};
    const char *const expected[] = {"999 ns", "10.0 us",  "1.00 ms",
                                    "7200 s", "1.50 KiB", "18,446,744,073,709,551,615",
                                    "33.3%",  "-"};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        ck_assert_str_eq(figures[i].text, expected[i]);
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("text");
    tcase_add_loop_test(cases, shortens_names, 0, COUNT_OF(shortenings));
    tcase_add_test(cases, repairs_text);
    tcase_add_test(cases, fits_by_columns);
    tcase_add_test(cases, scales_figures);
    return run_cases("text", cases);
}
