/* Writes the sealed form of a profile to standard output. */
#include "report/read/store/sealed.h"
#include "report/read/store/store.h"

int main(int argc, char **argv)
{
    struct profile profile = {0};
    struct error error = {"usage: reseal FILE"};
    if (argc != 2 || !store_read(&profile, argv[1], NULL, &error)) {
        fputs(error.text, stderr);
        return 1;
    }
    sealed_write(&profile, stdout);
    profile_free(&profile);
    return 0;
}
