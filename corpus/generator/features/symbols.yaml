# Functions and variables, and how their names are resolved. ../README.md describes the format.

function:
  about: A function can be called directly and through pointers, and has one address.
  variants:
    - &visibility
      default: {}
      hidden: {VISIBILITY: '__attribute__((visibility("hidden")))', only: together}
      protected: {VISIBILITY: '__attribute__((visibility("protected")))', only: together}
    - plain: {}
      weak: {KIND: __attribute__((weak))}
      cold: {KIND: __attribute__((cold))}
      aligned: {KIND: __attribute__((aligned(256)))}
      orphan: {KIND: '__attribute__((section("code$")))'}
    - through-plt: {}
      no-plt: {CALL: __attribute__((noplt)), only: gcc}
    - everywhere: {}
      called: {}
      in-code: {}
      in-data: {}
  provider: |
    VISIBILITY KIND int twice$(int x) { return 2 * x; }
    void *address$(void) { return twice$; }
  user: |
    VISIBILITY CALL int twice$(int);
    void *address$(void);
    int (*volatile pointer$)(int) = twice$; // if everywhere|in-data
    int (*const table$[])(int) = {0, twice$}; // if everywhere
    __attribute__((noinline)) int tail$(int x) { return twice$(x + 1); } // if everywhere|called
  check: |
    assert(twice$(4) == 8 && tail$(4) == 10); // if everywhere|called
    int (*volatile taken)(int) = twice$; // if everywhere|in-code
    assert(taken(5) == 10); // if everywhere|in-code
    assert(taken == address$()); // if everywhere|in-code !symbolic
    assert(pointer$(6) == 12); // if everywhere|in-data
    assert(pointer$ == address$()); // if everywhere|in-data !symbolic
    volatile int one = 1; // if everywhere
    assert(table$[one] == taken); // if everywhere

variable:
  about: A variable has one address and one value, even if the program has to copy it.
  only: together or !symbolic
  variants:
    - *visibility
    - data: {VALUE: "= {1, 2, 3}"}
      zeros: {}
      constant: {CONST: const, VALUE: "= {1, 2, 3}"}
      common: {KIND: __attribute__((common))}
      weak: {KIND: __attribute__((weak)), VALUE: "= {1, 2, 3}"}
      orphan: {KIND: '__attribute__((section("data$")))', VALUE: "= {1, 2, 3}"}
    - small: {LENGTH: "3"}
      medium: {LENGTH: "1025"}
      large: {LENGTH: "20000"}
    - ints: {TYPE: int}
      bytes: {TYPE: char}
      shorts: {TYPE: short}
      longs: {TYPE: long long}
  provider: |
    VISIBILITY KIND CONST TYPE items$[LENGTH] VALUE;
    const TYPE *address$(void) { return items$; }
  user: |
    VISIBILITY extern CONST TYPE items$[LENGTH];
    const TYPE *address$(void);
    const TYPE *volatile end$ = items$ + LENGTH;
  check: |
    assert(address$() == items$ && end$ == address$() + LENGTH);
    assert(items$[2] == 3); // if !zeros|common
    assert(items$[2] == 0); // if zeros|common
    items$[LENGTH - 1] = 9; // if !constant
    assert(address$()[LENGTH - 1] == 9); // if !constant

small-variables:
  about: Scalars, which some CPUs keep in small data and reach through a register.
  only: together or !symbolic
  variants: [*visibility]
  provider: |
    VISIBILITY char byte$ = 1;
    VISIBILITY short half$;
    VISIBILITY const int word$ = 3;
    VISIBILITY long long pair$ = 0x400000005;
    int sum$(void) { return byte$ + half$ + (int)(pair$ >> 32); }
  user: |
    VISIBILITY extern char byte$;
    VISIBILITY extern short half$;
    VISIBILITY extern const int word$;
    VISIBILITY extern long long pair$;
    int sum$(void);
  check: |
    assert(byte$ == 1 && half$ == 0 && word$ == 3 && pair$ == 0x400000005);
    byte$ = 10, half$ = 20, pair$ += 1LL << 32;
    assert(sum$() == 35);

