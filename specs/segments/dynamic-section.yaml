title: _DYNAMIC is the loaded dynamic section, which has its tables and ends in DT_NULL
rule: structure.dynamic
sources:
  main.c: |
    extern struct { long tag, value; } _DYNAMIC[];
    int main(void) {
      int found = 0;
      for (int i = 0; _DYNAMIC[i].tag; i++) found += _DYNAMIC[i].tag == 5 || _DYNAMIC[i].tag == 6;
      return 40 + found;
    }
link:
  app: -pie main.o
expect:
  app:
    segments: [{type: dynamic}]
run:
  exit: 42
