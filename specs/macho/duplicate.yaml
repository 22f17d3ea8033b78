title: Two strong definitions do not link
format: macho
rule: resolution.no-duplicates
sources:
  main.c: "int limit = 1; int main(void) { return limit; }"
  other.c: "int limit = 2;"
expect:
  app: {error: {kind: duplicate, symbol: _limit}}
