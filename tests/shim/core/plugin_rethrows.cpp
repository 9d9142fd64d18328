/*
 * A library that throws again what it has caught, which only the runtime that caught it can do.
 */
extern "C" int run()
{
    try {
        try {
            throw 42;
        } catch (...) {
            throw;
        }
    } catch (int value) {
        return value;
    }
}
