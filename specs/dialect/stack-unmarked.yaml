title: An object that says nothing of the stack may or may not make it executable
rule: structure.stack-from-objects
sources:
  main.c: "int main(void) { return 0; }"
  silent.s: |
    .data
    .long 1
when:
  - dialect: {stack-unmarked: executable}
    expect: {app: {segments: [{type: gnu_stack, flags: RWX}]}}
  - dialect: {stack-unmarked: protected}
    expect: {app: {segments: [{type: gnu_stack, flags: RWX, absent: true}]}}
