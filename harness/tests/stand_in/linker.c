/* A static linker for x86-64 of the kind that a course asks for, to test grading with.
 * It shares nothing with the model, so the two do not share mistakes. quirks.h lists its variants. */
#include <ar.h>
#include <signal.h>
#include <sys/random.h>

#include "quirks.h"

#include "common.h"

enum { TEXT, RODATA, DATA, BSS, KINDS };

typedef struct {
  const char *name;
  Object *object; /* NULL while undefined */
  Elf64_Sym *symbol;
  int needed; /* by a reference that is not weak */
  Elf64_Xword size, alignment;
  Elf64_Addr common_address;
} Global;

static Global globals[MOST];
static int global_count, archive_count;
static const char *output;
static Elf64_Addr base, start[KINDS], end[KINDS], bss_padding;
static char *image;

#define EACH_GLOBAL(g) for (Global *g = globals; g < globals + global_count; g++)

static void fail(const char *problem, const char *name) {
  if (has(ERRORS_NAME_NOTHING))
    name = "";
  if (has(LEAVES_A_FILE))
    creat(output, 0644);
  if (has(ERRORS_ON_STDOUT))
    printf("\033[1;31merror:\033[0m %s \033[1m%s\033[0m\n", problem, name);
  else if (has(ERRORS_PANIC))
    fprintf(stderr, "thread 'main' panicked at src/main.rs:9:5:\n%s: \"%s\"\n", problem, name);
  else
    fprintf(stderr, "linker: %s %s\n", problem, name);
  fflush(stdout);
  if (has(ERRORS_ABORT))
    abort();
  exit(has(ERRORS_PANIC) ? 101 : 1);
}

/* Symbols */

static int is_common(Elf64_Sym *s) { return s->st_shndx == SHN_COMMON; }
static int strength(Elf64_Sym *s) { return is_weak(s) ? 1 : is_common(s) ? 2 : 3; }

static Global *global(const char *name) {
  EACH_GLOBAL(g) if (!strncmp(g->name, name, has(NAMES_CUT_SHORT) ? 32 : MOST)) return g;
  globals[global_count].name = name;
  return &globals[global_count++];
}

static void define(Global *g, Object *o, Elf64_Sym *s) {
  int old = g->object ? strength(g->symbol) : 0, new = strength(s);
  int clashes = old == new && (new == 3 || (new == 2 && has(COMMONS_CLASH)));
  if (clashes && !has(DUPLICATES_ACCEPTED))
    fail("duplicate symbol", g->name);
  if (is_common(s)) {
    if (has(LAST_COMMON_SIZE) || (s->st_size > g->size && !(has(SMALL_COMMON) && g->size)))
      g->size = s->st_size;
    if (s->st_value > g->alignment)
      g->alignment = s->st_value;
  }
  int wins = new > old || (new == 1 && old == 1 && has(LAST_WEAK_WINS));
  if (has(FIRST_WINS) ? !old : has(LAST_WINS) || wins)
    g->object = o, g->symbol = s;
}

static void link_in(Object *o) {
  o->linked = 1;
  EACH_SYMBOL(s, o) {
    int type = ELF64_ST_TYPE(s->st_info);
    if (is_local(s) && !(has(LOCALS_CLASH) && (type == STT_OBJECT || type == STT_FUNC)))
      continue;
    Global *g = global(o->names + s->st_name);
    int is_ignored = is_common(s) ? has(COMMONS_IGNORED) : is_weak(s) && has(WEAK_DEFINITIONS_IGNORED);
    if (s->st_shndx != SHN_UNDEF && !is_ignored) {
      define(g, o, s);
      continue;
    }
    if (!is_weak(s) || has(WEAK_UNDEFINED_REFUSED))
      g->needed = 1;
    if (has(REFERENCE_ERASES_DEFINITION) ||
        (has(REFERENCE_ERASES_WEAK) && g->object && is_weak(g->symbol)))
      g->object = NULL;
  }
}

