// C++ that the optimiser likes to hide: unwinding, thunks, twins, and annotated small functions.
#include "testing.h"
#include "treeprof.h"

static volatile int counter;

LEAF(released)
LEAF(handled)

struct Guard {
    UNTRACED ~Guard()
    {
        released();
    }
};

static NOINLINE void thrower()
{
    throw 1;
}

static NOINLINE void catches_another_type()
{
    try {
        thrower();
    } catch (double) {
        counter = 0;
    }
}

static NOINLINE void guarded()
{
    Guard guard;
    catches_another_type();
}

static NOINLINE void catcher()
{
    try {
        guarded();
    } catch (int) {
        handled();
    }
}

struct Named {
    virtual void name() = 0;
};

struct Drawn {
    virtual void draw() = 0;
    virtual Drawn *self() = 0;
};

struct Box : Named, Drawn {
    void name() override
    {
    }
    void draw() override
    {
        counter = counter + 1;
    }
    Box *self() override;
};

Box *Box::self()
{
    counter = 0;
    return this;
}

static NOINLINE void twin_a()
{
    counter = counter * 3 + 1;
}

static NOINLINE void twin_b()
{
    counter = counter * 3 + 1;
}

inline void counted()
{
    TREEPROF_COUNT("items", 2);
}

template <class Tag> static inline __attribute__((always_inline)) void tagged(Tag tag)
{
    TREEPROF_TAG(tag);
}

int main() // NOLINT(bugprone-exception-escape)
{
    Box box;
    Drawn *volatile drawn = &box;
    for (int round = 0; round < 3; round++) {
        catcher();
        drawn->draw();
        drawn = drawn->self();
        twin_a();
        twin_b();
        counted();
        tagged(5);
    }
    return 0;
}
