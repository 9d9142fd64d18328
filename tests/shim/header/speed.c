/* Prints each form's cost in ns: the best of many short rounds, less that of the bare loop. */
#include "treeprof.h"

#include <stdio.h>
#include <time.h>

#define QUIET __attribute__((no_instrument_function, noinline))
#define BARRIER() __asm__ volatile("" ::: "memory")

enum {
    ENTRIES = 20000,
    ROUNDS = 100
};

static const char *volatile tags[] = {"users", "orders", "items", "sessions"};

__attribute__((noinline)) static void automatic(void)
{
    BARRIER();
}

#define FORMS(FORM)                                                                  \
    FORM(bare, (void)0)                                                              \
    FORM(call, automatic())                                                          \
    FORM(span, TREEPROF_SPAN("span"))                                                \
    FORM(integer_tag, TREEPROF_SPAN_TAGGED("integer", i & 3))                        \
    FORM(string_tag, TREEPROF_SPAN_TAGGED("string", tags[i & 3]))                    \
    FORM(count_only, TREEPROF_SPAN_SAMPLED("count", INT32_MAX, TREEPROF_COUNT_ONLY)) \
    FORM(suppress, TREEPROF_SPAN_SAMPLED("suppress", INT32_MAX, TREEPROF_SUPPRESS))  \
    FORM(skip, TREEPROF_SPAN_SAMPLED("skip", INT32_MAX, TREEPROF_SKIP))              \
    FORM(counter, TREEPROF_COUNT("counter", 1))                                      \
    FORM(record, TREEPROF_RECORD("record", i))

#define DEFINE(name, form)                  \
    QUIET static void loop_##name(void)     \
    {                                       \
        for (int i = 0; i < ENTRIES; i++) { \
            form;                           \
            BARRIER();                      \
        }                                   \
    }
FORMS(DEFINE)

QUIET static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(void)
{
#define LIST(name, form) {#name, loop_##name, 1e18},
    struct form {
        const char *name;
        void (*loop)(void);
        double best;
    } forms[] = {FORMS(LIST){0}};
    for (int round = 0; round < ROUNDS; round++) {
        for (struct form *form = forms; form->name; form++) {
            double start = now();
            form->loop();
            double spent = (now() - start) / ENTRIES;
            form->best = spent < form->best ? spent : form->best;
        }
    }
    for (struct form *form = forms + 1; form->name; form++)
        printf("%s %f\n", form->name, form->best > forms->best ? form->best - forms->best : 0);
    return 0;
}
