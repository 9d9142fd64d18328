// The ways in which C++ names a function. All are small enough to be inlined.
#include <cstdio>
#include <string>

volatile int sink;

namespace geometry
{
template <typename T> struct Box {
    T side;
    explicit Box(T length) : side(length)
    {
        sink++;
    }
    ~Box()
    {
        sink--;
    }
    T area() const
    {
        return side * side + sink;
    }
    template <typename U> U scaled(U factor) const
    {
        return factor * side + sink;
    }
    bool operator<(const Box &other) const
    {
        return side + sink < other.side;
    }
};

struct Point {
    int x;
    int norm() const
    {
        return x + sink;
    }
    Point &operator+=(int step)
    {
        x += step + sink;
        return *this;
    }
};
} // namespace geometry

namespace
{
int hidden(int n)
{
    return n + sink;
}
} // namespace

static int internal(long n)
{
    return static_cast<int>(n) + sink;
}

inline std::string label(int n)
{
    return n + sink < 0 ? "negative" : "other";
}

int main(int argc, char **)
{
    long total = 0;
    auto lambda = [&](int n) { total += n + sink; };
    geometry::Point point{argc};
    const geometry::Box<long> unit(1);
    for (int i = 0; i < 200000; i++) {
        geometry::Box<long> box(i % 9);
        point += i & 1;
        lambda(i);
        total += box.area() + box.scaled(2) + (box < unit) + point.norm() + hidden(i) +
                 internal(i) + static_cast<long>(label(i).size());
    }
    std::printf("%ld\n", total);
}
