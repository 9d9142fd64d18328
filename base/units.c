#include "base/units.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>

static struct figure scale(uint64_t amount, double step, const char *const *units, size_t count)
{
    struct figure figure;
    double value = (double)amount;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < count; unit++)
        value /= step;
    int decimals = 0;
    if (unit > 0 && value < 99.95)
        decimals = value < 9.995 ? 2 : 1;
    snprintf(figure.text, sizeof figure.text, "%.*f %s", decimals, value, units[unit]);
    return figure;
}

struct figure figure_time(uint64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return scale(ns, 1000, units, COUNT_OF(units));
}

struct figure figure_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    return scale(bytes, 1024, units, COUNT_OF(units));
}

struct figure figure_count(uint64_t count)
{
    struct figure figure = {{0}};
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    char *out = figure.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return figure;
}

struct figure figure_of(enum unit unit, uint64_t value)
{
    if (unit == UNIT_NANOSECONDS)
        return figure_time(value);
    return unit == UNIT_BYTES ? figure_bytes(value) : figure_count(value);
}

struct figure figure_percent(uint64_t part, uint64_t whole)
{
    struct figure figure = {"-"};
    if (whole)
        snprintf(figure.text, sizeof figure.text, "%.1f%%", 100 * (double)part / (double)whole);
    return figure;
}
