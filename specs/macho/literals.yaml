title: References into string and number literals reach equal ones
format: macho
rule: layout.merged
cflags: -O1
sources:
  main.c: |
    int puts(const char *);
    const char *other(void);
    double scale(double);
    volatile double seed = 2;
    int main(void) { puts("shared text"); puts(other()); return scale(seed) * 1.2345678 + 0.4321; }
  other.c: |
    const char *other(void) { return &"shared text"[7]; }
    double scale(double x) { return x * 1.2345678 + 9.87654; }
run: {exit: 15, stdout: "shared text\ntext\n"}
