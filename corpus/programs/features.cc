// Uses what a linker has to provide for C++: unwinding, type information, section groups, static
// constructors and TLS. Each one shows in the output.
#include <cstdio>
#include <stdexcept>

struct Guard {
    const char *name;
    ~Guard() { std::printf("left %s\n", name); }
};
struct Failure : std::exception {
    const char *what() const noexcept override { return "failure"; }
};

thread_local int depth = 2;
static Guard program{"the program"};

template <class T> __attribute__((noinline)) void raise(T thrown) {
    Guard guard{"raise"};
    depth++;
    throw thrown;
}

extern "C" int work() {
    try {
        raise(Failure());
    } catch (const std::exception &caught) {
        std::printf("caught %s\n", caught.what());
    }
    try {
        raise(41);
    } catch (int caught) {
        std::printf("caught %d\n", caught + depth);
    }
    return depth;
}
