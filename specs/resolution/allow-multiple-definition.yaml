title: Where duplicates are allowed, the first serves even the second's own file
rule: resolution.first-duplicate-wins
needs: [--allow-multiple-definition]
sources:
  first.c: |
    int limit = 1;
  main.c: |
    int limit = 2;
    int main(void) { return limit; }
link:
  app: --allow-multiple-definition first.o main.o
expect:
  app:
    resolves: {limit: first.o}
run:
  exit: 1
