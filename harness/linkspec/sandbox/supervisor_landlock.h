/* Landlock: every file is refused but those beneath the grants and the sandbox's own folder.
 *
 * The numbers are the kernel's, written out because a system's headers can be older than its
 * kernel. They are the same on every CPU that linkspec knows.
 */
enum { LANDLOCK_CREATE_RULESET = 444, LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT_SELF };
enum {
  EXECUTE = 1 << 0, WRITE_FILE = 1 << 1, READ_FILE = 1 << 2, READ_DIR = 1 << 3,
  MAKE_CHAR = 1 << 6, MAKE_BLOCK = 1 << 11, REFER = 1 << 13, TRUNCATE = 1 << 14,
  FIRST_RIGHTS = REFER - 1, FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE,
};
enum { SCOPE_ABSTRACT_SOCKET = 1, SCOPE_SIGNAL = 2, RULE_PATH_BENEATH = 1, ASK_VERSION = 1 };

static long landlock_version(void) {
  return must(syscall(LANDLOCK_CREATE_RULESET, NULL, 0, ASK_VERSION), "ask for Landlock");
}

static void grant(int rules, const char *path, __u64 rights) {
  struct __attribute__((packed)) { __u64 rights; __s32 file; } rule;
  struct stat status;
  rule.file = open(path, O_PATH | O_CLOEXEC);
  if (rule.file < 0)
    return;
  must(fstat(rule.file, &status), path);
  rule.rights = S_ISDIR(status.st_mode) ? rights : rights & FILE_RIGHTS;
  must(syscall(LANDLOCK_ADD_RULE, rules, RULE_PATH_BENEATH, &rule, 0), path);
  close(rule.file);
}

/* A grant is a letter and a path: r to read and run, l only to list, w for a device. */
static int landlock_rules(char **grants) {
  long version = landlock_version();
  struct { __u64 files, network, scopes; } handled = {
      FIRST_RIGHTS | (version >= 2 ? REFER : 0) | (version >= 3 ? TRUNCATE : 0), 0,
      version >= 6 ? SCOPE_ABSTRACT_SOCKET | SCOPE_SIGNAL : 0};
  int rules = must(syscall(LANDLOCK_CREATE_RULESET, &handled, sizeof handled, 0), "start Landlock");
  grant(rules, ".", handled.files & ~(MAKE_CHAR | MAKE_BLOCK));
  for (; *grants; grants++) {
    char kind = **grants;
    __u64 rights = kind == 'l' ? READ_DIR : kind == 'w' ? READ_FILE | WRITE_FILE
                                                        : READ_DIR | READ_FILE | EXECUTE;
    grant(rules, *grants + 1, rights);
  }
  return rules;
}
