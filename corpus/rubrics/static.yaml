# yaml-language-server: $schema=rubric.schema.json
format: 1
title: A static linker

# Some distributions' compilers add unwind tables and property notes. Here none does.
cflags: -fno-asynchronous-unwind-tables -fno-unwind-tables -fcf-protection=none -fno-ident
cpus:
  x86_64:
    cc: gcc -Wa,-mx86-used-note=no
    handout: {relocations: [R_X86_64_64, R_X86_64_PC32, R_X86_64_PLT32, R_X86_64_32, R_X86_64_32S]}
  i386:
    cc: gcc -Wa,-mx86-used-note=no
    handout: {relocations: [R_386_32, R_386_PC32, R_386_16]}
  arm:
    # All the code is Thumb's, so no call changes state. Addresses are words in the code.
    cflags: -mthumb -mword-relocations
    handout: {relocations: [R_ARM_ABS32, R_ARM_THM_CALL, R_ARM_ABS16]}
  aarch64:
    cflags: -mbranch-protection=none
    handout:
      relocations:
        [R_AARCH64_ABS64, R_AARCH64_CALL26, R_AARCH64_ADR_PREL_PG_HI21, R_AARCH64_ADD_ABS_LO12_NC,
         R_AARCH64_MOVW_UABS_G0]
  riscv32:
    # Nothing is left to relax, so no program needs gp.
    cc: gcc -mno-relax -Wa,--defsym,WITHOUT_GP=1
    cflags: -mcmodel=medlow -msmall-data-limit=0
    handout:
      relocations:
        [R_RISCV_32, R_RISCV_CALL*, R_RISCV_HI20, R_RISCV_LO12_I, R_RISCV_LO12_S, R_RISCV_BRANCH,
         R_RISCV_JAL, R_RISCV_RVC_BRANCH, R_RISCV_RVC_JUMP]
  riscv64:
    cc: gcc -mno-relax -Wa,--defsym,WITHOUT_GP=1
    cflags: -mcmodel=medlow -msmall-data-limit=0
    handout:
      relocations:
        [R_RISCV_64, R_RISCV_CALL*, R_RISCV_HI20, R_RISCV_LO12_I, R_RISCV_LO12_S, R_RISCV_BRANCH,
         R_RISCV_JAL, R_RISCV_RVC_BRANCH, R_RISCV_RVC_JUMP]

# A fault that would show in most outputs is marked only where `enforce` says.
ignore: [table.*, layout.alignment, resolution.common-alignment]

handout:
  options: [-o]
  sections: [.text, .data, .bss, .rodata]

