/* Figures for people: scaled, with three significant digits. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include "format/metrics.h"

#include <stdint.h>

/* Returned by value, so that `figure_time(ns).text` can be an argument of printf. ASCII only. */
struct figure {
    char text[40];
};

struct figure figure_time(uint64_t ns);     /* 12.3 ms */
struct figure figure_bytes(uint64_t bytes); /* 1.50 MiB */
struct figure figure_count(uint64_t count); /* 1,234,567: always exact. */
struct figure figure_of(enum unit unit, uint64_t value);
struct figure figure_percent(uint64_t part, uint64_t whole); /* 12.3%, or - of nothing. */

#endif