static int is_wanted(Object *o) {
  EACH_SYMBOL(s, o) if (!is_local(s) && s->st_shndx != SHN_UNDEF) {
    EACH_GLOBAL(g) if (!g->object && !strcmp(g->name, o->names + s->st_name)) {
      if (g->needed || has(WEAK_TAKES_MEMBERS))
        return 1;
    }
  }
  return has(EVERY_MEMBER);
}

static void search_members(Object *first) {
  for (Object *o = first; o < objects + object_count; o++)
    if (!o->linked && is_wanted(o)) {
      for (Object *earlier = first; earlier < o && has(TAKES_EARLIER_MEMBERS); earlier++)
        if (!earlier->linked)
          link_in(earlier);
      link_in(o);
      if (!has(ONE_PASS_OVER_MEMBERS))
        o = first - 1;
    }
}

/* Inputs */

static void read_input(const char *path) {
  long size;
  char *bytes = read_file(path, &size);
  if (memcmp(bytes, ARMAG, SARMAG)) {
    link_in(read_object(bytes, size, path));
    return;
  }
  while (has(HANGS_ON_ARCHIVES))
    pause();
  if (has(ARCHIVES_IGNORED) || (archive_count++ && has(FIRST_ARCHIVE_ONLY)))
    return;
  Object *first = objects + object_count;
  for (char *at = bytes + SARMAG; at < bytes + size;) {
    struct ar_hdr *member = (struct ar_hdr *)at;
    long length = atol(member->ar_size);
    int is_table = !memcmp(at, "/ ", 2) || !memcmp(at, "// ", 3);
    if (!is_table && !(*at == '/' && has(LONG_NAMES_SKIPPED)))
      read_object(at + sizeof *member, length, path);
    at += sizeof *member + length + length % 2;
  }
  if (!has(ARCHIVES_SERVE_ALL))
    search_members(first);
}

/* Layout. An address is always `base` plus the offset in the file. */

static unsigned dice(unsigned sides) {
  unsigned n = 0;
  if (has(DIFFERENT_EACH_RUN))
    getrandom(&n, sizeof n, 0);
  return n % sides;
}

static int kind_of(Elf64_Shdr *h) {
  if (!(h->sh_flags & (has(ONLY_TEXT) ? SHF_EXECINSTR : SHF_ALLOC)))
    return -1;
  if (h->sh_type == SHT_NOBITS)
    return BSS;
  return h->sh_flags & SHF_EXECINSTR ? TEXT : h->sh_flags & SHF_WRITE ? DATA : RODATA;
}

static Elf64_Addr place(int kind, Elf64_Xword size, Elf64_Xword alignment) {
  if (!size)
    return end[kind];
  alignment = has(ALIGNMENT_IGNORED) ? 1 : has(ALIGNS_TO_16) ? 16 : alignment;
  if (kind >= DATA && has(VARIABLES_OVERLAP) && start[kind] + size <= end[kind])
    return round_up(start[kind], alignment);
  Elf64_Addr address = round_up(end[kind] + dice(40), alignment);
  if (kind == BSS)
    bss_padding += address - end[kind];
  end[kind] = address + size;
  return address;
}

static void lay_out(void) {
  base = has(OWN_BASE) ? 0x8048000 : 0x400000 + dice(256) * PAGE;
  Elf64_Addr next = base + (has(CODE_UNDER_HEADER) ? 0 : has(ONE_SEGMENT) ? 0x200 : PAGE);
  for (int kind = TEXT; kind < KINDS; kind++) {
    int packed = kind == BSS || has(ONE_SEGMENT) || (kind != TEXT && has(SHARED_PAGE));
    start[kind] = end[kind] = packed ? next : round_up(next, PAGE);
    for (int n = 0; n < object_count; n++) {
      Object *o = &objects[has(REVERSED_LAYOUT) ? object_count - 1 - n : n];
      for (int i = 0; o->linked && i < o->section_count; i++)
        if (kind_of(&o->sections[i]) == kind)
          o->address[i] = place(kind, o->sections[i].sh_size, o->sections[i].sh_addralign);
    }
    if (end[kind] > start[kind])
      next = end[kind];
    if (kind == DATA)
      next = end[DATA];
  }
  Elf64_Addr commons = end[BSS];
  EACH_GLOBAL(g) if (g->object && is_common(g->symbol)) {
    g->common_address = place(BSS, g->size, g->alignment);
    if (has(COMMONS_OVERLAP))
      g->common_address = round_up(commons, g->alignment);
  }
  if (has(NEEDS_RODATA) && start[RODATA] == end[RODATA])
    fail("no section", ".rodata");
  if (has(NEEDS_DATA) && start[DATA] == end[DATA])
    fail("no section", ".data");
}

