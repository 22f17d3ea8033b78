# What sections hold, and where they are put. ../README.md describes the format.

strings:
  about: Merged strings keep their text, wherever a pointer leads into them.
  variants:
    - narrow: {CHAR: char, LONG: '"a shared tail"', SHORT: '"tail"'}
      utf-16: {CHAR: __CHAR16_TYPE__, LONG: 'u"a shared tail"', SHORT: 'u"tail"'}
      utf-32: {CHAR: __CHAR32_TYPE__, LONG: 'U"a shared tail"', SHORT: 'U"tail"'}
  provider: |
    const CHAR *whole$(void) { return LONG; }
    const CHAR *middle$(void) { return &LONG[9]; }
    const char *empty$(void) { return ""; }
  user: |
    const CHAR *whole$(void), *middle$(void);
    const char *empty$(void);
    const CHAR *volatile texts$[] = {SHORT, &LONG[2], &SHORT[4]};
    __attribute__((noinline)) int letter$(long at) { return SHORT[at - 1]; }
  check: |
    volatile long at = 1;
    for (; at < 6; at++) assert(letter$(at) == middle$()[at - 1] && letter$(at) == texts$[0][at - 1]);
    assert(whole$()[0] == 'a' && texts$[1][0] == 's' && !*texts$[2] && !*empty$());

constants:
  about: Merged floating-point and vector constants keep their values and their alignment.
  only: libc
  provider: |
    typedef int vector$ __attribute__((vector_size(16)));
    double scale$(double x) { return x * 1.0625 + 3.5f; }
    void shift$(vector$ *v) { *v += (vector$){1, 2, 3, 4}; }
  user: |
    typedef int vector$ __attribute__((vector_size(16)));
    double scale$(double);
    void shift$(vector$ *);
  check: |
    volatile double x = 16;
    assert(scale$(x) == 20.5 && x * 1.0625 == 17 && (float)x * 3.5f == 56);
    vector$ v = {1, 2, 3, 4};
    shift$(&v);
    assert(v[0] == 2 && v[3] == 8);

jump-tables:
  about: Tables of labels, and of their differences, still hold when code is relaxed.
  only: "!-fbasic-block-sections|-flto-partition"  # These part the labels from their tables.
  provider: |
    int step$(int x) { return x + 1; }
  user: |
    int step$(int);
    __attribute__((noinline)) int choose$(int x) {
      switch (x) {
      case 0: return step$(10);
      case 1: return step$(step$(20)) + 1;
      case 2: return 2 * step$(30);
      case 3: return step$(40) - 5;
      case 4: return step$(50) ^ 1;
      case 5: return -step$(60);
      }
      return 0;
    }
    __attribute__((noinline)) int jump$(int x) {
      static const int offsets[] = {&&first - &&first, &&second - &&first};
      static void *const labels[] = {&&third, &&fourth};
      goto *(&&first + offsets[x & 1]);
      first: x = step$(step$(x));
      second: goto *labels[x >> 1 & 1];
      third: return step$(100);
      fourth: return step$(200);
    }
  check: |
    volatile int x = 0, sum = 0;
    for (; x < 7; x++) sum += choose$(x);
    assert(sum == 121 && jump$(x - 7) == 201 && jump$(x - 6) == 101);

pointer-runs:
  about: Long runs of pointers, with gaps and at odd addresses, are all relocated.
  variants:
    - writable: {}
      constant: {CONST: const}
    - natural: {}
      packed: {LAYOUT: __attribute__((packed)), only: x86_64|i386|aarch64}
  user: |
    static int target$[2];
    int *CONST run$[200] = {[0 ... 69] = target$, [72] = target$ + 1, [135 ... 136] = target$, [199] = target$};
    CONST struct LAYOUT odd$ { char tag; int *pointer; } odd$[3] = {{1, target$}, {2, target$ + 1}, {3, 0}};
  check: |
    int *const *volatile run = run$;
    const struct odd$ *volatile odd = odd$;
    int count = 0;
    for (int i = 0; i < 200; i++) count += run[i] == target$;
    assert(count == 73 && run[72] == target$ + 1 && !run[70]);
    assert(odd[0].pointer == target$ && odd[1].pointer == target$ + 1 && odd[2].tag == 3);

alignment:
  about: Code and data are as aligned as they ask to be.
  variants:
    - line: {ALIGN: "64", CHECKED: "64"}
      page: {ALIGN: "4096", CHECKED: "4096"}
      # Not every loader honours an alignment above a page, so only the audit checks that.
      above-page: {ALIGN: "32768", CHECKED: "4096", only: "!tiny"}
  provider: |
    __attribute__((aligned(ALIGN))) char data$[3] = {1}, zeros$[3];
    __attribute__((aligned(ALIGN))) const char constant$[3] = {2};
    __attribute__((aligned(ALIGN))) int code$(void) { return 3; }
  user: |
    extern char data$[], zeros$[];
    extern const char constant$[];
    int code$(void);
  check: |
    static const char *volatile places[] = {data$, zeros$, constant$};
    for (int i = 0; i < 3; i++) assert((unsigned long)places[i] % CHECKED == 0);
    assert(data$[0] + zeros$[0] + constant$[0] + code$() == 6);

