/* How far repeated runs agree, and so how large a change must be to mean something. */
#ifndef REPORT_ANALYSIS_DIFF_NOISE_H
#define REPORT_ANALYSIS_DIFF_NOISE_H

#include <stdint.h>

/* One figure over one side's runs. */
struct estimate {
    double value;    /* The mean without the highest quarter: disturbance only ever adds. */
    double variance; /* Of that mean. */
};

/* Sorts `values`. */
struct estimate estimate_of(uint64_t *values, uint32_t runs);

enum {
    MOST_DEGREES = 120 /* Beyond this, Student's distribution hardly changes. */
};

struct noise_model {
    uint32_t runs[2];
    double risk; /* The chance that a figure with no true change rises by more than its noise. */
    double quantiles[MOST_DEGREES + 2]; /* Filled as needed. */
};

/* By Yuen's t-test for trimmed means. 0 if each side has one run. */
double noise_between(struct noise_model *model, struct estimate before, struct estimate after);

/* The value that Student's t exceeds with this chance, which is below one half. */
double student_quantile(unsigned degrees, double risk);

#endif
