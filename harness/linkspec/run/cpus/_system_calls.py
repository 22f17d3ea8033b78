"""Linux's numbers for the system calls that the emulator implements, or that the tracer must
notice.

Each CPU's module adds the calls that only it has.
"""

# The generic number, x86-64's and i386's. None if the call is missing or not implemented there.
_NUMBERS = {
    "access": (None, 21, 33),
    "brk": (214, 12, 45),
    "clone": (220, 56, 120),
    "clone3": (435, 435, 435),
    "close": (57, 3, 6),
    "execve": (221, 59, 11),
    "exit": (93, 60, 1),
    "exit_group": (94, 231, 252),
    "faccessat": (48, None, 307),
    "fcntl": (25, 72, 221),
    "fork": (None, 57, 2),
    "fstat": (80, 5, 197),
    "futex": (98, 202, 240),
    "getcwd": (17, 79, 183),
    "getpid": (172, 39, 20),
    "getrandom": (278, 318, 355),
    "gettid": (178, 186, 224),
    "ioctl": (29, 16, 54),
    "kill": (129, 62, 37),
    "llseek": (None, None, 140),
    "lseek": (62, 8, 19),
    "mmap": (222, 9, None),
    "mmap2": (None, None, 192),
    "mprotect": (226, 10, 125),
    "munmap": (215, 11, 91),
    "newfstatat": (79, 262, 300),
    "open": (None, 2, 5),
    "openat": (56, 257, 295),
    "pread64": (67, 17, 180),
    "prlimit64": (261, 302, 340),
    "read": (63, 0, 3),
    "readlink": (None, 89, 85),
    "readlinkat": (78, 267, 305),
    "rseq": (293, 334, 386),
    "rt_sigaction": (134, 13, 174),
    "rt_sigprocmask": (135, 14, 175),
    "set_robust_list": (99, 273, 311),
    "set_tid_address": (96, 218, 258),
    "stat": (None, 4, 195),
    "statx": (291, None, 383),
    "tgkill": (131, 234, 270),
    "tkill": (130, 200, 238),
    "ugetrlimit": (None, None, 191),
    "vfork": (None, 58, 190),
    "write": (64, 1, 4),
    "writev": (66, 20, 146),
}
GENERIC, X86_64, I386 = (
    {number: name for name, row in _NUMBERS.items() if (number := row[column]) is not None}
    for column in range(3)
)
