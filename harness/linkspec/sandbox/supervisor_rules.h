/* The system calls that lead out of a sandbox, or to something that its meter does not count.
 *
 * Each is refused with an error that libraries cope with. IGNORED ones do nothing and succeed.
 * This file is compiled once for each ABI, after the header that gives that ABI's __NR_ numbers.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <sys/socket.h>

struct filter {
  int has_own_user, is_build;
  long landlock_version; /* 0 under bubblewrap */
  struct sock_filter steps[512];
  unsigned short step_count;
};
extern struct filter filter;
void filter_i386_calls(void);

enum { IGNORED = 0, CLONE3 = 435, OPENAT2 = 437, FCHMODAT2 = 452, FIRST_UNKNOWN = 453 };
enum { ABI = offsetof(struct seccomp_data, arch), NUMBER = offsetof(struct seccomp_data, nr) };

static void step(int code, unsigned value, int if_true, int if_false) {
  filter.steps[filter.step_count++] = (struct sock_filter){code, if_true, if_false, value};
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
  load(NUMBER);
}

/* Linux lets O_TRUNC empty a file that is opened only for reading, or for nothing. */
static void refuse_truncating_read(int call, unsigned flags) {
  step(BPF_JMP | BPF_JEQ, call, 0, 6);
  load(flags);
  step(BPF_ALU | BPF_AND, O_ACCMODE | O_TRUNC, 0, 0);
  step(BPF_JMP | BPF_JEQ, O_ACCMODE | O_TRUNC, 1, 0);
  step(BPF_JMP | BPF_JEQ, O_RDONLY | O_TRUNC, 0, 1);
  answer(EACCES);
  load(NUMBER);
}

/* With no path, utimensat acts on a descriptor. */
static void refuse_setting_times(int call) {
  refuse_with_bits(IGNORED, call, LOW(1), ~0u);
  refuse_with_bits(IGNORED, call, HIGH(1), ~0u);
  if (!filter.is_build)
    REFUSE(IGNORED, call);
}

static void refuse_ways_out(void) {
  /* The network, and local sockets. Half of a datagram pair could still send to any address. */
  REFUSE(EACCES, __NR_socket, __NR_connect, __NR_bind);
  refuse_with_bits(EACCES, __NR_socketpair, LOW(1), SOCK_DGRAM);
#ifdef __NR_socketcall /* Its arguments are in memory, which a filter cannot read. */
  REFUSE(EACCES, __NR_socketcall);
#endif
  /* Leaving the process group. */
  REFUSE(IGNORED, __NR_setsid, __NR_setpgid);
  /* Other processes. */
  REFUSE(EPERM, __NR_ptrace, __NR_process_vm_readv, __NR_process_vm_writev, __NR_perf_event_open);
  REFUSE(IGNORED, __NR_setpriority, __NR_ioprio_set, __NR_sched_setscheduler, __NR_sched_setparam,
         __NR_sched_setattr, __NR_sched_setaffinity);
#ifdef __NR_nice
  REFUSE(IGNORED, __NR_nice);
#endif
  refuse_with_bits(EPERM, __NR_prlimit64, LOW(0), ~0u);
  /* New namespaces, in which it could mount. A filter cannot read the flags of clone3. */
  REFUSE(EPERM, __NR_unshare, __NR_setns, __NR_open_by_handle_at);
  refuse_with_bits(EPERM, __NR_clone, LOW(0), CLONE_NEWUSER);
  REFUSE(ENOSYS, CLONE3, OPENAT2, __NR_io_uring_setup, __NR_bpf, __NR_userfaultfd, __NR_syslog);
  /* Storage that outlasts a process, or that no process is charged for. */
  REFUSE(ENOSYS, __NR_memfd_create, __NR_shmget, __NR_shmat, __NR_shmctl, __NR_msgget, __NR_msgsnd,
         __NR_msgrcv, __NR_msgctl, __NR_semget, __NR_semctl, __NR_mq_open, __NR_mq_unlink,
         __NR_add_key, __NR_request_key, __NR_keyctl);
#ifdef __NR_ipc
  REFUSE(ENOSYS, __NR_ipc, __NR_semtimedop_time64);
#else
  REFUSE(ENOSYS, __NR_semop, __NR_semtimedop);
#endif
  REFUSE(EOPNOTSUPP, __NR_setxattr, __NR_lsetxattr, __NR_fsetxattr, __NR_removexattr,
         __NR_lremovexattr, __NR_fremovexattr);
  refuse_with_bits(EOPNOTSUPP, __NR_fallocate, LOW(1), ~0u); /* which can reach past RLIMIT_FSIZE */
  /* Watching files that it cannot read. */
  REFUSE(ENOSYS, __NR_inotify_add_watch, __NR_fanotify_init);
  REFUSE(IGNORED, __NR_fchown, __NR_fchownat);
#ifdef __NR_chown /* Newer CPUs have only the calls that take a descriptor. */
  REFUSE(IGNORED, __NR_chown, __NR_lchown);
#endif
#ifdef __NR_chown32
  REFUSE(IGNORED, __NR_chown32, __NR_lchown32, __NR_fchown32);
#endif
}

/* Landlock does not guard a file's mode or times, which its owner can change by name. A build may
 * change them through a descriptor. A linker may not, or it could keep notes on its own file. */
static void fill_gaps_in_landlock(void) {
  if (filter.landlock_version < 3) {
    REFUSE(EACCES, __NR_truncate);
#ifdef __NR_truncate64
    REFUSE(EACCES, __NR_truncate64);
#endif
    refuse_truncating_read(__NR_openat, LOW(2));
#ifdef __NR_open
    refuse_truncating_read(__NR_open, LOW(1));
#endif
  }
  refuse_setting_times(__NR_utimensat);
#ifdef __NR_utimensat_time64
  refuse_setting_times(__NR_utimensat_time64);
#endif
  if (!filter.is_build)
    REFUSE(IGNORED, __NR_fchmod);
  if (!filter.has_own_user)
    REFUSE(IGNORED, __NR_fchmodat, FCHMODAT2);
#ifdef __NR_chmod
  REFUSE(IGNORED, __NR_utime, __NR_utimes, __NR_futimesat);
  if (!filter.has_own_user)
    REFUSE(IGNORED, __NR_chmod);
#endif
}

/* Calls of any other ABI go on to the steps that follow these. */
static void filter_calls(unsigned abi) {
  load(ABI);
  step(BPF_JMP | BPF_JEQ, abi, 1, 0);
  int skip = filter.step_count;
  step(BPF_JMP | BPF_JA, 0, 0, 0);
  load(NUMBER);
  step(BPF_JMP | BPF_JGE, FIRST_UNKNOWN, 0, 1); /* x32's calls too */
  answer(ENOSYS);
  refuse_ways_out();
  if (filter.landlock_version)
    fill_gaps_in_landlock();
  step(BPF_RET, SECCOMP_RET_ALLOW, 0, 0);
  filter.steps[skip].k = filter.step_count - skip - 1;
}