# Every case has code, read-only data and data, as a program from plain gcc does, except the few
# whose names say otherwise. Where a case needs none of a kind, a global named unused_* supplies it.
stages:
  one-object:
    title: One object
    points: 2
    cases:
      - static/one-object/exit.yaml
      - {spec: static/one-object/long-code.yaml, points: 1, needs: exit}
      - {spec: static/one-object/entry-point.yaml, needs: exit}
      - {spec: static/one-object/code-only.yaml, points: 1, needs: exit}

  form:
    title: Well-formed headers
    form: true
    points: 2
    needs: exit
    cases:
      - static/form/headers.yaml

  calls:
    title: Calls between objects
    points: 2
    needs: exit
    cases:
      - static/calls/call.yaml
      - {spec: static/calls/forward.yaml, needs: call}
      - {spec: static/calls/backward.yaml, needs: call}
      - {spec: static/calls/within-section.yaml, needs: call}
      - {spec: static/calls/mutual.yaml, points: 1, needs: backward}
      - {spec: static/calls/chain.yaml, needs: backward}
      - {spec: static/calls/long-names.yaml, points: 1, needs: call}

  data:
    title: Data
    needs: call
    cases:
      - {spec: static/data/read.yaml, points: 2}
      - {spec: static/data/write.yaml, points: 2, needs: read}
      - {spec: static/data/other-object.yaml, needs: read}
      - {spec: static/data/addend.yaml, needs: write}
      - {spec: static/data/address.yaml, needs: read}
      - {spec: static/data/array.yaml, needs: read}
      - {spec: static/data/constant.yaml, needs: read}
      - {spec: static/data/several-objects.yaml, needs: read}
      - {spec: static/data/long.yaml, needs: read}
      - {spec: static/data/no-constants.yaml, points: 0.5, needs: read}
      - {spec: static/data/no-variables.yaml, points: 0.5, needs: constant}

  bss:
    title: Zeroed data
    points: 2
    needs: [call, read]
    cases:
      - static/bss/zero.yaml
      - {spec: static/bss/large.yaml, needs: zero}
      - {spec: static/bss/after-data.yaml, needs: zero}
      - {spec: static/bss/several-objects.yaml, points: 1, needs: zero}
      - {spec: static/bss/no-data.yaml, points: 1, needs: zero}

  pointers:
    title: Pointers in data
    needs: [call, read]
    cases:
      - {spec: static/pointers/to-data.yaml, points: 3}
      - {spec: static/pointers/into-array.yaml, needs: to-data}
      - {spec: static/pointers/to-functions.yaml, needs: to-data}
      - {spec: static/pointers/in-constants.yaml, needs: [constant, to-data]}
      - {spec: static/pointers/all-64-bits.yaml, needs: to-data}

  locals:
    title: Local symbols
    needs: [call, read]
    cases:
      - {spec: static/locals/variable.yaml, points: 2}
      - {spec: static/locals/each-section.yaml, needs: [variable, zero, array, constant]}
      - {spec: static/locals/same-variable.yaml, points: 2, needs: variable}
      - {spec: static/locals/same-function.yaml, needs: address}
      - {spec: static/locals/beside-global.yaml, needs: variable}
      - {spec: static/locals/string.yaml, needs: [address, constant]}

  alignment:
    title: Alignment
    points: 1.5
    needs: [call, address]
    enforce: layout.alignment
    cases:
      - static/alignment/data.yaml
      - {spec: static/alignment/bss.yaml, needs: zero}
      - static/alignment/code.yaml
      - static/alignment/page.yaml

  weak:
    title: Strong and weak symbols
    needs: call
    cases:
      - static/weak/alone.yaml
      - {spec: static/weak/strong-after-weak.yaml, points: 3, needs: weak/alone}
      - {spec: static/weak/strong-before-weak.yaml, points: 3, needs: weak/alone}
      - {spec: static/weak/own-object.yaml, needs: [read, weak/alone]}
      - {spec: static/weak/two-weak.yaml, needs: weak/alone}
      - {spec: static/weak/undefined-is-zero.yaml, needs: to-data}

  common:
    title: COMMON symbols
    needs: [call, zero]
    cases:
      - {spec: static/common/alone.yaml, points: 2}
      - {spec: static/common/merged.yaml, needs: common/alone}
      - {spec: static/common/largest-last.yaml, needs: merged}
      - {spec: static/common/largest-first.yaml, needs: merged}
      - {spec: static/common/strong-wins.yaml, points: 2, needs: common/alone}
      - {spec: static/common/aligned.yaml, needs: common/alone, enforce: "*alignment"}

  # A refusal has the same order of inputs as its twin, so that the order cannot be its cause.
  errors:
    title: Errors
    needs: call
    cases:
      - static/errors/sound-functions.yaml
      - {spec: static/errors/duplicate-function.yaml, points: 2, twin: sound-functions}
      - {spec: static/errors/undefined-function.yaml, points: 2, twin: sound-functions}
      - {spec: static/errors/sound-variables.yaml, needs: read}
      - {spec: static/errors/duplicate-variable.yaml, twin: sound-variables}
      - {spec: static/errors/undefined-variable.yaml, twin: sound-variables}
      - {spec: static/errors/static-serves-nobody.yaml, twin: sound-variables}
      - {spec: static/errors/value-fits.yaml, needs: address}
      - {spec: static/errors/value-overflows.yaml, twin: value-fits}

  archives:
    title: Archives
    needs: call
    cases:
      - {spec: static/archives/member.yaml, points: 2}
      - {spec: static/archives/unneeded-member.yaml, points: 2, needs: member}
      - {spec: static/archives/member-needs-member.yaml, needs: member}
      - {spec: static/archives/two-archives.yaml, needs: member}
      - {spec: static/archives/object-wins.yaml, needs: member}
      - {spec: static/archives/long-member-names.yaml, needs: member}
      - {spec: static/archives/weak-takes-nothing.yaml, needs: [member, undefined-is-zero]}
      - {spec: static/archives/still-undefined.yaml, twin: member}
