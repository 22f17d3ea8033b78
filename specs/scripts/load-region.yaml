title: "AT> loads variables after the code, while they run in another region"
rule: script.load-address
needs: [-T memory.ld]
sources:
  memory.ld: {file: probes/memory.ld}
  main.c: |
    extern char text_end[], data_load[], more_load[];
    __attribute__((section(".data"), aligned(1))) char data[3] = {30};
    __attribute__((section(".more"))) char more = 9;
    int main(void) { return data_load == text_end ? data[0] + more + (more_load - data_load) : 1; }
  app.ld: |
    ENTRY(_start)
    MEMORY {
      rom (rx) : ORIGIN = 0x400000, LENGTH = 64K
      ram (rw) : ORIGIN = 0x600000, LENGTH = 4K
    }
    SECTIONS {
      .text : { *(.text) } > rom
      text_end = ADDR(.text) + SIZEOF(.text);
      .data : { *(.data) } > ram AT> rom
      .more : { *(.more) } > ram AT> rom
      data_load = LOADADDR(.data);
      more_load = LOADADDR(.more);
      /DISCARD/ : { *(.eh_frame .note.gnu.property) }
    }
link:
  app: -T app.ld main.o
expect:
  app:
    symbols: {data: {value: 0x600000}}
run:
  exit: 42
