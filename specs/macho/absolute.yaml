title: A pointer to an absolute symbol is not rebased
format: macho
rule: relocation.absolute-stays
sources:
  value.s: |
    .globl _answer
    _answer = 42
  main.c: |
    extern char answer[];
    char *volatile stored = answer;
    int main(void) { return stored == (char *)42 ? 9 : 1; }
expect:
  app:
    symbols: {_answer: {section: absolute, value: 42}}
    relocations: [{type: rebase, section: __data, absent: true}]
run: {exit: 9}
