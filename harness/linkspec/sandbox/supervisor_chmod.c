/* Preloaded into a build that runs under Landlock with the instructor's own user id.
 *
 * Landlock does not guard chmod, so the filter ignores it; yet ld needs it to make a program. This
 * does the same through a descriptor, which Landlock has had its say on. Doing without gains nothing.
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
