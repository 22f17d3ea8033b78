# The compiler flags and linker options from which `linkspec fuzz --programs` draws.
# README.md beside this file describes the format.

# Compiler flags for every source of a program.
program:
  - odds: 0.16
    one_of:
      -flto: {only: libc, means: lto}
      -flto=thin: {only: libc clang, means: lto}
  - odds: 0.5
    one_of:
      -flto-partition=max: {only: gcc lto}
      -ffat-lto-objects: {only: gcc lto}
  - odds: 0.25
    one_of:
      -fcf-protection=full: {only: x86_64|i386}
      -fcf-protection=branch: {only: x86_64|i386}
      -mbranch-protection=standard: {only: aarch64}
      -mbranch-protection=bti: {only: aarch64}
      -mbranch-protection=pac-ret+b-key: {only: aarch64}
  - odds: 0.14
    one_of:
      -fsanitize=address: {only: x86_64 dynamic libc, means: instrumented, has_runtime: true}
      -fsanitize=undefined: {only: dynamic libc, means: instrumented, has_runtime: true}
      -fsanitize=undefined -fsanitize-trap=all: {only: clang}
      -fsanitize=safe-stack: {only: clang dynamic !libraries, means: instrumented, has_runtime: true}
      -fprofile-arcs: {only: gcc libc !lto, means: instrumented, has_runtime: true}
      -fprofile-instr-generate -fcoverage-mapping: {only: clang libc, means: instrumented, has_runtime: true}
  - odds: 0.06
    one_of:
      -mno-direct-extern-access: {only: gcc x86_64|i386}
      -fno-direct-access-external-data: {only: clang}
      -femulated-tls: {only: clang libc !libraries !lto}

# Compiler flags for one source.
unit:
  - odds: 0.85
    one_of: {-O1: {}, -O2: {}, -O3: {}, -Os: {}, -Oz: {only: clang}}
  - odds: 0.3
    one_of:
      -g: {}
      -gdwarf-4: {}
      -g3: {}
      -g -gz: {}
      -g -fdebug-types-section: {}
      -g -gsplit-dwarf: {only: "!lto !riscv32|riscv64"}
  - odds: 0.5
    one_of:
      -ffunction-sections -fdata-sections: {}
      -ffunction-sections: {}
      -ffunction-sections -fdata-sections -fno-unique-section-names: {only: clang}
      -ffunction-sections -fbasic-block-sections=all: {only: clang x86_64 !lto}
  - odds: 0.35
    one_of:
      -fPIC: {only: program}
      -fpic: {}
      -fPIE: {only: program fixed}
  - odds: 0.25
    one_of: {-fno-plt: {}}
  - odds: 0.25
    one_of:
      -mcmodel=medium: {only: x86_64 !lto}
      -mcmodel=medium -mlarge-data-threshold=0: {only: x86_64 !lto}
      -mcmodel=large: {only: x86_64 !lto or aarch64 !lto program fixed !-fPIC|-fpic|-fPIE}
      -mcmodel=tiny: {only: aarch64 !lto dynamic, means: tiny}
      -mcmodel=medany: {only: riscv32|riscv64 !lto}
      -mlong-calls: {only: arm gcc}  # clang makes code that the loader has to patch.
      -mword-relocations: {only: arm gcc}
  - odds: 0.35
    one_of:
      -mtls-dialect=gnu2: {only: x86_64|i386}
      -mtls-dialect=trad: {only: aarch64 gcc}
      -mtls-size=32: {only: aarch64 !tiny}
      -mno-tls-direct-seg-refs: {only: x86_64|i386}
  - odds: 0.02  # The audit does not know Arm's descriptors, so only the run checks such a link.
    one_of: {-mtls-dialect=gnu2 -marm: {only: arm gcc}}
  - odds: 0.1
    one_of: {-ftls-model=initial-exec: {only: "!plugin"}}
  - odds: 0.5
    one_of: {-marm: {only: arm}, -mthumb: {only: arm}}
  - odds: 0.15
    one_of:
      -Wa,-mrelax-relocations=no: {only: x86_64|i386 !lto}
      -mno-relax: {only: riscv32|riscv64 !lto}
      -msave-restore: {only: riscv64}
      -mno-outline-atomics: {only: aarch64}
  - odds: 0.15
    one_of: {-fcommon: {}, -fno-zero-initialized-in-bss: {}, -fmerge-all-constants: {means: folding}}
  - odds: 0.15
    one_of:
      -fexceptions: {only: libc}
      -fasynchronous-unwind-tables: {only: libc}
      -fno-dwarf2-cfi-asm: {only: gcc !lto}
      -fno-omit-frame-pointer: {}
      -Wa,--gsframe: {only: gcc x86_64|aarch64 !lto}
  - odds: 0.15
    one_of:
      -fstack-protector-strong: {only: libc}
      -fpatchable-function-entry=2: {}
      -falign-functions=64: {}
      -fstack-size-section: {only: clang}
      -mindirect-branch=thunk: {only: gcc x86_64|i386 !-fcf-protection !-mcmodel}
      -mretpoline: {only: clang x86_64|i386 !-fcf-protection}
  - odds: 0.08
    one_of:
      -fno-semantic-interposition: {only: shared, means: symbolic}
      -fno-gnu-unique: {only: gcc}
  - odds: 0.25
    one_of: {-fno-lto: {only: lto}}

