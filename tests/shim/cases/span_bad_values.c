/*
 * Strings that are missing, invalid or huge; a counter that overflows; records in a hot loop.
 *
 * tree:
 *   main
 *     strings
 *       ...
 *     overflow
 *     hot_loop
 *     switched_off
 * check: find("main/strings/missing[(null)]").records[0]["value"] == "(null)"
 * check: [node.tag for node in profile.nodes if node.name == "invalid"] == ["a\ufffd\ufffdb"]
 * check: [len(node.tag) for node in profile.nodes if node.name == "huge"] == [256]
 * check: [len(each["value"]) for each in find("main/strings").records] == [4096, 8192]
 * check: dropped("cut_values") == 3
 * check: find("main/overflow").counters == {"big": 2**64 - 1}
 * check: dropped("saturated_counters") >= 1
 * check: [each["value"] for each in find("main/hot_loop").records] == list(range(64))
 * check: dropped("records") == 1000000 - 64
 * check: (find("main/switched_off").counters, find("main/switched_off").records) == ({"on": 1}, [])
 */
#include "treeprof.h"

#include <string.h>

static char huge[10 << 20];

static void strings(void)
{
    const char *missing = NULL;
    memset(huge, 'x', sizeof huge - 1);
    TREEPROF_RECORD("text", huge);
    TREEPROF_RECORD_BYTES("bytes", huge, sizeof huge);
    treeprof_metadata(missing, missing);
    TREEPROF_SPAN_TAGGED("missing", missing);
    TREEPROF_RECORD("missing", NULL);
    TREEPROF_RECORD_BYTES("no bytes", missing, 8);
    TREEPROF_SPAN_TAGGED("invalid", "a\xff\xc0"
                                    "b");
    TREEPROF_SPAN_TAGGED("huge", huge);
}

static void overflow(void)
{
    TREEPROF_COUNT("big", UINT64_MAX - 1);
    TREEPROF_COUNT("big", 5);
}

static void hot_loop(void)
{
    for (int i = 0; i < 1000000; i++)
        TREEPROF_RECORD("i", i);
}

static int switched_off(void)
{
    treeprof_enable_records(false);
    bool enabled = treeprof_records_enabled();
    TREEPROF_RECORD("off", 1);
    TREEPROF_COUNT("off", 1);
    treeprof_enable_records(true);
    TREEPROF_COUNT("on", 1);
    return enabled;
}

int main(void)
{
    strings();
    overflow();
    hot_loop();
    return switched_off();
}
