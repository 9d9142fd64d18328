#include "report/output/export/html/page_data.h"

#include <stdlib.h>

enum {
    LONGEST_TEXT = 1000
};

void page_write_text(struct page *page, const char *key, const char *text)
{
    size_t length = strnlen(text, LONGEST_TEXT + 1);
    if (length <= LONGEST_TEXT) {
        json_string(&page->json, key, text);
        return;
    }
    while (length && (text[--length] & 0xC0) == 0x80)
        continue; /* Back to the start of a character. */
    char *cut = format_text("%.*s…", (int)length, text);
    json_string(&page->json, key, cut);
    free(cut);
}

void page_write_pair(struct page *page, const char *key, struct datum value)
{
    char *text = datum_exact_text(page->profile, value);
    json_open_array(&page->json, NULL);
    page_write_text(page, NULL, key);
    page_write_text(page, NULL, text);
    json_close_array(&page->json);
    free(text);
}

static int compare_descending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a < b) - (a > b);
}

uint32_t *keep_heaviest(const double *weights, uint32_t count, uint32_t limit)
{
    double threshold = 0;
    uint32_t ties = 0;
    if (count > limit) {
        double *sorted = memcpy(allocate(count, sizeof *sorted), weights, count * sizeof *sorted);
        qsort(sorted, count, sizeof *sorted, compare_descending);
        threshold = sorted[limit];
        while (threshold > 0 && ties < limit && sorted[limit - ties - 1] == threshold)
            ties++;
        free(sorted);
    }
    uint32_t *numbers = allocate(count, sizeof *numbers), kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool wins_tie = ties && weights[i] == threshold;
        ties -= wins_tie;
        numbers[i] = weights[i] > threshold || wins_tie ? kept++ : NO_NODE;
    }
    return numbers;
}
