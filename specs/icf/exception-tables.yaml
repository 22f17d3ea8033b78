title: Equal code is not folded if its exception tables catch different types
rule: icf.folds-equals
needs: [--icf=all]
runtime: libc
cflags: -O1 -ffunction-sections
sources:
  catch.cc: |
    struct Red {}; struct Blue {};
    template <class E> int guard(void (*f)()) { try { f(); } catch (E &) { return 1; } return 0; }
    template int guard<Red>(void (*)());
    template int guard<Blue>(void (*)());
  main.cc: |
    struct Red {}; struct Blue {};
    template <class E> int guard(void (*)());
    static void red() { throw Red(); }
    static int attempt(int (*g)(void (*)())) { try { return g(red); } catch (...) { return 2; } }
    int main() { return 10 * attempt(guard<Red>) + attempt(guard<Blue>); }
link:
  app: -pie --icf=all main.o catch.o
run:
  exit: 12
