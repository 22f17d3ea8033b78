title: An object's request for an executable stack is granted, ignored or refused
rule: structure.stack-from-objects
sources:
  main.c: "int main(void) { return 0; }"
  asks.s: |
    .section .note.GNU-stack, "x", %progbits
when:
  - dialect: {stack-request: granted}
    expect: {app: {segments: [{type: gnu_stack, flags: RWX}]}}
  - dialect: {stack-request: ignored}
    expect: {app: {segments: [{type: gnu_stack, flags: RWX, absent: true}]}}
  - dialect: {stack-request: refused}
    expect: {app: {error: {kind: bad-input}}}
