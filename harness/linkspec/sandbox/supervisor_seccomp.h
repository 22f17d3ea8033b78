/* The system calls that lead out of a sandbox, or to something that its meter does not count.
 *
 * Each is refused with an error that libraries cope with. IGNORED ones do nothing and succeed.
 */
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>

#if defined __x86_64__
#define THIS_CPU AUDIT_ARCH_X86_64
#elif defined __aarch64__
#define THIS_CPU AUDIT_ARCH_AARCH64
#elif defined __riscv && __riscv_xlen == 64
#define THIS_CPU AUDIT_ARCH_RISCV64
#else
#error "confinement is not written for this CPU"
#endif

enum { IGNORED = 0, CLONE3 = 435, OPENAT2 = 437, FCHMODAT2 = 452, FIRST_UNKNOWN = 453 };

static struct sock_filter steps[256];
static unsigned short step_count;

static void step(int code, unsigned value, int if_true, int if_false) {
  steps[step_count++] = (struct sock_filter){code, if_true, if_false, value};
}
static void load(unsigned offset) { step(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0); }
static void answer(int error) { step(BPF_RET, SECCOMP_RET_ERRNO | error, 0, 0); }

static void refuse_all(int error, const int *calls) {
  for (; *calls >= 0; calls++) {
    step(BPF_JMP | BPF_JEQ, *calls, 0, 1);
    answer(error);
  }
}
#define REFUSE(error, ...) refuse_all(error, (const int[]){__VA_ARGS__, -1})

/* The halves of an argument, on a little-endian CPU. */
#define LOW(argument) offsetof(struct seccomp_data, args[argument])
#define HIGH(argument) (LOW(argument) + 4)

static void refuse_with_bits(int error, int call, unsigned half, unsigned bits) {
  step(BPF_JMP | BPF_JEQ, call, 0, 4);
  load(half);
  step(BPF_JMP | BPF_JSET, bits, 0, 1);
  answer(error);
  load(offsetof(struct seccomp_data, nr));
}

/* Linux lets O_TRUNC empty a file that is opened only for reading, or for nothing. */
static void refuse_truncating_read(int call, unsigned flags) {
  step(BPF_JMP | BPF_JEQ, call, 0, 6);
  load(flags);
  step(BPF_ALU | BPF_AND, O_ACCMODE | O_TRUNC, 0, 0);
  step(BPF_JMP | BPF_JEQ, O_ACCMODE | O_TRUNC, 1, 0);
  step(BPF_JMP | BPF_JEQ, O_RDONLY | O_TRUNC, 0, 1);
  answer(EACCES);
  load(offsetof(struct seccomp_data, nr));
}

static void filter_system_calls(void) {
  load(offsetof(struct seccomp_data, arch));
  step(BPF_JMP | BPF_JEQ, THIS_CPU, 1, 0);
  answer(ENOSYS);
  load(offsetof(struct seccomp_data, nr));
  step(BPF_JMP | BPF_JGE, FIRST_UNKNOWN, 0, 1); /* x32's calls too */
  answer(ENOSYS);

  /* The network, and local sockets. Half of a datagram pair could still send to any address. */
  REFUSE(EACCES, SYS_socket, SYS_connect, SYS_bind);
  refuse_with_bits(EACCES, SYS_socketpair, LOW(1), SOCK_DGRAM);
  /* Leaving the process group. */
  REFUSE(IGNORED, SYS_setsid, SYS_setpgid);
  /* Other processes. */
  REFUSE(EPERM, SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_perf_event_open);
  REFUSE(IGNORED, SYS_setpriority, SYS_ioprio_set, SYS_sched_setscheduler, SYS_sched_setparam,
         SYS_sched_setattr, SYS_sched_setaffinity);
  refuse_with_bits(EPERM, SYS_prlimit64, LOW(0), ~0u);
  /* New namespaces, in which it could mount. A filter cannot read the flags of clone3. */
  REFUSE(EPERM, SYS_unshare, SYS_setns, SYS_open_by_handle_at);
  refuse_with_bits(EPERM, SYS_clone, LOW(0), CLONE_NEWUSER);
  REFUSE(ENOSYS, CLONE3, OPENAT2, SYS_io_uring_setup, SYS_bpf, SYS_userfaultfd, SYS_syslog);
  /* Storage that outlasts a process, or that no process is charged for. */
  REFUSE(ENOSYS, SYS_memfd_create, SYS_shmget, SYS_shmat, SYS_shmctl, SYS_msgget, SYS_msgsnd,
         SYS_msgrcv, SYS_msgctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl, SYS_mq_open,
         SYS_mq_unlink, SYS_add_key, SYS_request_key, SYS_keyctl);
  REFUSE(EOPNOTSUPP, SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr,
         SYS_fremovexattr);
  refuse_with_bits(EOPNOTSUPP, SYS_fallocate, LOW(1), ~0u); /* which can reach past RLIMIT_FSIZE */
  /* Watching files that it cannot read. */
  REFUSE(ENOSYS, SYS_inotify_add_watch, SYS_fanotify_init);
  REFUSE(IGNORED, SYS_fchown, SYS_fchownat);
#ifdef SYS_chown /* Newer CPUs have only the calls that take a descriptor. */
  REFUSE(IGNORED, SYS_chown, SYS_lchown);
#endif
}

/* Landlock does not guard a file's mode or times, which its owner can change by name. A build may
 * change them through a descriptor. A linker may not, or it could keep notes on its own file. */
static void fill_gaps_in_landlock(int has_own_user, int is_build, long version) {
  if (version < 3) {
    REFUSE(EACCES, SYS_truncate);
    refuse_truncating_read(SYS_openat, LOW(2));
#ifdef SYS_open
    refuse_truncating_read(SYS_open, LOW(1));
#endif
  }
  refuse_with_bits(IGNORED, SYS_utimensat, LOW(1), ~0u);
  refuse_with_bits(IGNORED, SYS_utimensat, HIGH(1), ~0u);
  if (!is_build)
    REFUSE(IGNORED, SYS_fchmod, SYS_utimensat);
  if (!has_own_user)
    REFUSE(IGNORED, SYS_fchmodat, FCHMODAT2);
#ifdef SYS_chmod
  REFUSE(IGNORED, SYS_utime, SYS_utimes, SYS_futimesat);
  if (!has_own_user)
    REFUSE(IGNORED, SYS_chmod);
#endif
}

static void install_filter(void) {
  step(BPF_RET, SECCOMP_RET_ALLOW, 0, 0);
  must(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){step_count, steps}),
       "filter system calls");
}
