/* Firmware for Cortex-M with newlib, in the style of a chip vendor's template: vectors, start-up
   code, a constructor, the heap, and a function that runs from RAM. Each one shows in the output.
   Its ports are those of a spec's board. Link it with firmware.ld. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PORTS ((volatile unsigned char *)0x40000000)

extern char _estack[], _sidata[], _sdata[], _edata[], _sbss[], _ebss[];
void __libc_init_array(void);
int main(void);

void Reset_Handler(void) {
    memcpy(_sdata, _sidata, _edata - _sdata);
    memset(_sbss, 0, _ebss - _sbss);
    __libc_init_array();
    for (;;) PORTS[4] = main();
}

void Default_Handler(void) { __builtin_trap(); }
void NMI_Handler(void) __attribute__((weak, alias("Default_Handler")));
__attribute__((section(".isr_vector"), used))
void *const vectors[] = {_estack, Reset_Handler, NMI_Handler};

int _write(int file, const char *text, int size) {
    for (int n = 0; n < size; n++) PORTS[0] = text[n];
    return size;
}

const char *words[] = {"veneer", "flash", "thumb"};
static int started;
int absent(void) __attribute__((weak));

__attribute__((constructor(200))) static void early(void) { started += 3; }
__attribute__((constructor)) static void late(void) { started *= 5; }

/* Both the call of it and its own call are too far for a branch. */
__attribute__((section(".RamFunc"), noinline)) int in_ram(int n) { return strlen(words[n]) + n; }

static int compare(const void *a, const void *b) { return strcmp(*(char **)a, *(char **)b); }

int main(void) {
    qsort(words, 3, sizeof *words, compare);
    for (int n = 0; n < 3; n++) {
        char *copy = strdup(words[n]);
        printf("%s %d %d\n", copy, in_ram(n), (int)(1000000007LL * started / (n + 7) % 100));
        free(copy);
    }
    fflush(stdout);
    return absent ? absent() : started;
}