constant-pointers:
  about: A constant that holds addresses is relocated before it is copied or made read-only.
  provider: |
    static int hidden$ = 5;
    static int get$(void) { return 6; }
    const struct entry$ { int *data; int (*code)(void); const char *text; } entry$ = {&hidden$, get$, "entry"};
  user: |
    extern const struct entry$ { int *data; int (*code)(void); const char *text; } entry$;
  check: |
    assert(*entry$.data == 5 && entry$.code() == 6 && entry$.text[4] == 'y');

alias:
  about: All names of a variable or a function stand for one thing.
  only: together or !symbolic
  variants:
    - weak: {KIND: "weak,"}
      strong: {only: together}
    - by-alias: {NAME: second$}
      by-name: {NAME: first$}
  provider: |
    int first$ = 1;
    extern int second$ __attribute__((KIND alias("first$")));
    int get$(void) { return *(volatile int *)&first$; }
    int get_too$(void) __attribute__((KIND alias("get$")));
  user: |
    extern volatile int NAME;
    int get$(void), get_too$(void);
  check: |
    assert(NAME == 1);
    NAME = 2;
    assert(get$() == 2 && get_too$() == 2);

missing-weak:
  about: A weak name that nothing defines is null.
  variants:
    - default: {}
      hidden: {VISIBILITY: ', visibility("hidden")', only: "!tiny"}
    - everywhere: {}
      in-code: {}
      in-data: {}
  user: |
    extern int no_variable$ __attribute__((weak VISIBILITY));
    int no_function$(void) __attribute__((weak VISIBILITY));
    void *volatile pointers$[] = {&no_variable$, no_function$}; // if !in-code
    __attribute__((noinline)) int try$(void) { return no_function$ ? no_function$() : 7; } // if !in-data
  check: |
    assert(!pointers$[0] && !pointers$[1]); // if !in-code
    assert(!&no_variable$ && try$() == 7); // if !in-data

present-weak:
  about: A weak reference finds a definition that is in the link for another reason.
  only: "!-z:nodynamic-undefined-weak"
  is_anchored: true
  provider: |
    int variable$ = 3;
    int function$(void) { return 4; }
  user: |
    extern int variable$ __attribute__((weak));
    static int reference$(void) __attribute__((weakref("function$")));
  check: |
    assert(&variable$ && variable$ == 3);
    assert(reference$ && reference$() == 4);

weak-default:
  about: A strong definition replaces a weak one, in the weak one's own file too.
  only: together
  is_anchored: true
  variants: [*visibility]
  provider: |
    int level$[4] = {2, 2, 2, 2};
    int hook$(void) { return 2; }
  user: |
    VISIBILITY __attribute__((weak)) int level$[4] = {1};
    VISIBILITY __attribute__((weak)) int hook$(void) { return 1; }
    int (*volatile pointer$)(void) = hook$;
  check: |
    assert(level$[3] == 2 && hook$() == 2 && pointer$() == 2);

common:
  about: Tentative definitions merge with one another, and give way to a real one.
  only: together
  is_anchored: true
  variants:
    - tentative: {OTHER: "__attribute__((common)) int pool$[8]"}
      larger: {OTHER: "__attribute__((common, aligned(64))) int pool$[64]", only: "!lto"}
      defined: {OTHER: "int pool$[8] = {5}"}
    - *visibility
  provider: |
    OTHER;
    int *address$(void) { return pool$; }
  user: |
    VISIBILITY __attribute__((common)) int pool$[8];
    __attribute__((common)) int neighbour$;
    int *address$(void);
  check: |
    assert(address$() == pool$);
    assert(pool$[0] == 5); // if defined
    assert((unsigned long)address$() % 64 == 0); // if larger
    for (int i = 0; i < 64; i++) address$()[i] = -1; // if larger
    assert(*(volatile int *)&neighbour$ == 0);

