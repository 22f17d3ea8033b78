"""The ELF backend: the audit of ELF outputs, their control links, and LTO."""
