/* The export formats. A writer cannot fail: the caller checks the stream afterwards. */
#ifndef REPORT_OUTPUT_EXPORT_EXPORT_H
#define REPORT_OUTPUT_EXPORT_EXPORT_H

#include "report/model/metric.h"

#include <stdio.h>

struct export_request {
    struct profile *profile; /* A writer may add texts and symbols. */
    struct metric metric;    /* One that has a sum. */
    bool threads_apart;      /* For formats that merge threads otherwise. */
    bool full_names;         /* For pictures, which shorten C++ names otherwise. */
    double hide_below;       /* For dot, in percent. */
    /* For html. The last two are as the user gave them, or NULL: see struct report_options. */
    bool with_source;
    const char *metric_name, *operands;
};

typedef void export_writer(FILE *out, const struct export_request *request);

export_writer export_json, export_csv, export_folded, export_svg, export_html, export_speedscope,
    export_pprof, export_callgrind, export_dot;

/* These read the timeline. */
export_writer export_perfetto, export_chrome, export_flamechart, export_otlp,
    export_csv_in_time_order, export_svg_in_time_order, export_speedscope_in_time_order;

#endif