interposition:
  about: The program's definitions replace a library's, within the library too.
  only: user:program provider:library !symbolic
  cflags: -fsemantic-interposition
  variants:
    - strong: {}
      weak: {KIND: __attribute__((weak))}
  provider: |
    int level$ = 1;
    int hook$(void) { return 1; }
    int (*volatile pointer$)(void) = hook$;
    int ask$(void) { return level$ + 10 * hook$() + 100 * pointer$(); }
  user: |
    KIND int level$ = 2;
    KIND int hook$(void) { return 2; }
    int ask$(void);
  check: |
    assert(ask$() == 222);

private-names:
  about: A hidden or protected definition is not replaced by another module's of the same name.
  only: apart !provider:program
  variants:
    - hidden: {VISIBILITY: '"hidden"'}
      protected: {VISIBILITY: '"protected"', only: user:program}
  provider: |
    __attribute__((visibility(VISIBILITY), noinline)) int own$(void) { return 1; }
    __attribute__((visibility(VISIBILITY))) volatile int count$ = 10;
    int ask$(void) { return own$() + count$; }
  user: |
    __attribute__((noinline)) int own$(void) { return 2; }
    volatile int count$ = 20;
    int ask$(void);
  check: |
    assert(ask$() == 11 && own$() + count$ == 22);

local-names:
  about: Static names of different files do not meet.
  provider: |
    static volatile int count$ = 1;
    static __attribute__((noinline)) int next$(void) { static int calls; return count$ + ++calls; }
    int ask$(void) { return next$(); }
  user: |
    static volatile int count$ = 10;
    static __attribute__((noinline)) int next$(void) { static int calls; return count$ - ++calls; }
    int ask$(void);
  check: |
    assert(ask$() == 2 && next$() == 9 && ask$() == 3);

ifunc:
  about: An indirect function leads to what its resolver chose, and has one address.
  only: libc !instrumented linked
  variants:
    - *visibility
    - everywhere: {}
      called: {}
      in-code: {}
      in-data: {}
  provider: |
    static int chosen$(void) { return 42; }
    static volatile int is_off$; /* Without it, clang would resolve the function itself. */
    static int (*resolve$(void))(void) { return is_off$ ? 0 : chosen$; }
    VISIBILITY int indirect$(void) __attribute__((ifunc("resolve$")));
    void *address$(void) { return indirect$; } // if !called
  user: |
    VISIBILITY int indirect$(void);
    void *address$(void);
    int (*volatile pointer$)(void) = indirect$; // if everywhere|in-data
  check: |
    assert(indirect$() == 42); // if everywhere|called
    int (*volatile taken)(void) = indirect$; // if everywhere|in-code
    assert(taken() == 42); // if everywhere|in-code
    assert(taken == address$()); // if everywhere|in-code !symbolic
    assert(pointer$() == 42); // if everywhere|in-data
    assert(pointer$ == address$()); // if everywhere|in-data !symbolic

local-ifunc:
  about: An indirect function may be static.
  only: libc !instrumented
  user: |
    static int chosen$(int x) { return x + 1; }
    static volatile int is_off$;
    static int (*resolve$(void))(int) { return is_off$ ? 0 : chosen$; }
    static int indirect$(int) __attribute__((ifunc("resolve$")));
    int (*volatile pointer$)(int) = indirect$;
  check: |
    assert(indirect$(1) == 2 && pointer$(2) == 3);

target-clones:
  about: The compiler makes several versions of a function, and an indirect function to choose.
  only: libc x86_64|i386 !instrumented gcc or libc x86_64|i386 !instrumented !lto
  user: |
    __attribute__((target_clones("avx2", "sse4.2", "default"))) int square$(int x) { return x * x; }
  check: |
    volatile int three = 3;
    int (*volatile taken)(int) = square$;
    assert(square$(three) == 9 && taken(4) == 16);

