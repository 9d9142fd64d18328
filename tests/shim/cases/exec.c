/*
 * A failed exec changes nothing. After one that works, both images have their profile, though they
 * share a name and a pid.
 *
 * native: yes
 * complete: false true
 * tree:
 *   --- process
 *   main
 *     replace x2
 *     after_failure
 *   --- process
 *   main
 *     in_new_image
 */
#include "testing.h"

LEAF(after_failure)
LEAF(in_new_image)

static void replace(const char *program)
{
    execl(program, program, "again", NULL);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        in_new_image();
        return 0;
    }
    replace("/no/such/program");
    REQUIRE(errno == ENOENT);
    after_failure();
    replace(argv[0]);
    return 1;
}
