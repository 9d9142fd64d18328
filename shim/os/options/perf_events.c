/* The names that `perf list` gives to the kernel's generic events. */
#include "shim/os/options/words.h"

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

/* `r` and up to 16 hexadecimal digits: a processor's own event number. */
static bool raw_config(struct word word, uint64_t *config)
{
    if (word.end - word.start < 2 || word.end - word.start > 17 || lower_case(*word.start) != 'r')
        return false;
    *config = 0;
    for (const char *at = word.start + 1; at < word.end; at++) {
        char c = lower_case(*at);
        if (!is_digit(c) && (c < 'a' || c > 'f'))
            return false;
        *config = *config << 4 | (uint64_t)(is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    return true;
}

static bool set_event(struct option_perf_event *event, struct word name, uint32_t type,
                      uint64_t config)
{
    char *out = event->name;
    while (name.start < name.end)
        *out++ = lower_case(*name.start++);
    *out = '\0';
    event->type = type;
    event->config = config;
    return true;
}

bool word_perf_event(struct word word, struct option_perf_event *event)
{
    for (size_t i = 0; i < sizeof known_events / sizeof *known_events; i++) {
        if (word_is(word, known_events[i].name))
            return set_event(event, word, known_events[i].type, known_events[i].config);
    }
    uint64_t config;
    return raw_config(word, &config) && set_event(event, word, PERF_TYPE_RAW, config);
}
