/* Preloaded into a build that runs under Landlock with the instructor's own user id.
 *
 * Landlock does not restrict chmod, so the seccomp filter turns it into a no-op. But ld needs chmod
 * to make a program executable. This library opens the file, which Landlock does check, and calls
 * fchmod. A build that bypasses the library only gets the no-op.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

int fchmodat(int folder, const char *path, mode_t mode, int flags) {
  int follow = flags & AT_SYMLINK_NOFOLLOW ? O_NOFOLLOW : 0;
  int file = openat(folder, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | follow);
  if (file < 0)
    return -1;
  int result = fchmod(file, mode);
  close(file);
  return result;
}

int chmod(const char *path, mode_t mode) { return fchmodat(AT_FDCWD, path, mode, 0); }