# Linker options for one program or library.
link:
  - odds: 0.12
    one_of:
      # The module's objects go through a relocatable link first.
      -r: {only: "!lto"}
  - odds: 0.4
    one_of:
      --gc-sections: {}
      --gc-sections -z start-stop-gc: {only: dynamic}  # Static glibc needs its sets.
      --gc-sections -z nostart-stop-gc: {}
  - odds: 0.3
    one_of: {--icf=all: {means: folding}, --icf=safe: {}}
  - odds: 0.3
    one_of: {-z now: {}, -z now -z relro: {}, -z relro: {}, -z norelro: {}}
  - odds: 0.25
    one_of:
      -z pack-relative-relocs: {only: shared|pie libc}
      --apply-dynamic-relocs: {}
      -z nocombreloc: {}
  - odds: 0.2
    one_of:
      --no-relax: {only: dynamic}
      --relax: {}
      --relax-gp: {only: riscv32|riscv64 program}
      --no-relax-gp: {only: riscv32|riscv64}
  - odds: 0.2
    one_of: {--hash-style=gnu: {}, --hash-style=sysv: {}, --hash-style=both: {}}
  - odds: 0.25
    one_of: {--as-needed: {}}
  - odds: 0.25
    one_of:
      -Bsymbolic: {only: shared, means: symbolic}
      -Bsymbolic-functions: {only: shared, means: symbolic}
      -Bsymbolic-non-weak-functions: {only: shared, means: symbolic}
      --export-dynamic: {only: program dynamic libc}
      --dynamic-list-data: {only: program dynamic libc}
      --default-symver: {only: shared !instrumented, means: versioned}
      --version-script=all.map:
        only: shared
        means: versioned
        files: {all.map: "ALL { global: *; };\n"}
  - odds: 0.2
    one_of:
      -z separate-code: {}
      -z noseparate-code: {}
      -z separate-loadable-segments: {}
      --no-rosegment: {}
      -z max-page-size=0x10000: {}
      -z max-page-size=0x1000: {}
      -Ttext-segment=0x800000: {only: program fixed, means: placed}
      --image-base=0x800000: {only: program fixed, means: placed}
  - odds: 0.2
    one_of:
      --strip-all: {}
      --strip-debug: {}
      --discard-all: {}
      --emit-relocs: {}
      --compress-debug-sections=zlib: {}
      --gdb-index: {}
  - odds: 0.2
    one_of:
      -O1: {}
      -O2: {}
      --build-id: {}
      --sort-common: {}
      --sort-section=name: {}
      --sort-section=alignment: {only: "!-r"}
      -z keep-text-section-prefix: {}
      -z nodelete: {only: shared}
  - odds: 0.1
    one_of:
      -z dynamic-undefined-weak: {only: pie|shared dynamic}
      -z nodynamic-undefined-weak: {only: program}
  - odds: 0.2
    one_of:
      -z ibtplt: {only: x86_64|i386}
      -z ibt -z shstk: {only: x86_64|i386 -fcf-protection=full}
      -z retpolineplt: {only: x86_64|i386 !-fcf-protection}
      -z rewrite-endbr: {only: x86_64 -fcf-protection}
      -z call-nop=suffix-nop: {only: x86_64|i386}
      --fix-cortex-a53-843419: {only: aarch64}
      --pic-veneer: {only: aarch64|arm}
      --long-plt: {only: arm}
      --no-merge-exidx-entries: {only: arm}
  - odds: 0.12
    one_of:
      -T layout.ld:
        only: dynamic libc !placed !instrumented
        means: script
        files:
          layout.ld: |
            ENTRY(_start)
            SECTIONS {
              . = 0x400000 + SIZEOF_HEADERS;
              .interp : { *(.interp) }
              .rel.dyn : { *(.rel.dyn .rel.text* .rel.data* .rel.*_array .rel.tdata* .rel.got .rel.bss .rel.ifunc) }
              .rel.plt : { *(.rel.plt) *(.rel.iplt) }
              .rela.dyn : { *(.rela.dyn .rela.text* .rela.data* .rela.*_array .rela.tdata* .rela.got .rela.bss .rela.ifunc) }
              .rela.plt : { *(.rela.plt) *(.rela.iplt) }
              .rodata : { *(.rodata .rodata.*) }
              .eh_frame_hdr : { *(.eh_frame_hdr) }
              .eh_frame : { KEEP(*(.eh_frame)) }
              .ARM.extab : { *(.ARM.extab*) }
              .ARM.exidx : { *(.ARM.exidx*) }
              .gcc_except_table : { *(.gcc_except_table .gcc_except_table.*) }
              . = ALIGN(CONSTANT(MAXPAGESIZE));
              .init : { KEEP(*(SORT_NONE(.init))) }
              .text : { *(.text.unlikely .text.unlikely.*) *(SORT(.text.*)) *(.text) }
              .fini : { KEEP(*(SORT_NONE(.fini))) }
              . = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));
              .tdata : { *(.tdata .tdata.*) }
              .tbss : { *(.tbss .tbss.*) *(.tcommon) }
              .preinit_array : { KEEP(*(.preinit_array)) }
              .init_array : {
                PROVIDE_HIDDEN(__init_array_start = .);
                KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array))
                PROVIDE_HIDDEN(__init_array_end = .);
              }
              .fini_array : { KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*))) KEEP(*(.fini_array)) }
              .data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) *(.bss.rel.ro) }
              .dynamic : { *(.dynamic) }
              .got : { *(.got) }
              . = DATA_SEGMENT_RELRO_END(0, .);
              .got.plt : { *(.got.plt) }
              .data : { *(.data .data.*) }
              .sdata : { PROVIDE("__global_pointer$" = . + 0x800); *(.sdata .sdata.*) }
              .bss : { *(.dynbss) *(.sbss .sbss.*) *(.bss .bss.*) *(COMMON) }
              . = DATA_SEGMENT_END(.);
            }
