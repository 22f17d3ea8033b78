/* Firmware's start-up code. Nothing else will give its variables their first values. */

extern char data_start[], data_end[], data_load[], bss_start[], bss_end[];
int main(void);

#define PORTS ((volatile char *)0x40000000)

void print(const char *text) {
  while (*text) PORTS[0] = *text++;
}

void copy(char *to, char *end, const char *from) {
  while (to < end) *to++ = *from++;
}

void start(void) {
  copy(data_start, data_end, data_load);
  for (char *at = bss_start; at < bss_end; at++) *at = 0;
  PORTS[4] = main();
  for (;;) continue;
}
