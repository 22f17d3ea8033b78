#include <stdio.h>

int main(void) {
  fprintf(stdout, "hello, %s\n", "world");
  return 0;
}
