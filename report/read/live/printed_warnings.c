#include "report/read/live/printed_warnings.h"

#include "report/read/live/file.h"
#include "report/read/live/reading.h"

#include <sys/mman.h>

static void forget(struct profile *profile, struct process *process, const char *sentence)
{
    uint32_t kept = 0;
    ARRAY_EACH(warning, process->warnings) {
        if (strcmp(profile_text(profile, *warning), sentence) != 0)
            process->warnings.items[kept++] = *warning;
    }
    process->warnings.count = kept;
}

void drop_printed_warnings(struct profile *profile, uint32_t process, int live_fd)
{
    struct error error;
    struct live_file file;
    if (profile->processes.items[process].warnings.count == 0 ||
        !live_file_map(&file, live_fd, PROT_READ, &error))
        return;
    struct profile scratch = {0};
    struct reading reading = {
        .bytes = file.bytes, .size = file.size, .profile = &scratch, .error = &error};
    if (reading_open(&reading)) {
        struct live_note note = {.next = reading.first_note};
        while (note.next && reading_record(&reading, LIVE_NOTES, note.next, &note, sizeof note)) {
            if (note.kind == LIVE_NOTE_WARNING)
                forget(profile, &profile->processes.items[process],
                       profile_text(&scratch, reading_text(&reading, note.key)));
        }
        reading_close(&reading);
    }
    profile_free(&scratch);
    live_file_unmap(&file);
}
