/* Regions in a method and a template, and one that may not run in parallel. */
#include "testing.h"

LEAF(work)

namespace grid
{
struct Solver {
    NOINLINE void step(int count)
    {
#pragma omp parallel for num_threads(2) if (count > 2)
        for (int i = 0; i < count; i++)
            work();
        work();
    }
};

template <typename Number> NOINLINE Number sum(Number count)
{
    Number result = 0;
#pragma omp parallel for num_threads(2) reduction(+ : result)
    for (int i = 0; i < 4; i++) {
        try {
            throw count;
        } catch (Number caught) {
            work();
            result += caught;
        }
    }
    return result;
}
} // namespace grid

int main(int count, char **)
{
    grid::Solver solver;
    solver.step(count * 6);
    solver.step(count * 2);
    printf("%d\n", grid::sum(count));
}