static Elf64_Addr global_address(Global *g) {
  if (!g->object)
    return 0;
  if (is_common(g->symbol))
    return g->common_address;
  int index = g->symbol->st_shndx;
  if (index == SHN_ABS)
    return g->symbol->st_value;
  return g->object->address[index] + (has(SYMBOL_VALUE_IGNORED) ? 0 : g->symbol->st_value);
}

static Elf64_Addr symbol_address(Object *o, int index) {
  Elf64_Sym *s = &o->symbols[index];
  if (has(WEAK_REFERENCES_ARE_ZERO) && is_weak(s) && s->st_shndx == SHN_UNDEF)
    return 0;
  int is_own = s->st_shndx != SHN_UNDEF && !is_common(s);
  if (!is_local(s) && !(is_own && has(OWN_DEFINITION_WINS)))
    return global_address(global(o->names + s->st_name));
  if (s->st_shndx == SHN_ABS)
    return s->st_value;
  if (has(SYMBOL_INDEX_AS_SECTION) && ELF64_ST_TYPE(s->st_info) == STT_SECTION)
    return o->address[index];
  if (has(LOCALS_CONFUSED)) /* One table for all files, in which the first of a kind stays. */
    EACH_LINKED(other) for (int i = 0; i < other->section_count; i++) {
      Elf64_Shdr *h = &other->sections[i];
      if (h->sh_size && kind_of(h) == kind_of(&o->sections[s->st_shndx]))
        return other->address[i] + s->st_value;
    }
  return o->address[s->st_shndx] + s->st_value;
}

/* Contents */

static int is_skipped(int type) {
  return (type == R_X86_64_PLT32 && has(SKIPS_PLT32)) || (type == R_X86_64_PC32 && has(SKIPS_PC32)) ||
         (type == R_X86_64_32 && has(SKIPS_32)) || (type == R_X86_64_32S && has(SKIPS_32S)) ||
         (type == R_X86_64_64 && has(SKIPS_64));
}

static void relocate(Object *o, Elf64_Addr section, Elf64_Rela *r) {
  Elf64_Addr place = section + r->r_offset;
  int type = ELF64_R_TYPE(r->r_info), index = ELF64_R_SYM(r->r_info);
  if (is_skipped(type))
    return;
  long usual_addend = type == R_X86_64_PC32 || type == R_X86_64_PLT32 ? -4 : 0;
  long value = symbol_address(o, index) + (has(ADDEND_ASSUMED) ? usual_addend : r->r_addend);
  if (type == R_X86_64_PC32 || (type == R_X86_64_PLT32 && !has(NO_PLT32)))
    value -= place;
  else if (type != R_X86_64_64 && type != R_X86_64_32 && type != R_X86_64_32S)
    fail("unknown relocation type against", o->names + o->symbols[index].st_name);
  int fits = type == R_X86_64_32 && !has(SIGNED_32) ? value == (unsigned)value : value == (int)value;
  if (type != R_X86_64_64 && !fits && !has(OVERFLOW_IGNORED))
    fail("relocation out of range against", o->names + o->symbols[index].st_name);
  memcpy(image + (place - base), &value, type == R_X86_64_64 && !has(POINTERS_CUT_SHORT) ? 8 : 4);
}

