"""Every way of reaching a thread-local variable gives each thread its own."""

import pytest

from model_linker import drive, output_of, refusal

VARIABLES = """
__thread int shared = 5;
static __thread char tiny = 1;
static __thread _Alignas(256) int aligned;
int *address(void) { tiny++; aligned += 2; return &shared; }
int check(void) { int *volatile p = &aligned; return (long)p % 256 + 10 * tiny + aligned; }
"""
MAIN = """
#include <pthread.h>
#include <stdio.h>
extern __thread int shared;
__thread long own = 3;
int *address(void), check(void);
void *report(void *unused) {
  int same = address() == &shared;
  printf("%d %d %ld %d;", same, shared++, own++, check());
  return 0;
}
int main(void) {
  pthread_t thread;
  report(0);
  pthread_create(&thread, 0, report, 0);
  pthread_join(thread, 0);
  report(0);
}
"""
PRINTED = "1 5 3 22;1 5 3 22;1 6 4 34;"
MODELS = [
    "-fPIC -O0",
    "-fPIC -O2",  # This one brings local dynamic.
    "-fPIC -O2 -fno-plt",
    "-fPIC -O2 -mcmodel=large",
    "-fPIC -O2 -mtls-dialect=gnu2",
    "-fPIC -O2 -ftls-model=initial-exec",
]


@pytest.mark.parametrize("cflags", MODELS)
def test_in_a_library_and_in_a_program(shop, cflags):
    shop.compile({"variables.c": VARIABLES, "main.c": MAIN}, cflags)
    assert output_of(shop, "gcc -pie main.o variables.o") == PRINTED
    drive(shop, "gcc -shared variables.o -o libv.so")
    assert output_of(shop, "gcc -pie main.o libv.so") == PRINTED


@pytest.mark.parametrize(
    ("cflags", "kind"),
    [("-fPIC -O2", "-static"), ("-fno-pic", "-no-pie"), (MODELS[4], "-static-pie")],
)
def test_without_tls_get_addr(shop, cflags, kind):
    shop.compile({"variables.c": VARIABLES, "main.c": MAIN}, cflags)
    assert output_of(shop, f"gcc {kind} main.o variables.o") == PRINTED


def test_a_relaxed_sequence_is_not_relaxed_again_for_its_call(shop):
    own = '__attribute__((visibility("hidden"))) void *__tls_get_addr(void *index) { return 0; }'
    shop.compile({"variables.c": VARIABLES, "main.c": MAIN, "own.c": own}, "-fPIC -O2 -fno-plt")
    assert output_of(shop, "gcc -pie main.o variables.o own.o") == PRINTED


ODD_SEQUENCE = """
	.globl main
main:	push %rax
	lea value@tlsgd(%rip), %rdi
	call __tls_get_addr@plt
	mov (%rax), %eax
	pop %rcx
	ret
	.section .tdata, "awT"
value:	.long 6
"""


def test_a_sequence_of_no_known_form_keeps_its_call(shop):
    shop.compile({"main.s": ODD_SEQUENCE})
    assert "__tls_get_addr" in refusal(shop, "start.o main.o")
    drive(shop, "gcc main.o -Wl,--no-as-needed -l:ld-linux-x86-64.so.2")
    assert shop.run("./a.out", check=False).returncode == 6


def test_an_ordinary_reference_to_a_thread_local_variable_is_refused(shop):
    shop.compile({"main.c": "extern int v; int main() { return v; }", "v.c": "__thread int v;"})
    said = refusal(shop, "start.o main.o v.o")
    assert "main.o" in said
    assert "v.o" in said