start-stop:
  about: The entries of a named section lie between its __start_ and __stop_ symbols.
  only: together
  is_anchored: true
  variants:
    - writable: {}
      constant: {CONST: const}
    - default: {}
      hidden: {VISIBILITY: '__attribute__((visibility("hidden")))'}
      weak: {VISIBILITY: __attribute__((weak))}
  provider: |
    static int ten$(void) { return 10; }
    __attribute__((section("set$"), used, retain)) static int (*CONST second$)(void) = ten$;
  user: |
    static int one$(void) { return 1; }
    __attribute__((section("set$"), used, retain)) static int (*CONST first$)(void) = one$;
    VISIBILITY extern int (*CONST __start_set$[])(void), (*CONST __stop_set$[])(void);
    __attribute__((weak)) extern char __start_empty$[];
  check: |
    int sum = 0;
    for (int (*CONST *volatile entry)(void) = __start_set$; entry != __stop_set$; entry++) sum += (*entry)();
    assert(sum == 11 && !__start_empty$);

constructors:
  about: Constructors run in the order of their priorities, whatever their files.
  only: libc together
  provider: |
    volatile int order$;
    __attribute__((constructor(1000))) static void third$(void) { order$ = order$ * 10 + 3; }
    __attribute__((constructor(101))) static void first$(void) { order$ = order$ * 10 + 1; }
  user: |
    extern volatile int order$;
    __attribute__((constructor)) static void fourth$(void) { order$ = order$ * 10 + 4; }
    __attribute__((constructor(200))) static void second$(void) { order$ = order$ * 10 + 2; }
  check: |
    assert(order$ == 1234);

library-constructors:
  about: A library's constructors, and the function that -init names, run before its user's.
  only: libc linked apart
  variants:
    - attribute: {KIND: __attribute__((constructor)) static}
      option: {INIT: -init=start$, only: "!riscv64"}  # Its glibc ignores DT_INIT.
  options: {provider: INIT}
  provider: |
    static volatile int ready$;
    KIND void start$(void) { ready$ = 1; }
    int is_ready$(void) { return ready$; }
  user: |
    int is_ready$(void);
    static int seen$;
    __attribute__((constructor(101))) static void look$(void) { seen$ = is_ready$(); }
  check: |
    assert(seen$ == 1);

preinit:
  about: The functions of .preinit_array run before all constructors.
  only: libc user:program !instrumented
  user: |
    static volatile int order$;
    static void early$(void) { order$ = order$ * 10 + 1; }
    __attribute__((section(".preinit_array"), used)) static void (*entry$)(void) = early$;
    __attribute__((constructor(101))) static void late$(void) { order$ = order$ * 10 + 2; }
  check: |
    assert(order$ == 12);

destructors:
  about: Destructors run in the reverse order of their priorities. A child process shows it.
  only: libc together !instrumented
  provider: |
    #include <unistd.h>
    int order$;
    __attribute__((destructor(101))) static void last$(void) { if (order$ > 100) _exit(order$ - 100); }
    __attribute__((destructor)) static void first$(void) { order$ *= 10; }
  user: |
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>
    extern int order$;
    __attribute__((destructor(500))) static void second$(void) { order$ += 7; }
  check: |
    int status;
    if (!fork()) order$ = 12, exit(0);
    assert(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 27);

similar-functions:
  about: Functions that differ only in what they refer to are not folded, nor are compared ones.
  cflags: -ffunction-sections -fdata-sections
  provider: |
    static volatile int left$ = 1, right$ = 2, both$[2] = {3, 4};
    int get_left$(void) { return left$; }
    int get_right$(void) { return right$; }
    int get_first$(void) { return both$[0]; }
    int get_second$(void) { return both$[1]; }
    const char *yes$(void) { return "yes"; }
    const char *no$(void) { return "no"; }
    int same$(int x) { return x * 5 + 1; }
    int twin$(int x) { return x * 5 + 1; }
    const int table$[4] = {1, 2, 3, 4}, copy$[4] = {1, 2, 3, 4};
  user: |
    int get_left$(void), get_right$(void), get_first$(void), get_second$(void), same$(int), twin$(int);
    const char *yes$(void), *no$(void);
    extern const int table$[], copy$[];
  check: |
    assert(get_left$() == 1 && get_right$() == 2 && get_first$() == 3 && get_second$() == 4);
    assert(*yes$() == 'y' && *no$() == 'n' && same$(1) + twin$(2) == 17);
    static const void *volatile taken[] = {same$, twin$, table$, copy$};
    assert(taken[0] != taken[1] && taken[2] != taken[3]); // if !folding

