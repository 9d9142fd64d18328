#include "report/model/dropped.h"

const char *dropped_describe(const char *key)
{
    return key;
}
