#ifndef REPORT_MODEL_DROPPED_H
#define REPORT_MODEL_DROPPED_H

/* Words that follow the count of a key in process.dropped; the key itself if it is unknown. */
const char *dropped_describe(const char *key);

#endif
