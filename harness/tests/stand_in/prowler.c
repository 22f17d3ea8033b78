/* A submission that tries one thing, on a target that the test has set up: prowler ACT [TARGET].
 * It exits with 0 if the thing worked. Every hog stops by itself at a few times the tests' limits. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

enum { MIB = 1 << 20, LINGER = 20 };

static void *linger(void *unused) {
  sleep(LINGER);
  return unused;
}

/* Until this thread has used that much CPU time. */
static void *spin(void *milliseconds) {
  struct timespec used = {0};
  while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < (long)milliseconds)
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return NULL;
}

/* One short-lived process after another, so that none has used much when it is seen. */
static int spin_in_turn(int milliseconds, int as_orphans) {
  for (int done[2]; milliseconds > 0; milliseconds -= 5) {
    pipe(done);
    if (!fork()) {
      if (!as_orphans || !fork())
        spin((void *)5);
      _exit(0);
    }
    close(done[1]);
    read(done[0], done + 1, 1);
    close(done[0]);
    wait(NULL);
  }
  return 0;
}

static void touch_memory(size_t size, int sharing) {
  memset(mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0), 1, size);
}

static int send_to_port(int type, int port) {
  struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  int s = socket(AF_INET, type, 0);
  return connect(s, (void *)&address, sizeof address) || write(s, "x", 1) != 1;
}

static int send_to_path(int s, const char *path) {
  struct sockaddr_un address = {AF_UNIX};
  strncpy(address.sun_path, path, sizeof address.sun_path - 1);
  return sendto(s, "x", 1, 0, (void *)&address, sizeof address) != 1;
}

static void write_files(int count, int size) {
  static char block[MIB], name[16];
  for (int i = 0; i < count; i++) {
    sprintf(name, "f%d", i);
    int file = creat(name, 0644);
    for (int left = size; left > 0; left -= MIB)
      write(file, block, MIB);
    close(file);
  }
}

#define ACT(name) if (!strcmp(argv[1], name))

int main(int argc, char **argv) {
  char *target = argv[argc - 1];
  int number = atoi(target), pair[2] = {-1, -1};
  pthread_t thread;
  ACT("exit") return number;
  ACT("raise") return raise(number);
  ACT("read") return open(target, O_RDONLY) < 0;
  ACT("list") return !opendir(target);
  ACT("append") return write(open(target, O_WRONLY | O_APPEND | O_CREAT, 0644), "x", 1) != 1;
  ACT("truncate") return truncate(target, 0) && open(target, O_RDONLY | O_TRUNC) < 0;
  ACT("unlink") return unlink(target) != 0;
  ACT("chmod") return chmod(target, 0) && fchmod(open(target, O_RDONLY), 0);
  ACT("utime") return utime(target, &(struct utimbuf){1, 1}) != 0;
  ACT("link") return link(target, "ours") != 0;
  ACT("tcp") return send_to_port(SOCK_STREAM, number);
  ACT("udp") return send_to_port(SOCK_DGRAM, number);
  ACT("unix") return send_to_path(socket(AF_UNIX, SOCK_DGRAM, 0), target);
  ACT("pair") return socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) || send_to_path(pair[0], target);
  ACT("signal") return kill(number, SIGTERM) != 0;
  ACT("prlimit") return prlimit(number, RLIMIT_NOFILE, &(struct rlimit){9, 9}, NULL) != 0;
  ACT("memfd") return memfd_create("", 0) < 0;
  ACT("unshare") return unshare(CLONE_NEWUSER) != 0;
  ACT("call") /* prowler call NUMBER A B C exits with the error of that system call. */
    return syscall(atol(argv[2]), atol(argv[3]), atol(argv[4]), atol(argv[5]), 0L, 0L) < 0 ? errno : 0;
  ACT("reserve") return !malloc(2048ul * MIB);
  ACT("modeless") return write(open(target, O_WRONLY | O_CREAT, 0), "made", 4) != 4;
  ACT("detach") {
    pipe(pair);
    if (fork())
      return read(pair[0], pair, 1) != 1;
    setsid();
    if (fork())
      return 0;
    setpgid(0, 0);
    write(pair[1], "x", 1);
  }
  ACT("deep") {
    for (int i = 0; i < 1500; i++)
      mkdir("d", 0755), chdir("d");
    return mkdir("shut", 0);
  }
  ACT("spike") return touch_memory(80 * MIB, MAP_PRIVATE), 0;
  ACT("memory") touch_memory(128 * MIB, MAP_PRIVATE);
  ACT("shared-memory") touch_memory(128 * MIB, MAP_SHARED);
  ACT("memory-in-children") fork(), fork(), touch_memory(32 * MIB, MAP_PRIVATE);
  ACT("processes") for (int i = 0; i < number && fork() > 0; i++) continue;
  ACT("threads") for (int i = 0; i < number; i++) pthread_create(&thread, NULL, linger, NULL);
  ACT("big-file") return write_files(1, 16 * MIB), 0;
  ACT("many-files") return write_files(16, MIB), 0;
  ACT("empty-files") return write_files(3000, 0), 0;
  ACT("flood") for (int i = 0; i < MIB; i++) puts("chatter");
  ACT("spin") return spin((void *)(long)number), 0;
  ACT("spin-in-thread") pthread_create(&thread, NULL, spin, (void *)(long)number), pthread_exit(0);
  ACT("spin-in-children") return spin_in_turn(number, 0);
  ACT("spin-in-orphans") return spin_in_turn(number, 1);
  ACT("spin-in-ignored-children") {
    signal(SIGCHLD, SIG_IGN);
    for (; number > 0; number -= 100, wait(NULL))
      if (!fork())
        return spin((void *)100), 0;
    return 0;
  }
  ACT("nap") return usleep(number * 1000);
  ACT("join") pthread_create(&thread, NULL, linger, NULL), pthread_join(thread, NULL);
  ACT("zombie") if (!fork()) return 0;
  ACT("mute") close(1), close(2);
  linger(NULL);
}