static void fill(Object *o) {
  for (int i = 0; i < o->section_count; i++) {
    Elf64_Shdr *h = &o->sections[i];
    size_t left = o->size - h->sh_offset;
    if (has(COPIES_ONE_PAGE) && left > PAGE)
      left = PAGE;
    if (kind_of(h) == RODATA && has(RODATA_NOT_COPIED))
      continue;
    if (kind_of(h) >= 0 && (kind_of(h) != BSS || has(BSS_FROM_INPUT)))
      memcpy(image + (o->address[i] - base), o->bytes + h->sh_offset,
             h->sh_size < left ? h->sh_size : left);
  }
  EACH_SECTION(h, o) {
    int kind = h->sh_type == SHT_RELA ? kind_of(&o->sections[h->sh_info]) : -1;
    if (kind < 0 || (kind != TEXT && has(DATA_NOT_RELOCATED)) ||
        (kind == RODATA && has(RODATA_NOT_RELOCATED)))
      continue;
    for (size_t at = 0; at < h->sh_size; at += sizeof(Elf64_Rela))
      relocate(o, o->address[h->sh_info], (Elf64_Rela *)(o->bytes + h->sh_offset + at));
  }
}

/* Headers and tables */

static int bss_is_written(void) { return has(ZEROS_IN_FILE) || has(BSS_FROM_INPUT); }

static void add_header(Elf64_Ehdr *header, Elf64_Phdr entry) {
  Elf64_Phdr *table = (Elf64_Phdr *)(header + 1);
  int at = has(LOADS_DESCEND) ? 0 : header->e_phnum;
  memmove(table + at + 1, table + at, (header->e_phnum++ - at) * sizeof entry);
  table[at] = entry;
}

static void add_segment(Elf64_Ehdr *header, int flags, Elf64_Addr from, int last_kind) {
  Elf64_Xword in_memory = end[last_kind] - from, in_file = in_memory;
  if (last_kind == BSS && !bss_is_written() && !has(BSS_FROM_OUTPUT))
    in_file = end[DATA] - from;
  if (last_kind == BSS && has(MEMSZ_WITHOUT_BSS))
    in_memory = in_file;
  if (last_kind == BSS && has(MEMSZ_WITHOUT_PADDING))
    in_memory -= bss_padding;
  /* The last byte is still mapped, unless it is the only one in its page. */
  if (last_kind == TEXT && has(CODE_SIZE_SHORT) && end[TEXT] % PAGE != 1)
    in_file--, in_memory--;
  if (has(DATA_READ_ONLY))
    flags &= ~PF_W;
  if (in_memory || has(EMPTY_SEGMENTS))
    add_header(header, (Elf64_Phdr){PT_LOAD, flags, from - base, from, from, in_file, in_memory,
                                    has(ALIGN_OF_THREE) ? 3 : PAGE});
}

static void add_segments(Elf64_Ehdr *header) {
  Elf64_Phdr *first = (Elf64_Phdr *)(header + 1);
  Elf64_Addr table = base + sizeof *header;
  if (has(WRONG_PHDR_OFFSET))
    add_header(header, (Elf64_Phdr){PT_PHDR, PF_R, 0, table, table, .p_align = 8});
  if (has(ONE_SEGMENT)) {
    add_segment(header, PF_R | PF_W | PF_X, base, BSS);
  } else {
    Elf64_Addr from = has(WRONG_PHDR_OFFSET) ? base : start[TEXT];
    add_segment(header, PF_R | PF_X, from, has(LOADS_OVERLAP) ? RODATA : TEXT);
    add_segment(header, PF_R, start[RODATA], RODATA);
    add_segment(header, PF_R | PF_W, start[DATA], BSS);
  }
  if (first->p_type == PT_PHDR)
    first->p_filesz = first->p_memsz = header->e_phnum * sizeof *first;
}

static size_t append(size_t *size, const void *bytes, size_t length) {
  memcpy(image + *size, bytes, length);
  return (*size += length) - length;
}

