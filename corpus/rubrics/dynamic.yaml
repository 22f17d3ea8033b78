# yaml-language-server: $schema=rubric.schema.json
format: 1
title: A dynamic linker
arch: x86_64

# Some distributions' compilers add unwind tables and property notes. Here none does.
cc: gcc -Wa,-mx86-used-note=no
cflags: -fno-asynchronous-unwind-tables -fno-unwind-tables -fcf-protection=none -fno-ident
  -Wa,-mrelax-relocations=no

# A fault that would show in most outputs is marked only where `enforce` says.
ignore: [table.*, structure.stack]

handout:
  options: [-o, -pie, -shared, -soname, -dynamic-linker, -z lazy, -z now]
  relocations:
    [R_X86_64_64, R_X86_64_PC32, R_X86_64_PLT32, R_X86_64_32, R_X86_64_32S, R_X86_64_GOTPCREL]
  sections: [.text, .data, .bss, .rodata, .data.rel*]

# Every case has code, read-only data and data, as a program from plain gcc does, except the few
# whose names say otherwise. Where a case needs none of a kind, a global named unused_* supplies it.
stages:
  got:
    title: The GOT in a static program
    points: 3
    cases:
      - dynamic/got/plain-call.yaml
      - {spec: dynamic/got/variable.yaml, needs: plain-call}
      - {spec: dynamic/got/several-slots.yaml, needs: variable}
      - {spec: dynamic/got/call.yaml, points: 2, needs: variable}
      - {spec: dynamic/got/weak-is-zero.yaml, points: 2, needs: variable}
      - {spec: dynamic/got/code-only.yaml, points: 1, needs: plain-call}

  form:
    title: Well-formed headers
    form: true
    points: 2
    needs: plain-call
    cases:
      - dynamic/form/headers.yaml

  pie:
    title: Position-independent programs
    points: 3
    needs: plain-call
    cases:
      - dynamic/pie/runs.yaml
      - {spec: dynamic/pie/pointer.yaml, needs: runs}
      - {spec: dynamic/pie/got.yaml, needs: [runs, got/variable]}
      - {spec: dynamic/pie/constant-pointer.yaml, needs: pie/pointer}

  imports:
    title: Using a shared library
    points: 3
    needs: plain-call
    cases:
      - {spec: dynamic/imports/call.yaml, given: libpart.so, needs: runs}
      - {spec: dynamic/imports/fixed-program.yaml, given: libpart.so}
      - {spec: dynamic/imports/two-libraries.yaml, given: [libone.so, libtwo.so], needs: imports/call}
      - {spec: dynamic/imports/variable.yaml, given: libpart.so, needs: [runs, got/variable]}
      - {spec: dynamic/imports/pointer.yaml, given: libpart.so, needs: runs}
      - {spec: dynamic/imports/object-wins.yaml, given: libpart.so, needs: imports/call}
      - {spec: dynamic/imports/copy.yaml, given: libpart.so, needs: fixed-program}
      - {spec: dynamic/imports/one-address.yaml, given: libpart.so, needs: fixed-program}
      - {spec: dynamic/imports/undefined.yaml, given: libpart.so, twin: imports/call}

  lazy:
    title: Lazy binding
    points: 4
    needs: imports/call
    cases:
      - {spec: dynamic/lazy/first-call.yaml, given: libpart.so}
      - {spec: dynamic/lazy/own-slot.yaml, given: libpart.so, needs: first-call}
      - {spec: dynamic/lazy/reserved-words.yaml, given: libpart.so, needs: first-call}
      - {spec: dynamic/lazy/bind-now.yaml, given: libpart.so}

  libraries:
    title: Making a shared library
    points: 3
    needs: imports/call
    cases:
      - dynamic/libraries/export.yaml
      - {spec: dynamic/libraries/hash-table.yaml, needs: export}
      - {spec: dynamic/libraries/own-variable.yaml, needs: export}
      - {spec: dynamic/libraries/pointer.yaml, needs: export}
      - {spec: dynamic/libraries/hidden.yaml, needs: export}
      - {spec: dynamic/libraries/calls-program.yaml, needs: export}
      - {spec: dynamic/libraries/interposed.yaml, needs: export}
      - {spec: dynamic/libraries/soname.yaml, needs: export}
      - {spec: dynamic/libraries/stack.yaml, points: 2, needs: export, enforce: structure.stack}
      - {spec: dynamic/libraries/needs-pic.yaml, points: 2, twin: own-variable}
      - {spec: dynamic/libraries/code-only.yaml, points: 1, needs: export}
