/* Prints the bytes that change in gcc's clone of a hot function, given its offset and size. */
#include "testing.h"

#include <sys/auxv.h>

static NOINLINE void tiny(int unused)
{
    (void)unused;
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    unsigned char before[256];
    REQUIRE(argc == 3 && number(argv[2]) <= (long)sizeof before);
    /* The program headers are in the file's first page. */
    const unsigned char *code = (unsigned char *)(getauxval(AT_PHDR) & ~4095UL) + number(argv[1]);
    memcpy(before, code, (size_t)number(argv[2]));
    for (int i = 0; i < 400000; i++)
        tiny(1);
    for (long i = 0; i < number(argv[2]); i++)
        if (before[i] != code[i])
            printf("%02x>%02x\n", before[i], code[i]);
    return 0;
}
