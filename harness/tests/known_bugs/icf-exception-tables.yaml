# ICF must not fold functions with equal code whose exception tables catch different types.
rules: [icf.folds-equals]
has_bug: [gold-2.31]
is_right: [gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-1.10, mold-2.40]
lacks_option: [bfd-2.31, bfd-2.40, bfd-2.46]
prepare:
  - g++ -O1 -ffunction-sections -c catch.cc main.cc
link: g++ main.o catch.o -Wl,--icf=all
sources:
  catch.cc: |2
    struct Red {}; struct Blue {};
    template <class E> __attribute__((noinline)) int guard(void (*f)()) {
      try { f(); } catch (E &) { return 1; }
      return 0;
    }
    template int guard<Red>(void (*)());
    template int guard<Blue>(void (*)());
  main.cc: |2
    #include <stdio.h>
    struct Red {}; struct Blue {};
    template <class E> int guard(void (*)());
    static int attempt(int (*g)(void (*)()), void (*f)()) { try { return g(f); } catch (...) { return 2; } }
    static void red() { throw Red(); }
    int main() { printf("%d %d\n", attempt(guard<Red>, red), attempt(guard<Blue>, red)); }
