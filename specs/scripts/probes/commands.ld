/* A linker that cannot take this reads scripts only for their lists of files. */
ENTRY(_start)
PROVIDE(probe = 1);
