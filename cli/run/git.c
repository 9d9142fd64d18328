/* %g and %b of an output template. Only `run` has them: the shim can't start git. */
#include "base/text.h"
#include "cli/capture.h"
#include "cli/run/run.h"

#include <stdio.h>
#include <stdlib.h>

#define GIT(...) capture_output((const char *const[]){"git", __VA_ARGS__, NULL})

static char *describe_commit(void)
{
    return GIT("--no-optional-locks", "describe", "--always", "--dirty", "--exclude=*");
}

static char *describe_branch(void)
{
    char *branch = GIT("branch", "--show-current");
    if (!branch || *branch)
        return branch;
    free(branch);
    return copy_text("detached");
}

/* As one part of a file name, with nothing that the shim would expand. */
static void put_literal(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '%')
            fputc('%', out);
        fputc(*text == '/' ? '-' : *text, out);
    }
}

static bool put_template(FILE *out, const char *at, struct error *error)
{
    for (; *at; at++) {
        if (at[0] == '%' && (at[1] == 'g' || at[1] == 'b')) {
            char *answer = *++at == 'g' ? describe_commit() : describe_branch();
            if (!answer)
                return fail(error,
                            "%%%c in the output name needs git, and a repository with a "
                            "commit around this folder",
                            *at);
            put_literal(out, answer);
            free(answer);
            continue;
        }
        if (at[0] == '%' && at[1])
            fputc(*at++, out);
        fputc(*at, out);
    }
    return true;
}

char *run_expand_git(const char *template, struct error *error)
{
    char *expanded;
    size_t size;
    FILE *out = text_stream_open(&expanded, &size);
    bool done = put_template(out, template, error);
    if (fclose(out) != 0)
        memory_exhausted();
    if (done)
        return expanded;
    free(expanded);
    return NULL;
}