unused:
  about: Code and data that nothing uses may be dropped, with their unwind and debug records.
  cflags: -ffunction-sections -fdata-sections
  provider: |
    int shared$ = 1;
    int helper$(int x) { return x + shared$; }
  user: |
    int helper$(int);
    __thread int idle_thread$ = 2; // if libc
    const char *idle_text$ = "nothing uses this";
    int (*idle_pointer$)(int) = helper$;
    int idle$(int x) { return helper$(x) + *idle_text$; }
    int idle_tls$(void) { return idle_thread$++; } // if libc
  check: |
    assert(helper$(1) == 2);

far-call:
  about: A call reaches a section that lies beyond the range of a branch instruction.
  only: together user:program fixed !script|tiny|lto|instrumented|--no-rosegment
  options: {user: --section-start=far$=0x30000000}
  provider: |
    int near$(int);
    __attribute__((section("far$"))) int distant$(int x) { return near$(near$(x)); }
  user: |
    int distant$(int);
    __attribute__((noinline)) int near$(int x) { return x + 1; }
    __attribute__((noinline)) int tail$(int x) { return distant$(x); }
  check: |
    assert(distant$(1) == 3 && tail$(2) == 4);

linker-symbols:
  about: The symbols that the linker defines describe the program.
  only: libc user:program !script
  user: |
    extern const char __ehdr_start[] __attribute__((visibility("hidden")));
    extern char etext[], end[], __bss_start[];
    static volatile int zero$;
    static int code$(void) { return zero$; }
  check: |
    const char *volatile places[] = {__ehdr_start, (char *)code$, etext, __bss_start, end};
    assert(places[0][1] == 'E' && places[0] < places[1] && places[3] <= places[4]);
    assert(places[1] < places[2] && (char *)&zero$ < places[4]); // if !-mcmodel

notes:
  about: A note can be found through the program headers.
  only: libc !-fsanitize
  cflags: -D_GNU_SOURCE
  user: |
    #include <link.h>
    #include <string.h>
    __attribute__((section(".note.mine"), aligned(4), used, retain))
    static const struct { int name_size, size, type; char name[4]; int value; } note$ = {4, 4, 1, "Own", 77};
    static int search$(struct dl_phdr_info *module, size_t size, void *unused) {
      for (const ElfW(Phdr) *p = module->dlpi_phdr; p < module->dlpi_phdr + module->dlpi_phnum; p++)
        if (p->p_type == PT_NOTE && memmem((char *)module->dlpi_addr + p->p_vaddr, p->p_memsz, "Own\0M", 5)) return 1;
      return 0;
    }
  check: |
    assert(dl_iterate_phdr(search$, 0));

script-table:
  about: A script adds a sorted table to the usual layout, with symbols for its bounds.
  only: together !script
  is_anchored: true
  options: {user: -T table$.ld}
  files:
    table$.ld: |
      SECTIONS {
        .table$ : ALIGN(4) {
          PROVIDE_HIDDEN(table_start$ = .);
          KEEP(*(SORT(.entry$.*)))
          LONG(4)
          PROVIDE_HIDDEN(table_end$ = .);
        }
      } INSERT AFTER .text;
  provider: |
    __attribute__((section(".entry$.b"), used)) static const int second$ = 2;
  user: |
    __attribute__((section(".entry$.c"), used)) static const int third$ = 3;
    __attribute__((section(".entry$.a"), used)) static const int first$ = 1;
    extern const int table_start$[], table_end$[];
  check: |
    int order = 0;
    for (const int *volatile entry = table_start$; entry != table_end$; entry++) order = order * 10 + *entry;
    assert(order == 1234); // if !-fsanitize

cleanups:
  about: A thread that exits is unwound through another file's frames, and its cleanups run.
  only: libc
  cflags: -fexceptions
  options: {user: -lpthread}
  provider: |
    static void count$(int **counter) { ++**counter; }
    void through$(void (*call)(void), int *counter) {
      int *guard __attribute__((cleanup(count$))) = counter;
      call();
    }
  user: |
    #include <pthread.h>
    void through$(void (*)(void), int *);
    static void leave$(void) { pthread_exit(0); }
    static void *thread$(void *counter) { through$(leave$, counter); return 0; }
  check: |
    pthread_t thread;
    int counter = 0;
    assert(!pthread_create(&thread, 0, thread$, &counter) && !pthread_join(thread, 0));
    assert(counter == 1);
