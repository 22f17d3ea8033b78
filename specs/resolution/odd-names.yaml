title: A name is any string of bytes, and names that differ only in case or at the end are apart
rule: object.mangling
arch: [x86_64]
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main
    main: mov "a name"(%rip), %eax
      add "A name"(%rip), %eax
      add "a name.2"(%rip), %eax
      add name(%rip), %eax
      ret
  data.s: |
    .data
    .globl "a name", "A name", "a name.2", name
    "a name.2": .long 2
    name: .long 1
    "A name": .long 8
    "a name": .long 31
run:
  exit: 42
