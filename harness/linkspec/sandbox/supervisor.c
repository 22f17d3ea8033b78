/* The first process in a sandbox. It starts the submission, outlives it, and says how it ended.
 *
 * bubblewrap alone reports a signal as the exit status 128+n, and sets no limits. This is C because
 * it starts once for every link, and Python would take several times as long as the link.
 *
 *   supervisor CHANNEL MECHANISM TASK USER PROCESSES BYTES SECONDS ROOT [GRANT...] -- PROGRAM [ARG...]
 *
 * On the socket CHANNEL it sends "ready" with descriptors of ROOT and /proc, and waits for a byte
 * while ROOT/work is filled. Then come "started PID" or "unstarted ERRNO", and at last
 * "ended STATUS MICROSECONDS KILOBYTES". "failed WHY" means that the sandbox could not be made.
 * When the other end shuts the socket, or dies, the submission is killed.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHANNEL = 1, MECHANISM, TASK, USER, PROCESSES, BYTES, SECONDS, ROOT, GRANTS };

static int channel;

static long must(long result, const char *what) {
  if (result < 0) {
    dprintf(channel, "failed %s: %s", what, strerror(errno));
    _exit(1);
  }
  return result;
}

#include "supervisor_landlock.h"
#include "supervisor_seccomp.h"

static void send_ready(void) {
  int folders[] = {must(open(".", O_RDONLY | O_CLOEXEC), "open the sandbox"),
                   must(open("/proc", O_RDONLY | O_CLOEXEC), "open /proc")};
  _Alignas(struct cmsghdr) char space[CMSG_SPACE(sizeof folders)] = {0};
  struct msghdr message = {.msg_iov = &(struct iovec){"ready", 5}, .msg_iovlen = 1,
                           .msg_control = space, .msg_controllen = sizeof space};
  struct cmsghdr *header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof folders);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  memcpy(CMSG_DATA(header), folders, sizeof folders);
  must(sendmsg(channel, &message, 0), "sendmsg");
}

static void limit(int resource, rlim_t most) {
  struct rlimit now;
  must(getrlimit(resource, &now), "getrlimit");
  now.rlim_cur = now.rlim_max = most < now.rlim_max ? most : now.rlim_max;
  must(setrlimit(resource, &now), "setrlimit");
}

/* RLIMIT_NPROC does not bind root, so root becomes USER. Landlock has no mounts with which to bring
 * files out from under /root, so there USER keeps the capability to traverse any folder, and
 * Landlock alone decides what it can open. */
static void drop_privileges(uid_t user, int landlock) {
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct held[2], kept[2] = {{0}};
  must(syscall(SYS_capget, &header, held), "capget");
  int pass = held[0].permitted >> CAP_DAC_READ_SEARCH & 1 ? CAP_DAC_READ_SEARCH : CAP_DAC_OVERRIDE;
  int passes = user && landlock;
  if (passes) {
    must(prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP), "set the secure bits");
    kept[0].permitted = kept[0].effective = kept[0].inheritable = 1u << pass;
  }
  if (user) {
    must(setgroups(0, NULL), "setgroups");
    must(setresgid(user, user, user), "setresgid");
    must(setresuid(user, user, user), "setresuid");
  }
  must(syscall(SYS_capset, &header, kept), "capset");
  if (passes)
    must(prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, pass, 0, 0), "keep a capability");
  must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges");
}

static void become_submission(char **argv, char **command) {
  int landlock = !strcmp(argv[MECHANISM], "landlock");
  uid_t user = atol(argv[USER]);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  for (int number = 1; number < NSIG; number++)
    signal(number, SIG_DFL);
  must(setsid(), "setsid");
  umask(022);
  if (strcmp(argv[MECHANISM], "none")) {
    int rules = landlock ? landlock_rules(argv + GRANTS) : -1;
    drop_privileges(user, landlock);
    if (landlock)
      must(syscall(LANDLOCK_RESTRICT_SELF, rules, 0), "enter Landlock");
    filter_system_calls(user != 0, !strcmp(argv[TASK], "build"), landlock ? landlock_version() : 0);
  }
  must(chdir("work"), "enter the work folder");
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_NOFILE, 1024);
  limit(RLIMIT_NPROC, atol(argv[PROCESSES]));
  limit(RLIMIT_FSIZE, atoll(argv[BYTES]));
  limit(RLIMIT_CPU, atol(argv[SECONDS]));
  execv(command[0], command); /* Not execvp, which hands whatever it cannot run to the shell. */
  dprintf(channel, "unstarted %d", errno);
  _exit(1);
}

/* Reaps orphans, but leaves `child` a zombie so that its id still names its own group. */
static void await_end(pid_t child, int children) {
  struct pollfd watched[] = {{channel, POLLIN, 0}, {children, POLLIN, 0}};
  while (poll(watched, 2, -1) > 0 && !watched[0].revents) {
    struct signalfd_siginfo ignored;
    must(read(children, &ignored, sizeof ignored), "read a signal");
    for (;;) {
      siginfo_t ended = {0};
      waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT | __WALL);
      if (ended.si_pid == child)
        return;
      if (!ended.si_pid)
        break;
      waitpid(ended.si_pid, NULL, __WALL);
    }
  }
}

int main(int argc, char **argv) {
  if (argc <= GRANTS)
    return 2;
  char **command = argv + GRANTS;
  while (strcmp(*command, "--"))
    command++;
  *command++ = NULL;
  channel = atoi(argv[CHANNEL]);
  must(fcntl(channel, F_SETFD, FD_CLOEXEC), "fcntl");
  must(chdir(argv[ROOT]), "enter the sandbox");
  /* So that USER can open /dev/stdout, and so that a machine out of memory kills the sandbox first. */
  fchmod(1, 0666);
  fchmod(2, 0666);
  dprintf(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC), "1000");
  send_ready();
  char go;
  if (read(channel, &go, 1) != 1)
    return 0;

  must(prctl(PR_SET_DUMPABLE, 0), "hide the supervisor");
  must(prctl(PR_SET_CHILD_SUBREAPER, 1), "adopt orphans");
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGCHLD);
  int children = must(signalfd(-1, &blocked, SFD_CLOEXEC), "signalfd");
  signal(SIGCHLD, SIG_DFL);
  sigfillset(&blocked);
  sigprocmask(SIG_BLOCK, &blocked, NULL);

  int started[2];
  must(pipe2(started, O_CLOEXEC), "pipe");
  pid_t child = must(fork(), "fork");
  if (!child)
    become_submission(argv, command);
  close(started[1]);
  must(read(started[0], &go, 1), "wait for exec");
  dprintf(channel, "started %d", child);
  await_end(child, children);

  /* The filter lets no process leave the group. */
  int status = 0;
  kill(-child, SIGKILL);
  waitpid(child, &status, 0);
  while (waitpid(-child, NULL, __WALL) > 0)
    continue;
  struct rusage used;
  getrusage(RUSAGE_CHILDREN, &used);
  long long microseconds = (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000000LL +
                           used.ru_utime.tv_usec + used.ru_stime.tv_usec;
  dprintf(channel, "ended %d %lld %ld", status, microseconds, used.ru_maxrss);
  return 0;
}
