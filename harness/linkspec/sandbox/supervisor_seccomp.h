/* The seccomp filter: the rules for each ABI that this CPU runs, and a refusal for any other. */
#include "supervisor_rules.h"

#if defined __x86_64__
#define THIS_CPU AUDIT_ARCH_X86_64
#elif defined __aarch64__
#define THIS_CPU AUDIT_ARCH_AARCH64
#elif defined __riscv && __riscv_xlen == 64
#define THIS_CPU AUDIT_ARCH_RISCV64
#else
#error "confinement is not written for this CPU"
#endif

struct filter filter;

static void filter_system_calls(int has_own_user, int is_build, long landlock_version) {
  filter.has_own_user = has_own_user;
  filter.is_build = is_build;
  filter.landlock_version = landlock_version;
  filter_calls(THIS_CPU);
#ifdef __x86_64__
  filter_i386_calls();
#endif
  answer(ENOSYS);
  struct sock_fprog program = {filter.step_count, filter.steps};
  must(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), "filter system calls");
}
