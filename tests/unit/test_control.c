#include "format/control.h"
#include "tests/unit/suite.h"

static struct live_process process = {.control.epoch = 1};
static struct live_control *const control = &process.control;
static uint64_t slept_ns;

static void count_sleep(uint64_t ns)
{
    slept_ns += ns;
}

static void give(enum control_order order, uint64_t now)
{
    control_lock(control, count_sleep);
    control_command(&process, order, now);
}

START_TEST(the_recording_clock_leaves_out_stops)
{
    give(CONTROL_STOP, 100);
    give(CONTROL_STOP, 150);
    ck_assert_uint_eq(control_recording_time(control, 180), 100);
    give(CONTROL_START, 200);
    give(CONTROL_START, 220);
    ck_assert_uint_eq(control_recording_time(control, 250), 150);
    ck_assert_uint_eq(slept_ns, 0);
    ck_assert_uint_eq(control->epoch, 1 + 4 * CONTROL_EPOCH_STEP);
}
END_TEST

START_TEST(a_blocked_thread_gets_only_the_time_since_the_reset)
{
    const struct live_tree blocked = {.last_ticks = 10};
    process.dropped[LIVE_DROPPED_CALLS] = 3;
    give(CONTROL_STOP, 100);
    give(CONTROL_START, 200);
    ck_assert_uint_eq(control_recorded_since(control, &blocked, 300), 190);
    ck_assert_uint_eq(process.dropped[LIVE_DROPPED_CALLS], 3);
    give(CONTROL_RESET, 260);
    ck_assert_uint_eq(control_recorded_since(control, &blocked, 300), 40);
    ck_assert_uint_eq(process.dropped[LIVE_DROPPED_CALLS], 0);
}
END_TEST

static void finish_the_stop(uint64_t ns)
{
    (void)ns;
    control_apply(control, CONTROL_STOP, 7);
}

START_TEST(a_reader_waits_for_a_writer)
{
    struct live_control copy;
    control_lock(control, count_sleep);
    ck_assert(!control_try_read(control, &copy));
    control_read(control, &copy, finish_the_stop);
    ck_assert_uint_eq(copy.stopped, 1);
    ck_assert_uint_eq(copy.stopped_at, 7);
}
END_TEST

START_TEST(a_killed_writer_holds_nobody_up_for_long)
{
    struct live_control copy;
    control_lock(control, count_sleep);
    control_read(control, &copy, count_sleep);
    give(CONTROL_RESET, 5);
    ck_assert_uint_gt(slept_ns, 0);
    ck_assert_uint_lt(slept_ns, 1000000000);
    ck_assert(control_try_read(control, &copy));
    ck_assert_uint_eq(copy.resets, 1);
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("control");
    tcase_add_test(cases, the_recording_clock_leaves_out_stops);
    tcase_add_test(cases, a_blocked_thread_gets_only_the_time_since_the_reset);
    tcase_add_test(cases, a_reader_waits_for_a_writer);
    tcase_add_test(cases, a_killed_writer_holds_nobody_up_for_long);
    return run_cases("control", cases);
}
