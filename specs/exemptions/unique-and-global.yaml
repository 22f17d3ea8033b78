title: Under -z muldefs, a unique and a global definition of one variable link together
rule: export.attributes
needs: [-z muldefs]
cflags: -Wa,--noexecstack
sources:
  unique.s: ".data; .balign 4; .type value, %gnu_unique_object; value: .long 42; .size value, 4"
  global.s: ".data; .balign 4; .globl value; .type value, %object; value: .long 42; .size value, 4"
link:
  libvalue.so: -shared -z muldefs unique.o global.o
expect:
  libvalue.so:
    exports: {value: true}
