/* The names that `perf list` gives to the kernel's generic events. */
#include "shim/os/options/words.h"
#include "shim/os/text.h"

#include <linux/perf_event.h>

#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event
#define SOFTWARE(event) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event
#define CACHE(cache, operation, result)                                                         \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

static const struct option_perf_event known_events[] = {
    {"cycles", HARDWARE(CPU_CYCLES)},
    {"cpu-cycles", HARDWARE(CPU_CYCLES)},
    {"instructions", HARDWARE(INSTRUCTIONS)},
    {"cache-references", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", HARDWARE(CACHE_MISSES)},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", HARDWARE(BRANCH_MISSES)},
    {"bus-cycles", HARDWARE(BUS_CYCLES)},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"cpu-clock", SOFTWARE(CPU_CLOCK)},
    {"task-clock", SOFTWARE(TASK_CLOCK)},
    {"page-faults", SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"alignment-faults", SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", SOFTWARE(EMULATION_FAULTS)},
    {"l1-dcache-loads", CACHE(L1D, READ, ACCESS)},
    {"l1-dcache-load-misses", CACHE(L1D, READ, MISS)},
    {"l1-dcache-stores", CACHE(L1D, WRITE, ACCESS)},
    {"l1-icache-load-misses", CACHE(L1I, READ, MISS)},
    {"llc-loads", CACHE(LL, READ, ACCESS)},
    {"llc-load-misses", CACHE(LL, READ, MISS)},
    {"llc-stores", CACHE(LL, WRITE, ACCESS)},
    {"llc-store-misses", CACHE(LL, WRITE, MISS)},
    {"dtlb-load-misses", CACHE(DTLB, READ, MISS)},
    {"itlb-load-misses", CACHE(ITLB, READ, MISS)},
};

const char perf_events_expected[] =
    "perf: and up to 8 events joined by +, such as cycles, instructions, cache-references, "
    "cache-misses, branches, branch-misses, L1-dcache-load-misses, LLC-load-misses, task-clock, "
    "cpu-clock, page-faults, context-switches, cpu-migrations, or rHEX";

static bool find_event(struct word name, struct option_perf_event *event)
{
    size_t length = (size_t)(name.end - name.start);
    *event = (struct option_perf_event){.type = PERF_TYPE_RAW};
    for (size_t i = 0; i < sizeof known_events / sizeof *known_events; i++)
        if (word_is(name, known_events[i].name)) {
            *event = known_events[i];
            return true;
        }
    /* `r` and up to 16 hexadecimal digits: a processor's own event number. */
    for (size_t i = 0; i < length && i < 17; i++)
        event->name[i] = lower_case(name.start[i]);
    const char *digits = event->name + 1;
    event->config = text_read_number(&digits, 16);
    return event->name[0] == 'r' && length > 1 && (size_t)(digits - event->name) == length;
}

static bool add_event(struct options *options, struct word name)
{
    for (uint32_t i = 0; i < options->perf_event_count; i++)
        if (word_is(name, options->perf_events[i].name))
            return true;
    return options->perf_event_count < OPTION_MAX_PERF_EVENTS &&
           find_event(name, &options->perf_events[options->perf_event_count++]);
}

bool perf_events_add(struct options *options, struct word names)
{
    for (bool more = true; more;) {
        struct word name;
        more = word_split(&names, '+', &name);
        if (!add_event(options, name))
            return false;
    }
    return true;
}
