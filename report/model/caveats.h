/* What a profile lacks, and what distorts it, as sentences. Every output asks here. */
#ifndef REPORT_MODEL_CAVEATS_H
#define REPORT_MODEL_CAVEATS_H

#include "base/string_list.h"
#include "report/model/model.h"

enum caveat_kind {
    CAVEAT_UNFINISHED = 1, /* A process still ran, or was cut short. */
    CAVEAT_PARTIAL = 2,    /* Only some processes recorded times, or a metric. */
    CAVEAT_WARNINGS = 4,   /* Those stored in the profile. */
    CAVEAT_NO_WAIT = 8,
    CAVEAT_DROPPED = 16,
    CAVEAT_HOOK_COST = 32,        /* However small it is. */
    CAVEAT_MOSTLY_HOOKS = 64,     /* Or over a quarter of the CPU time. */
    CAVEAT_ORDINARY_ENDING = 128, /* By exec, or with a status other than 0. */
    CAVEAT_COVERAGE = 256,        /* However much the tree covers. */
    CAVEAT_UNCOVERED = 512,
    CAVEAT_TICK_SAMPLES = 1024,
    CAVEAT_COSTLY_BUILD = 2048,
    CAVEATS_ALL = ~0,
    /* None of these holds for a flawless profile. */
    CAVEATS_USUAL =
        ~(CAVEAT_HOOK_COST | CAVEAT_ORDINARY_ENDING | CAVEAT_COVERAGE | CAVEAT_TICK_SAMPLES)
};

/* `kinds` is a sum of enum caveat_kind. The sentences may hold users' raw bytes. */
string_list profile_caveats(const struct profile *profile, int kinds);
bool profile_has_caveats(const struct profile *profile, int kinds);

/* Whether every process has already taken that remedy for costly hooks. */
bool profile_is_lean(const struct profile *profile);
bool profile_is_adaptive(const struct profile *profile);

#endif