static void add_tables(Elf64_Ehdr *header, size_t *size) {
  static const char titles[] = "\0.text\0.rodata\0.data\0.bss\0.strtab\0.symtab";
  static const int title_at[] = {1, 7, 15, 21}, flags[] = {SHF_EXECINSTR, 0, SHF_WRITE, SHF_WRITE};
  enum { STRTAB = 1 + KINDS, SYMTAB };
  Elf64_Shdr sections[SYMTAB + 1] = {0};
  for (int kind = TEXT; kind < KINDS; kind++)
    sections[1 + kind] = (Elf64_Shdr){title_at[kind], kind == BSS ? SHT_NOBITS : SHT_PROGBITS,
                                      SHF_ALLOC | flags[kind], start[kind], start[kind] - base,
                                      end[kind] - start[kind], .sh_addralign = 1};
  static Elf64_Sym symbols[MOST + 1];
  size_t count = 1, names = append(size, titles, sizeof titles);
  EACH_GLOBAL(g) if (g->object && !has(NO_SYMBOL_TABLE)) {
    Elf64_Sym *s = &symbols[count++];
    *s = *g->symbol;
    s->st_name = append(size, g->name, strlen(g->name) + 1) - names;
    s->st_value = global_address(g);
    if (is_common(s))
      s->st_shndx = 1 + BSS, s->st_size = g->size;
    else if (s->st_shndx != SHN_ABS)
      s->st_shndx = 1 + kind_of(&g->object->sections[s->st_shndx]);
  }
  sections[STRTAB] = (Elf64_Shdr){26, SHT_STRTAB, 0, 0, names, *size - names, 0, 0, 1, 0};
  *size = round_up(*size, 8);
  size_t length = count * sizeof *symbols, table = append(size, symbols, length);
  sections[SYMTAB] = (Elf64_Shdr){34, SHT_SYMTAB, 0, 0, table, length, STRTAB, 1, 8, sizeof *symbols};
  header->e_shnum = has(NO_SYMBOL_TABLE) ? SYMTAB : SYMTAB + 1;
  header->e_shentsize = sizeof *sections;
  header->e_shstrndx = STRTAB;
  header->e_shoff = append(size, sections, header->e_shnum * sizeof *sections);
}

static void write_output(void) {
  Elf64_Ehdr *header = (Elf64_Ehdr *)image;
  *header = (Elf64_Ehdr){{ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT}, ET_EXEC,
                         EM_X86_64, EV_CURRENT, .e_phoff = sizeof *header,
                         .e_ehsize = sizeof *header, .e_phentsize = sizeof(Elf64_Phdr)};
  header->e_entry = has(ENTRY_AT_TEXT) ? start[TEXT] : global_address(global("_start"));
  if (has(VERSION_ZERO))
    header->e_version = 0;
  if (has(WRONG_HEADER_SIZE))
    header->e_ehsize = sizeof(Elf32_Ehdr);
  add_segments(header);
  size_t size = end[bss_is_written() ? BSS : DATA] - base;
  if (has(GARBAGE_SECTION_FIELDS))
    header->e_shoff = 0x7ffd5a3c91e8, header->e_shnum = 0x5a3c, header->e_shstrndx = 0x7ffd;
  else if (!has(NO_SECTION_HEADERS))
    add_tables(header, &size);
  int file = open(output, O_WRONLY | O_CREAT | O_TRUNC, 0644);
  if (file < 0 || write(file, image, size) != (long)size)
    fail("cannot write", output);
  if (!has(NO_EXEC_BIT) && chmod(output, 0755))
    fail("cannot make executable:", output);
}

int main(int argc, char **argv) {
  int first_input = has(FIXED_NAME) ? 1 : has(OUTPUT_FIRST) ? 2 : 3;
  output = has(FIXED_NAME) ? "a.out" : argv[first_input - 1];
  if (argc <= first_input || (first_input == 3 && strcmp(argv[1], "-o")))
    fail("usage:", "linker -o OUTPUT INPUT...");
  while (has(HANGS))
    pause();
  if (has(FOUR_INPUTS_AT_MOST) && argc > first_input + 4)
    argc = first_input + 4;
  for (int i = first_input; i < argc; i++)
    read_input(argv[i]);
  if (has(ARCHIVES_SERVE_ALL))
    search_members(objects);
  EACH_GLOBAL(g) if (g->needed && !g->object && !has(UNDEFINED_ACCEPTED)) {
    if (has(UNDEFINED_CRASHES))
      raise(SIGSEGV);
    fail("undefined symbol", g->name);
  }
  lay_out();
  image = calloc(end[BSS] - base + (1 << 20), 1);
  EACH_LINKED(o) fill(o);
  write_output();
  return 0;
}
