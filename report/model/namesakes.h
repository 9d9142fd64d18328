/* Different functions with one name, such as two static ones, or two variants of a constructor. */
#ifndef REPORT_MODEL_NAMESAKES_H
#define REPORT_MODEL_NAMESAKES_H

#include "report/model/model.h"

/*
 * `groups` gives each symbol a number that it shares with those of its name. Returns, to be freed,
 * a number from 0 for each symbol, which differs between the different functions of a group.
 *
 * Lines and addresses change between builds, so they are compared only within a run, and the
 * functions are numbered in the order of the source.
 */
uint32_t *namesakes_number(const struct profile *profile, const uint32_t *groups);

#endif
