title: Whether or not equal strings and tails are merged, every reference reads its own text
rule: layout.merged
cflags: -O1
sources:
  main.c: |
    const char *whole(void), *tail(void), *middle(void);
    int same(const char *a, const char *b) { return *a == *b && (!*a || same(a + 1, b + 1)); }
    int main(void) {
      return same(whole(), "relocation") + 2 * same(tail(), "cation") + 4 * same(middle(), "tion");
    }
  words.c: |
    const char *tail(void) { return "cation"; }
    const char *whole(void) { return "relocation"; }
    const char *middle(void) { return &"allocation"[6]; }
run:
  exit: 7
