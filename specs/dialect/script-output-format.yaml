title: "After -b binary, a script with no OUTPUT_FORMAT may give a flat image"
rule: link.binary-input
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  blob.txt: |
    some words
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .data 0x500000 : { *(.data) }
      ASSERT(SIZEOF_HEADERS > 0, "the output is flat")
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o -b binary blob.txt
when:
  - dialect: {script-output-format: flat}
    expect:
      app:
        error: {kind: assertion}
  - dialect: {script-output-format: elf}
    expect:
      app:
        symbols: {_binary_blob_txt_start: present}
