# C++. ../README.md describes the format.

exceptions:
  about: An exception passes through a third file's frames, and is caught by its base class.
  language: c++
  variants:
    - object: {THROWN: "Derived$()", CAUGHT: "const Base$ &e", CODE: e.code()}
      number: {THROWN: "7", CAUGHT: int e, CODE: e}
      pointer: {THROWN: "&instance$", CAUGHT: "Base$ *e", CODE: e->code()}
  all: |
    struct Base$ { virtual int code() const { return 1; } };
    struct Derived$ : Base$ { int code() const override { return 7; } };
    void fail$(), relay$(void (*)(), int &);
  provider: |
    static Derived$ instance$; // if pointer
    void fail$() { throw THROWN; }
  other: |
    void relay$(void (*call)(), int &count) {
      struct Guard { int &count; ~Guard() { count++; } } guard{count};
      try { call(); } catch (float) { count = -9; } catch (...) { count += 10; throw; }
    }
  check: |
    int count = 0, code = 0;
    try { relay$(fail$, count); } catch (long) { code = -1; } catch (CAUGHT) { code = CODE; }
    assert(count == 11 && code == 7);

similar-handlers:
  about: Functions with the same code and different exception tables are not folded.
  language: c++
  cflags: -ffunction-sections
  all: |
    int catch_int$(void (*)()), catch_long$(void (*)());
  provider: |
    int catch_int$(void (*call)()) { try { call(); } catch (int) { return 1; } return 0; }
    int catch_long$(void (*call)()) { try { call(); } catch (long) { return 1; } return 0; }
  check: |
    assert(catch_int$([] { throw 1; }) == 1);
    assert(catch_long$([] { throw 1L; }) == 1);

virtual-classes:
  about: Virtual calls, casts and type information work across files and modules.
  language: c++
  variants:
    - single: {}
      virtual-base: {VIRTUAL: virtual}
  all: |
    #include <typeinfo>
    struct Shape$ { virtual ~Shape$(); virtual int sides() const = 0; int id = 1; };
    struct Named$ { virtual const char *name() const { return "none"; } };
    struct Square$ : Named$, VIRTUAL Shape$ { int sides() const override; const char *name() const override; };
    Shape$ *make$();
  provider: |
    Shape$::~Shape$() {}
    int Square$::sides() const { return 4; }
    const char *Square$::name() const { return "square"; }
    Shape$ *make$() { return new Square$; }
  user: |
    struct Cut$ : Square$ { int sides() const override { return Square$::sides() + 1; } };
  check: |
    Shape$ *made = make$(), *volatile own = new Cut$;
    int (Shape$::*volatile member)() const = &Shape$::sides;
    assert(made->sides() == 4 && (own->*member)() == 5);
    assert(typeid(*made) == typeid(Square$) && !dynamic_cast<Cut$ *>(made));
    assert(*dynamic_cast<Named$ *>(own)->name() == 's');
    delete made;
    delete own;

inline-statics:
  about: An inline function, its static variables and a template's are one in all files.
  language: c++
  only: together or !symbolic !versioned
  cflags: -std=gnu++17
  variants:
    - default: {}
      hidden: {VISIBILITY: '__attribute__((visibility("hidden")))', only: together}
    - global: {}
      per-thread: {STORAGE: thread_local}
  all: |
    int seed$(), advance$();
    void *address$();
    VISIBILITY inline int &counter$() { static STORAGE int count = seed$(); return count; }
    template <int N> struct VISIBILITY Box$ { static STORAGE int value; };
    template <int N> STORAGE int Box$<N>::value = N;
    VISIBILITY inline STORAGE int total$;
  provider: |
    int seed$() { static int calls; return 10 * ++calls; }
    int advance$() { return ++counter$() + ++Box$<3>::value + ++total$; }
    void *address$() { return (void *)counter$; }
  check: |
    assert(advance$() == 16 && counter$() == 11 && Box$<3>::value == 4 && total$ == 1);
    assert(address$() == (void *)counter$);

inline-functions:
  about: One copy of an inline function is kept, with its own jump table, strings and handlers.
  language: c++
  all: |
    int risky$(int), theirs$(int);
    template <class T> __attribute__((noinline)) T pick$(T x) {
      try {
        switch (x) {
        case 0: return risky$(1);
        case 1: return "some text"[risky$(2)];
        case 2: return risky$(3) * 2;
        case 3: return risky$(-1);
        case 4: return risky$(5) - 1;
        }
      } catch (int thrown) { return thrown; }
      return 0;
    }
  provider: |
    int risky$(int x) { if (x < 0) throw 9; return x; }
    int theirs$(int x) { return pick$(x); }
  check: |
    volatile int x = 0, sum = 0;
    for (; x < 6; x = x + 1) sum = sum + pick$<int>(x) + theirs$(x);
    assert(sum == 2 * (20 + 'm'));

static-objects:
  about: Objects are constructed in the order of their priorities, and an inline one only once.
  language: c++
  only: together
  cflags: -std=gnu++17
  all: |
    extern volatile int order$;
    extern int copies$;
    struct Step$ { Step$(int digit) { order$ = order$ * 10 + digit; } ~Step$() { order$ = 0; } };
    inline int once$ = ++copies$;
  provider: |
    volatile int order$;
    int copies$;
    static Step$ third$(3);
    static Step$ first$ __attribute__((init_priority(150))) (1);
  user: |
    static Step$ second$ __attribute__((init_priority(2000))) (2);
  check: |
    assert(order$ == 123 && copies$ == 1 && once$ == 1);

thread-local-objects:
  about: A thread_local object is constructed and destroyed in each thread that uses it.
  language: c++
  options: {user: -lpthread}
  all: |
    struct Session$ { Session$(); ~Session$(); int id; };
    extern thread_local Session$ session$;
    extern thread_local int plain$;
    int ended$();
  provider: |
    static int started$, finished$;
    Session$::Session$() : id(++started$) {}
    Session$::~Session$() { finished$++; }
    thread_local Session$ session$;
    thread_local int plain$ = 5;
    int ended$() { return finished$; }
  user: |
    #include <pthread.h>
    static void *use$(void *id) { *(int *)id = session$.id + plain$++; return 0; }
  check: |
    pthread_t thread;
    int mine, theirs, before = ended$();
    use$(&mine);
    assert(!pthread_create(&thread, 0, use$, &theirs) && !pthread_join(thread, 0));
    assert(theirs > mine && ended$() == before + 1);

operator-new:
  about: The program's operator new replaces the standard library's, for every module.
  language: c++
  only: user:program !instrumented
  all: |
    int *make$();
  provider: |
    int *make$() { int *volatile made = new int[3](); return made; }
  user: |
    #include <stdlib.h>
    static volatile int calls$;
    void *operator new(size_t size) { calls$ = calls$ + 1; return malloc(size); }
  check: |
    int before = calls$;
    assert(make$()[2] == 0);
    assert(calls$ == before + 1); // if !lto

standard-library:
  about: The standard library's templates, streams and exceptions work across modules.
  language: c++
  odds: 0.15
  only: dynamic
  all: |
    #include <iostream>
    #include <stdexcept>
    #include <string>
    std::string greet$(const std::string &);
  provider: |
    std::string greet$(const std::string &name) { return "hello, " + name.substr(2); }
  check: |
    assert(greet$("a world") == "hello, world" && std::cout.good());
    bool is_caught = false;
    try { greet$(""); } catch (const std::out_of_range &) { is_caught = true; }
    assert(is_caught);
