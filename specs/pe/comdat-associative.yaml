title: The unwind data of an inline function is kept or dropped with the copy that it describes
format: pe
rule: comdat.one-group-kept
cflags: -fno-rtti -fno-exceptions -fasynchronous-unwind-tables
sources:
  box.h: |
    struct Shape { virtual int area() const { return 1; } };
    template <int N> struct Box : Shape { int area() const override { return N; } };
    inline int twice(const Shape &shape) { return 2 * shape.area(); }
  main.cc: |
    #include "box.h"
    int other();
    int main() { return twice(Box<3>()) + other(); }
  other.cc: |
    #include "box.h"
    int other() { return twice(Box<3>()) + twice(Box<4>()); }
run: {exit: 20}
