/* Uses what a linker has to provide for C on a CPU that has no C library: merged strings, a jump
   table, small data, pointers in data and, if there is a loader, TLS. Each one shows in the output.
   It is compiled with the CPU's cpu.h, and once more with -DLIBRARY for what it imports. */

#ifdef STATIC
#define THREAD
#else
#define THREAD __thread __attribute__((tls_model("initial-exec")))
#endif

extern THREAD int imported_tls;
extern int imported_table[4];
void print(const char *word, unsigned number);
unsigned length(const char *text);

#ifdef LIBRARY

THREAD int imported_tls = 5;
int imported_table[4] = {3, 1, 4, 1};

unsigned length(const char *text) {
    unsigned count = 0;
    while (text[count]) count++;
    return count;
}

void print(const char *word, unsigned number) {
    char digits[9];
    for (int n = 0; n < 8; n++) digits[n] = "0123456789abcdef"[number >> (28 - 4 * n) & 15];
    digits[8] = '\n';
    system_call(SYSTEM_WRITE, 1, (long)word, length(word));
    system_call(SYSTEM_WRITE, 1, (long)digits, sizeof digits);
}

#else

THREAD int visible_tls = 7;
static THREAD int own_tls = 11, zero_tls;
static int zeros[5], small = 15;
int absent(void) __attribute__((weak));
const char *const words[] = {"linker", "loader", "der"};
unsigned (*volatile measure)(const char *) = length;
int *volatile pointer = &imported_table[2];

__attribute__((noinline)) int step(int n) {
    switch (n) {
    case 0: return visible_tls++;
    case 1: return own_tls += 2;
    case 2: return ++zero_tls;
    case 3: return zeros[small % 5]++;
    case 4: return absent ? absent() : -1;
    case 5: return imported_tls++ + imported_table[0]++;
    case 6: return small += *pointer;
    }
    return measure(words[n % 3]);
}

int work(void) {
    for (int n = 0; n < 18; n++) print(words[n % 3], step(n % 9));
    return small - 8;
}

#endif
