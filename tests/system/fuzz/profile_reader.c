/*
 * libFuzzer target: any bytes are either refused or read, in either form. What is read must print,
 * and must survive being sealed and read again.
 */
#include "report/output/text/report.h"
#include "report/read/store/sealed.h"
#include "report/read/store/store.h"

#include <stdlib.h>
#include <zlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Otherwise nearly every input would stop at the checksum. */
static void fix_header(uint8_t *bytes, size_t size)
{
    struct file_header header;
    if (size < sizeof header)
        return;
    memcpy(&header, bytes, sizeof header);
    if (header.form != FILE_SEALED)
        return;
    header.length = size;
    header.checksum = 0;
    memcpy(bytes, &header, sizeof header);
    header.checksum = (uint32_t)crc32_z(0, bytes, size);
    memcpy(bytes, &header, sizeof header);
}

static void check_round_trip(const struct profile *profile)
{
    char *bytes;
    size_t size;
    FILE *stream = open_memstream(&bytes, &size);
    sealed_write(profile, stream);
    fclose(stream);
    struct profile again = {0};
    struct error error;
    if (!store_read_bytes(&again, bytes, size, NULL, &error)) {
        fprintf(stderr, "what was sealed can't be read: %s\n", error.text);
        abort();
    }
    profile_free(&again);
    free(bytes);
}

/* The input's own bytes choose the view, so that a finding repeats. */
static void print_one_view(struct profile *profile, uint32_t choice)
{
    struct report_options options = report_defaults();
    options.view = (int)(choice % report_view_count);
    options.threads = choice & 0x100;
    options.per_call = options.self_rows = choice & 0x200;
    options.width = choice & 0x400 ? 60 : 0;
    options.function = !options.view && (choice & 0x800) ? "[^\001]" : NULL;
    options.fold = choice & 0x8000 ? FOLD_ALWAYS : FOLD_NEVER;
    options.hide_below = choice & 0x10000 ? 1 : 0;
    const char *pattern = "ai";
    struct filter filter = {.fold_recursion = choice & 0x1000};
    filter.hide[FILTER_NAME] = (text_list){&pattern, (choice & 0x6000) == 0, 1};
    filter.collapse = (text_list){&(const char *){"lib"}, (choice & 0x60000) == 0, 1};
    /* Without sampled lines, no view opens a source file that the input names. */
    ARRAY_EACH(process, profile->processes)
        ARRAY_EACH(thread, process->threads)
            thread->lines.count = options.function ? 0 : thread->lines.count;

    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    struct error error;
    profile_sort_and_dedup(profile);
    if (filter_apply(&filter, profile, &error))
        report_print(out, profile, &options, &error);
    fclose(out);
    if (memchr(text, '\033', length))
        abort();
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *bytes = memcpy(allocate(size, 1), data, size);
    fix_header(bytes, size);
    struct profile profile = {0};
    struct error error;
    if (store_read_bytes(&profile, bytes, size, NULL, &error)) {
        check_round_trip(&profile);
        print_one_view(&profile, (uint32_t)crc32_z(0, data, size));
    }
    profile_free(&profile);
    free(bytes);
    return 0;
}
