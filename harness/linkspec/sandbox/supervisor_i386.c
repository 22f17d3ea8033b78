/* The seccomp rules for 32-bit programs on x86-64.
 *
 * This is compiled apart from supervisor.c, because both ABIs give their numbers the same names.
 */
#ifdef __x86_64__
#define _GNU_SOURCE
#include <asm/unistd_32.h>

#include "supervisor_rules.h"

void filter_i386_calls(void) { filter_calls(AUDIT_ARCH_I386); }
#endif
