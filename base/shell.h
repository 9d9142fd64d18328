/* Commands for users to paste. */
#ifndef BASE_SHELL_H
#define BASE_SHELL_H

#include <stddef.h>

/* The text as one word for a shell, quoted only if it has to be. Free it. */
char *shell_word(const char *text);
/* Such words with spaces between them. Past a few lines' worth, `...` stands for the rest. */
char *shell_words(const char *const *texts, size_t count);
/* Where the word at the start of such a command ends. */
const char *shell_word_end(const char *command);

#endif