libc-variables:
  about: The C library and its users agree on its variables, some of which have several names.
  only: libc
  provider: |
    #include <errno.h>
    #include <stdio.h>
    void *stream$(void) { errno = EDOM; return &stdout; }
  user: |
    #include <errno.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <time.h>
    extern char **environ;
    void *stream$(void);
  check: |
    assert(stream$() == &stdout && errno == EDOM && fileno(stdout) == 1);
    setenv("TZ", "ABC-2", 1);
    tzset();
    assert(timezone == -7200 && !strcmp(tzname[0], "ABC"));
    char **entry = environ;
    while (*entry && strcmp(*entry, "TZ=ABC-2")) entry++;
    assert(*entry);

libc-functions:
  about: A function of the C library has one address, though it may be indirect or have versions.
  only: libc
  variants:
    - indirect: {NAME: strlen, CALL: '("four") == 4'}
      versioned: {NAME: memcpy, CALL: '(buffer, "x", 2) == buffer'}
      ordinary: {NAME: atoi, CALL: '("4") == 4'}
  provider: |
    #include <stdlib.h>
    #include <string.h>
    void *address$(void) { return NAME; }
  user: |
    #include <stdlib.h>
    #include <string.h>
    void *address$(void);
    __typeof__(NAME) *volatile pointer$ = NAME;
  check: |
    char buffer[2]; // if versioned
    assert(pointer$ CALL);
    assert(pointer$ == address$());

compiler-helpers:
  about: Arithmetic and atomic operations call members of libgcc and functions of libm.
  only: libc
  options: {user: -lm}
  user: |
    #include <math.h>
    volatile long long wide$ = 1LL << 40;
    volatile long double real$ = 2.25;
    int counter$;
  check: |
    assert(wide$ / (wide$ >> 3) == 8 && __builtin_popcountll(wide$ - 1) == 40);
    assert(real$ * real$ == 5.0625 && floor(real$) == 2);
    assert(__atomic_add_fetch(&counter$, 2, __ATOMIC_SEQ_CST) == 2);

versions:
  about: A library has two versions of a function, and a user may ask for either.
  only: linked apart libc !versioned !lto
  variants:
    - newest: {RESULT: "2"}
      older: {RESULT: "1"}
  options: {provider: --version-script=versions$.map}
  files:
    versions$.map: |
      OLD$ { global: get$; level$; local: old$; new$; };
      NEW$ { global: get$; } OLD$;
  provider: |
    int level$ = 7;
    int old$(void) { return 1; }
    int new$(void) { return 2; }
    __asm__(".symver old$, get$@OLD$");
    __asm__(".symver new$, get$@@NEW$");
  user: |
    extern int level$;
    int get$(void);
    __asm__(".symver get$, get$@OLD$"); // if older
    int (*volatile pointer$)(void) = get$;
  check: |
    assert(get$() == RESULT && pointer$() == RESULT && level$ == 7);

version-attribute:
  about: gcc's symver attribute gives versions, with LTO too.
  only: gcc linked apart libc !versioned
  options: {provider: --version-script=attribute$.map}
  files:
    attribute$.map: |
      FIRST$ { }; SECOND$ { } FIRST$;
  provider: |
    __attribute__((symver("size$@FIRST$"))) int old_size$ = 1;
    __attribute__((symver("size$@@SECOND$"))) int new_size$ = 2;
    __attribute__((symver("get$@FIRST$"))) int old_get$(void) { return 1; }
    __attribute__((symver("get$@@SECOND$"))) int new_get$(void) { return 2; }
  user: |
    extern int size$;
    int get$(void);
  check: |
    assert(get$() == 2 && size$ == 2);

local-by-script:
  about: A version script makes a library's names local, so that they are not replaced.
  only: apart provider:library !versioned
  variants:
    - exact: {PATTERN: inner_call$; inner_data$; inner_thread$}
      glob: {PATTERN: inner_*$}
  options: {provider: --version-script=local$.map}
  files:
    local$.map: |
      PUBLIC$ { global: ask$; local: PATTERN; };
  provider: |
    int inner_data$ = 1;
    __thread int inner_thread$ = 100; // if libc
    int inner_thread$ = 100; // if !libc
    int inner_call$(void) { return 10; }
    int ask$(void) { return inner_data$ + inner_call$() + inner_thread$; }
  user: |
    int inner_data$ = 2;
    int inner_call$(void) { return 20; }
    int ask$(void);
  check: |
    assert(ask$() == 111 && inner_data$ + inner_call$() == 22);

