#include "base/shell.h"

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>

enum {
    LONGEST_WORDS = 200
};

char *shell_word(const char *text)
{
    if (*text && !strpbrk(text, " \t\n!\"#$&'()*;<>?[\\]^`{|}~"))
        return copy_text(text);
    char *word = allocate(strlen(text) + 1, 4);
    char *out = stpcpy(word, "'");
    for (; *text; text++)
        out = *text == '\'' ? stpcpy(out, "'\\''") : mempcpy(out, text, 1);
    *out = '\'';
    return word;
}

char *shell_words(const char *const *texts, size_t count)
{
    char *words = copy_text("");
    for (size_t i = 0; i < count; i++) {
        char *word = shell_word(texts[i]);
        bool fits = !i || strlen(words) + strlen(word) < LONGEST_WORDS;
        char *longer = format_text("%s%s%s", words, i ? " " : "", fits ? word : "...");
        free(word);
        free(words);
        words = longer;
        if (!fits)
            break;
    }
    return words;
}

const char *shell_word_end(const char *command)
{
    for (bool is_quoted = false; *command && (is_quoted || *command != ' '); command++) {
        is_quoted ^= *command == '\'';
        command += !is_quoted && *command == '\\' && command[1];
    }
    return command;
}
