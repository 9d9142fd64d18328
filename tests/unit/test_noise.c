#include "report/analysis/diff/noise.h"
#include "tests/unit/suite.h"

START_TEST(quantiles_match_the_tables)
{
    ck_assert_double_eq_tol(student_quantile(1, 0.025), 12.706, 0.001);
    ck_assert_double_eq_tol(student_quantile(1, 0.0005), 636.62, 0.01);
    ck_assert_double_eq_tol(student_quantile(4, 0.005), 4.604, 0.001);
    ck_assert_double_eq_tol(student_quantile(10, 0.05), 1.812, 0.001);
    ck_assert_double_eq_tol(student_quantile(120, 0.001), 3.160, 0.001);
}
END_TEST

START_TEST(a_disturbed_run_is_left_out)
{
    struct estimate estimate = estimate_of((uint64_t[]){100, 9000, 102, 98, 100}, 5);
    ck_assert_double_eq(estimate.value, 100);
    ck_assert_double_lt(estimate.variance, 1);
}
END_TEST

/* Nearly normal, from a fixed seed. */
static uint64_t draw(uint64_t *state)
{
    uint64_t sum = 0;
    for (int i = 0; i < 12; i++) {
        *state = *state * 6364136223846793005U + 1442695040888963407U;
        sum += *state >> 48;
    }
    return sum;
}

static const uint32_t run_counts[][2] = {{2, 2}, {3, 3}, {5, 5}, {1, 5}, {4, 12}, {12, 12}};

START_TEST(chance_passes_the_noise_about_as_often_as_the_risk)
{
    struct noise_model model = {.runs = {run_counts[_i][0], run_counts[_i][1]}, .risk = 0.02};
    uint64_t state = 1, values[12];
    int alarms = 0;
    for (int trial = 0; trial < 10000; trial++) {
        struct estimate sides[2];
        for (int side = 0; side < 2; side++) {
            for (uint32_t run = 0; run < model.runs[side]; run++)
                values[run] = draw(&state);
            sides[side] = estimate_of(values, model.runs[side]);
        }
        alarms += sides[1].value - sides[0].value > noise_between(&model, sides[0], sides[1]);
    }
    ck_assert_int_gt(alarms, 50);
    ck_assert_int_lt(alarms, 300);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("noise");
    tcase_add_test(tests, quantiles_match_the_tables);
    tcase_add_test(tests, a_disturbed_run_is_left_out);
    tcase_add_loop_test(tests, chance_passes_the_noise_about_as_often_as_the_risk, 0,
                        sizeof run_counts / sizeof *run_counts);
    return run_cases("noise", tests);
}
