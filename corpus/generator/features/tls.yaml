# Thread-local storage. ../README.md describes the format.

thread-local:
  about: Each thread has its own copy of a variable, at one address for all modules.
  only: libc
  variants:
    - chosen: {}
      general-dynamic: {MODEL: '__attribute__((tls_model("global-dynamic")))'}
      local-dynamic: {MODEL: '__attribute__((tls_model("local-dynamic")))', only: together user:program}
      initial-exec: {MODEL: '__attribute__((tls_model("initial-exec")))', only: "!user:plugin"}
      local-exec: {MODEL: '__attribute__((tls_model("local-exec")))', only: together user:program}
    - default: {}
      hidden: {VISIBILITY: '__attribute__((visibility("hidden")))', only: together}
      protected: {VISIBILITY: '__attribute__((visibility("protected")))', only: together}
    - data: {VALUE: "= {1, 2}", SECOND: "2"}
      zeros: {SECOND: "0"}
      weak: {KIND: __attribute__((weak)), VALUE: "= {1, 2}", SECOND: "2"}
    - &alignment
      natural: {ALIGN: "4"}
      line: {ALIGN: "64"}
      wide: {ALIGN: "512", only: "!user:plugin"}
    - small: {LENGTH: "3"}
      large: {LENGTH: "1500", only: "!user:plugin"}
  options: {user: -lpthread}
  provider: |
    VISIBILITY KIND __thread int slots$[LENGTH] __attribute__((aligned(ALIGN))) VALUE;
    int *address$(void) { return slots$; }
  user: |
    #include <pthread.h>
    VISIBILITY MODEL extern __thread int slots$[LENGTH];
    int *address$(void);
    static void *use$(void *unused) {
      assert(address$() == slots$ && (unsigned long)address$() % ALIGN == 0);
      assert(slots$[1] == SECOND && slots$[LENGTH - 1] == 0);
      slots$[LENGTH - 1] = 9;
      assert(address$()[LENGTH - 1] == 9);
      return slots$;
    }
  check: |
    pthread_t thread;
    void *mine = use$(0), *theirs;
    assert(!pthread_create(&thread, 0, use$, 0) && !pthread_join(thread, &theirs) && mine != theirs);

static-thread-locals:
  about: A file's own thread-local variables are reached from one base.
  only: libc
  variants:
    - chosen: {}
      general-dynamic: {MODEL: '__attribute__((tls_model("global-dynamic")))'}
      local-dynamic: {MODEL: '__attribute__((tls_model("local-dynamic")))'}
      initial-exec: {MODEL: '__attribute__((tls_model("initial-exec")))', only: "!user:plugin"}
    - *alignment
  user: |
    MODEL static __thread char byte$ = 1;
    MODEL static __thread short half$;
    MODEL static __thread long long wide$ = 3;
    MODEL static __thread int zeros$[5] __attribute__((aligned(ALIGN)));
    __attribute__((noinline)) int advance$(int at) { return byte$++ + half$++ + wide$++ + zeros$[at]++; }
    __attribute__((noinline)) void *address$(void) { return zeros$; }
  check: |
    volatile int at = 4;
    assert(advance$(at) == 4 && advance$(at) == 8);
    int *volatile place = address$();
    assert(place[4] == 2 && (unsigned long)place % ALIGN == 0);

thread-local-pointers:
  about: The initial values of thread-local variables are relocated before they are copied.
  only: libc
  provider: |
    static int target$ = 5;
    static int get$(void) { return 6; }
    __thread int *data$ = &target$;
    __thread int (*code$)(void) = get$;
  user: |
    extern __thread int *data$, (*code$)(void);
  check: |
    assert(*data$ == 5 && code$() == 6);

thread-local-interposition:
  about: The program's thread-local variable replaces a library's.
  only: libc user:program provider:library !symbolic
  cflags: -fsemantic-interposition
  provider: |
    __thread int level$ = 1;
    int ask$(void) { return level$++; }
  user: |
    __thread int level$ = 2;
    int ask$(void);
  check: |
    assert(ask$() == 2 && level$ == 3);

missing-thread-local:
  about: Code may refer to a weak thread-local variable that nothing defines, if it never runs.
  only: libc !-femulated-tls
  variants:
    - chosen: {}
      initial-exec: {MODEL: ', tls_model("initial-exec")', only: "!user:plugin"}
  user: |
    extern __thread int absent$ __attribute__((weak MODEL));
    volatile int is_present$;
  check: |
    assert(!is_present$ || absent$);
