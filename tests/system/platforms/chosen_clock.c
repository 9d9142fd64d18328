/* Prints the clock of the profile that is being written for it. */
#include "format/file.h"
#include "format/live.h"
#include "testing.h"

int main(void)
{
    struct {
        struct file_header header;
        struct file_section first;
    } start;
    struct live_process process;
    int file = open(getenv("TREEPROF_OUTPUT"), O_RDONLY);
    REQUIRE(read(file, &start, sizeof start) == sizeof start && start.first.type == LIVE_PROCESS);
    REQUIRE(pread(file, &process, sizeof process, (off_t)start.first.offset) == sizeof process);
    puts(process.clock == LIVE_CLOCK_COUNTER ? "counter" : "monotonic");
    return 0;
}
