#include "report/analysis/diff/noise.h"

#include <math.h>
#include <stdlib.h>

static uint32_t runs_kept(uint32_t runs)
{
    return runs - runs / 4;
}

static int by_value(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

struct estimate estimate_of(uint64_t *values, uint32_t runs)
{
    if (runs < 2)
        return (struct estimate){(double)values[0], 0};
    qsort(values, runs, sizeof *values, by_value);
    uint32_t kept = runs_kept(runs);
    double sum = 0;
    for (uint32_t i = 0; i < kept; i++)
        sum += (double)values[i];

    /* For the spread, the runs left out count as the highest one kept. */
    double highest = (double)values[kept - 1];
    double centre = (sum + highest * (runs - kept)) / runs, squares = 0;
    for (uint32_t i = 0; i < runs; i++) {
        double distance = fmin((double)values[i], highest) - centre;
        squares += distance * distance;
    }
    return (struct estimate){sum / kept, squares / kept / (kept - 1)};
}

/* With t = sqrt(degrees) / tan(angle), the density of the angle is a power of its sine. */
double student_quantile(unsigned degrees, double risk)
{
    double left = risk * sqrt(M_PI) * tgamma(degrees / 2.0) / tgamma((degrees + 1) / 2.0);
    const double step = 1e-4;
    for (unsigned i = 0; i * step < M_PI_2; i++) {
        double density = pow(sin((i + 0.5) * step), degrees - 1);
        if (density * step >= left)
            return sqrt(degrees) / tan(i * step + left / density);
        left -= density * step;
    }
    return 0;
}

static double whole_quantile(struct noise_model *model, unsigned degrees)
{
    if (model->quantiles[degrees] == 0)
        model->quantiles[degrees] = student_quantile(degrees, model->risk);
    return model->quantiles[degrees];
}

static double quantile(struct noise_model *model, double degrees)
{
    degrees = fmax(1, fmin(degrees, MOST_DEGREES));
    unsigned whole = (unsigned)degrees;
    double below = whole_quantile(model, whole), above = whole_quantile(model, whole + 1);
    return below * pow(above / below, degrees - whole);
}

double noise_between(struct noise_model *model, struct estimate before, struct estimate after)
{
    double variance = before.variance + after.variance;
    if (variance == 0)
        return 0;
    double kept_before = runs_kept(model->runs[0]), kept_after = runs_kept(model->runs[1]);
    double degrees = kept_before + kept_after - 2;
    if (kept_before == 1 || kept_after == 1) {
        /* A lone run is taken to vary as much as each run of the other side. */
        variance *= kept_before + kept_after;
    } else if (kept_before != kept_after) {
        degrees = variance * variance /
                  (before.variance * before.variance / (kept_before - 1) +
                   after.variance * after.variance / (kept_after - 1));
    }
    return quantile(model, degrees) * sqrt(variance);
}
