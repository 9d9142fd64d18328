// C++ tags and values, in the places where C++ puts code.
#include "treeprof.h"

#include <memory>
#include <string>

enum class Method : unsigned char {
    Put = 2
};

struct Slice {
    const char *data() const
    {
        return "slice of text";
    }
    size_t size() const
    {
        return 5;
    }
};

static void annotate(const std::string &text, std::string &changeable, const Slice &slice)
{
    TREEPROF_SPAN_TAGGED("string", text);
    TREEPROF_SPAN_TAGGED("slice", slice);
    TREEPROF_SPAN_TAGGED("enum", Method::Put);
    TREEPROF_RECORD("string", changeable);
    TREEPROF_RECORD("null", nullptr);
}

template <class Number> static Number twice(Number number)
{
    TREEPROF_SPAN_SAMPLED_TAGGED("template", number, 1, TREEPROF_SKIP);
    return TREEPROF_MEASURE("sum", number + number);
}

static void thrower()
{
    TREEPROF_SPAN("thrown through");
    throw 1;
}

static void after()
{
}

static void catcher()
{
    try {
        TREEPROF_SPAN("try");
        thrower();
    } catch (int) {
        after();
    }
}

int main()
{
    std::string text = "a tag too long for the small buffer", changeable("a\0b", 3);
    annotate(text, changeable, Slice());
    catcher();
    auto moved = [] { return TREEPROF_MEASURE("move", std::unique_ptr<int>(new int(4))); }();
    return twice(2) == *moved ? 0 : 1;
}
