format: 1
linker: GNU ld
tried: ["2.40"]
faults:
  - reason: >
      For PE, COMDAT sections that must have the same size and do not draw only a warning, and the first is kept.
    versions: "2.40"
    arch: x86_64
    cases:
      pe/comdat-disagreeing:
        - "pe.comdat-selection: the link should have been refused: duplicate symbol table: defined in small.o and in large.o, with the selection SAME_SIZE"

  - reason: >
      For PE, a field that holds an offset within a section (`SECREL`) gets a base relocation, and so
      is wrong once the image is moved.
    versions: "2.40"
    arch: x86_64
    cases:
      pe/base-section-offset:
        - "pe.base-relocation: a stray base relocation patches 0x... first in offsets.o"
        - "pe.base-relocation: a stray base relocation patches 0x... second in offsets.o"
        - "load.behaviour: at a moved base, app.exe exited with 1"
