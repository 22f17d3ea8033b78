/* Uses what a linker has to provide for C: TLS, constructors, merged strings, a jump table,
   pointers in data, and a library's functions and variables. Each one shows in the output. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__thread int visible_tls = 7;
static __thread int own_tls = 11, zero_tls;
static int zeros[5], started;
int absent(void) __attribute__((weak));
const char *const words[] = {"linker", "loader", "der"};
size_t (*volatile measure)(const char *) = strlen;

__attribute__((constructor(200))) static void early(void) { started += 3; }
__attribute__((constructor)) static void late(void) { started *= 5; }
__attribute__((destructor)) static void finish(void) { puts("finished"); }

__attribute__((noinline)) int step(int n) {
    switch (n) {
    case 0: return visible_tls++;
    case 1: return own_tls += 2;
    case 2: return ++zero_tls;
    case 3: return zeros[started % 5]++;
    case 4: return absent ? absent() : -1;
    case 5: return strtol("99999999999999999999", NULL, 10) > 0 && errno == ERANGE;
    }
    return measure(words[n % 3]);
}

int work(void) {
    for (int n = 0; n < 18; n++)
        fprintf(stdout, "%s %d %g\n", words[n % 3], step(n % 9), started * 0.75);
    return started;
}