dlsym:
  about: The loader finds an exported name at the address that the code uses.
  only: libc dynamic user:program
  cflags: -D_GNU_SOURCE
  variants:
    - by-option: {EXPORT: --export-dynamic-symbol=found_*$}
      by-list: {EXPORT: --dynamic-list=exports$.list}
  options: {user: EXPORT -ldl}
  files:
    exports$.list: |
      { found_call$; found_data$; found_only_so$; };
  user: |
    #include <dlfcn.h>
    int found_data$ = 1;
    int found_call$(void) { return 2; }
    int found_only_so$(void) { return 3; }
  check: |
    assert(dlsym(RTLD_DEFAULT, "found_data$") == &found_data$);
    assert(dlsym(RTLD_DEFAULT, "found_call$") == found_call$);
    int (*unreferenced)(void) = dlsym(RTLD_DEFAULT, "found_only_so$");
    assert(unreferenced && unreferenced() == 3);

wrap:
  about: The option --wrap diverts calls to a wrapper, which can reach the original.
  only: linked !lto !-r
  is_anchored: true
  options: {user: --wrap=price$}
  provider: |
    int price$(void) { return 1; }
  user: |
    int price$(void), __real_price$(void);
    __attribute__((noinline)) int __wrap_price$(void) { return 10 + __real_price$(); }
    int (*volatile pointer$)(void) = price$;
  check: |
    assert(price$() == 11 && pointer$() == 11);

defsym:
  about: The option --defsym gives a function and a variable second names.
  # Under these options the names' types matter, and linkers do not agree on them.
  only: together !-Bsymbolic-functions|-Bsymbolic-non-weak-functions|--dynamic-list-data
  is_anchored: true
  options: {user: --defsym=other_call$=call$ --defsym=other_data$=data$}
  provider: |
    __attribute__((used)) int data$ = 3;
    __attribute__((used)) int call$(void) { return 4; }
  user: |
    extern int other_data$;
    int other_call$(void);
    int (*volatile pointer$)(void) = other_call$;
  check: |
    assert(other_data$ == 3 && other_call$() == 4 && pointer$() == 4);

absolute:
  about: The address of an absolute symbol is its value.
  only: user:program fixed !tiny
  options: {user: --defsym=number$=0x12340}
  user: |
    extern char number$[];
    char *volatile pointer$ = number$ + 1;
  check: |
    char *volatile taken = number$;
    assert(taken == (char *)0x12340 && pointer$ == taken + 1);

vector-calls:
  about: A function with AArch64's vector calling convention is bound without losing registers.
  only: aarch64
  provider: |
    __attribute__((aarch64_vector_pcs)) double add$(double a, double b) { return a + b; }
  user: |
    __attribute__((aarch64_vector_pcs)) double add$(double, double);
  check: |
    assert(add$(1.5, 2) == 3.5);

interworking:
  about: Arm and Thumb functions call one another, and jump to one another.
  only: arm
  provider: |
    __attribute__((target("arm"))) int in_arm$(int x) { return x + 1; }
    __attribute__((target("thumb"))) int in_thumb$(int x) { return x + 2; }
  user: |
    int in_arm$(int), in_thumb$(int);
    __attribute__((target("thumb"), noinline)) int to_arm$(int x) { return in_arm$(x); }
    __attribute__((target("arm"), noinline)) int to_thumb$(int x) { return x ? in_thumb$(x) : 0; }
  check: |
    assert(to_arm$(1) == 2 && to_thumb$(1) == 3 && in_arm$(2) + in_thumb$(2) == 7);
