/* A dynamic linker for x86-64 of the kind that a course asks for, to test grading with.
 * It shares nothing with the model. dynamic_quirks.h lists its variants.
 *
 * It writes all of its output twice. The first time gives the sizes, from which the addresses
 * follow, and the second time fills in those addresses. */
#include "dynamic_quirks.h"

#include "common.h"

enum { INTERP, HASH, GNU_HASH, DYNSYM, DYNSTR, RELA, JMPREL, RODATA, /* read-only */
       TEXT, PLT,                                                    /* executable */
       DATA, GOT, GOT_PLT, DYNAMIC, BSS, PARTS };                    /* writable */
enum { MOST_BYTES = 1 << 16, HEADER_ROOM = 0x280 };

typedef struct {
  const char *name;
  int type, entry_size, link;
  Elf64_Addr address;
  size_t size;
  char *bytes;
} Part;

static Part parts[PARTS] = {
    {".interp", SHT_PROGBITS},          {".hash", SHT_HASH, 4, DYNSYM},
    {".gnu.hash", SHT_GNU_HASH, 0, DYNSYM}, {".dynsym", SHT_DYNSYM, 24, DYNSTR},
    {".dynstr", SHT_STRTAB},            {".rela.dyn", SHT_RELA, 24, DYNSYM},
    {".rela.plt", SHT_RELA, 24, DYNSYM}, {".rodata", SHT_PROGBITS},
    {".text", SHT_PROGBITS},            {".plt", SHT_PROGBITS},
    {".data", SHT_PROGBITS},            {".got", SHT_PROGBITS},
    {".got.plt", SHT_PROGBITS},         {".dynamic", SHT_DYNAMIC, 16, DYNSTR},
    {".bss", SHT_NOBITS},
};

typedef struct {
  const char *name;
  Object *object;      /* that defines it, if one does */
  Elf64_Sym *symbol;   /* in that object */
  Elf64_Sym *imported; /* a library's definition */
  int in_object, in_library, needed, hidden;
  int has_slot, has_entry, is_canonical, is_copied;
  int index; /* in .dynsym */
  Elf64_Addr slot, entry, copy;
} Global;

static Global globals[MOST], *dynamic_symbols[MOST];
static const char *needed[MOST], *output = "a.out", *soname, *interpreter;
static int global_count, dynamic_count = 1, needed_count, is_pie, is_shared, is_now, is_lazy;
static Elf64_Addr base;

#define EACH_GLOBAL(g) for (Global *g = globals; g < globals + global_count; g++)

static void fail(const char *problem, const char *name) {
  fprintf(stderr, "linker: %s %s\n", problem, name);
  exit(1);
}

static int moves(void) { return is_shared || (is_pie && !has(PIE_IGNORED)); }
static int is_dynamic(void) { return is_shared || is_pie || needed_count; }

/* Inputs and symbols */

static Global *global(const char *name) {
  EACH_GLOBAL(g) if (!strcmp(g->name, name)) return g;
  globals[global_count].name = name;
  return &globals[global_count++];
}

static void add_object(Object *o) {
  o->linked = 1;
  /* The assembler mentions the GOT's name beside a GOTPCREL, but no relocation uses it. */
  EACH_SYMBOL(s, o) if (!is_local(s) && strcmp(o->names + s->st_name, "_GLOBAL_OFFSET_TABLE_")) {
    Global *g = global(o->names + s->st_name);
    int hidden = ELF64_ST_VISIBILITY(s->st_other) == STV_HIDDEN && !has(VISIBILITY_IGNORED);
    if (!(g->in_object && has(FIRST_VISIBILITY_WINS)))
      g->hidden = hidden || (g->hidden && !has(LAST_VISIBILITY_WINS));
    g->in_object = 1;
    if (s->st_shndx == SHN_UNDEF)
      g->needed |= !is_weak(s) || has(WEAK_UNDEFINED_REFUSED);
    else if (g->object)
      fail("duplicate symbol", g->name);
    else if (!(g->imported && has(FIRST_DEFINITION_WINS)))
      g->object = o, g->symbol = s;
  }
}

/* What a dynamic tag points to, or NULL. A library need not have section headers. */
static void *library_table(char *bytes, long tag, Elf64_Xword *value) {
  Elf64_Ehdr *header = (Elf64_Ehdr *)bytes;
  Elf64_Phdr *first = (Elf64_Phdr *)(bytes + header->e_phoff), *end = first + header->e_phnum;
  Elf64_Dyn *d = NULL;
  for (Elf64_Phdr *p = first; p < end; p++)
    if (p->p_type == PT_DYNAMIC)
      d = (Elf64_Dyn *)(bytes + p->p_offset);
  while (d->d_tag && d->d_tag != tag)
    d++;
  if (value)
    *value = d->d_un.d_val;
  for (Elf64_Phdr *p = first; p < end && d->d_tag; p++)
    if (p->p_type == PT_LOAD && d->d_un.d_ptr - p->p_vaddr < p->p_filesz)
      return bytes + p->p_offset + (d->d_un.d_ptr - p->p_vaddr);
  return NULL;
}

static unsigned library_symbol_count(char *bytes) {
  Elf64_Word *table = library_table(bytes, DT_HASH, NULL);
  if (table)
    return table[1];
  table = library_table(bytes, DT_GNU_HASH, NULL);
  Elf64_Word *buckets = table + 4 + 2 * table[2], *chains = buckets + table[0], last = 0;
  for (unsigned i = 0; i < table[0]; i++)
    if (buckets[i] > last)
      last = buckets[i];
  if (!last)
    return table[1];
  while (!(chains[last - table[1]] & 1))
    last++;
  return last + 1;
}

static void add_library(char *bytes, const char *path) {
  char *names = library_table(bytes, DT_STRTAB, NULL);
  Elf64_Sym *symbols = library_table(bytes, DT_SYMTAB, NULL);
  Elf64_Xword own_name;
  library_table(bytes, DT_SONAME, &own_name);
  if (!(needed_count && has(FIRST_LIBRARY_ONLY)))
    needed[needed_count++] = own_name && !has(NEEDED_BY_FILE_NAME) ? names + own_name : path;
  for (Elf64_Sym *s = symbols + 1; s < symbols + library_symbol_count(bytes); s++) {
    Global *g = global(names + s->st_name);
    g->in_library = 1;
    if (s->st_shndx != SHN_UNDEF && !g->imported)
      g->imported = s;
    if (s->st_shndx != SHN_UNDEF && has(LAST_DEFINITION_WINS))
      g->object = NULL;
  }
}

/* Whether the loader, and not this linker, chooses the definition. */
static int is_preemptible(Global *g) {
  if (g->object)
    return is_shared && !g->hidden && !has(BINDS_LOCALLY);
  return g->imported || is_shared || (g->needed && is_dynamic());
}

static int is_exported(Global *g) {
  if (!g->object || g->hidden)
    return 0;
  return is_shared ? !has(LIBRARY_EXPORTS_NOTHING) : g->in_library && !has(PROGRAM_EXPORTS_NOTHING);
}

static int part_of(Object *o, int section) {
  Elf64_Shdr *h = &o->sections[section];
  char *titles = o->bytes + o->sections[((Elf64_Ehdr *)o->bytes)->e_shstrndx].sh_offset;
  if (!(h->sh_flags & SHF_ALLOC))
    return -1;
  if (h->sh_type == SHT_NOBITS)
    return BSS;
  if (has(RELRO_IN_RODATA) && !strncmp(titles + h->sh_name, ".data.rel.ro", 12))
    return RODATA;
  return h->sh_flags & SHF_EXECINSTR ? TEXT : h->sh_flags & SHF_WRITE ? DATA : RODATA;
}

static Elf64_Addr address_of(Global *g) {
  if (g->object)
    return g->object->address[g->symbol->st_shndx] + g->symbol->st_value;
  return g->is_copied ? g->copy : g->entry;
}

static void each_relocation(void visit(Object *o, int section, Elf64_Rela *r, Global *g)) {
  EACH_LINKED(o) EACH_SECTION(h, o) if (h->sh_type == SHT_RELA && part_of(o, h->sh_info) >= 0) {
    Elf64_Rela *first = (Elf64_Rela *)(o->bytes + h->sh_offset);
    for (Elf64_Rela *r = first; r < first + h->sh_size / sizeof *r; r++) {
      Elf64_Sym *s = &o->symbols[ELF64_R_SYM(r->r_info)];
      visit(o, h->sh_info, r, is_local(s) ? NULL : global(o->names + s->st_name));
    }
  }
}

/* Note which names need a GOT slot, a PLT entry or a copy. */
static void scan(Object *o, int section, Elf64_Rela *r, Global *g) {
  int type = ELF64_R_TYPE(r->r_info), is_narrow = type == R_X86_64_32 || type == R_X86_64_32S;
  const char *name = g ? g->name : "a local symbol";
  int is_open = g && is_preemptible(g);
  if (type == R_X86_64_GOTPCREL && g) {
    g->has_slot = 1;
  } else if (type == R_X86_64_PLT32) {
    if (is_open)
      g->has_entry = 1;
  } else if (type == R_X86_64_PC32 || (is_narrow && !has(NO_32))) {
    if (((is_narrow && moves()) || (is_open && is_shared)) && !has(NON_PIC_ACCEPTED))
      fail("recompile with -fPIC: cannot relocate a reference to", name);
    if (is_open && g->imported && ELF64_ST_TYPE(g->imported->st_info) == STT_FUNC)
      g->has_entry = 1, g->is_canonical = !has(NO_CANONICAL_PLT);
    else if (is_open && g->imported)
      g->is_copied = 1;
  } else if (type != R_X86_64_64) {
    fail("unknown relocation type against", name);
  }
}

/* Writing into the parts */

static Elf64_Addr next_in(int part) { return parts[part].address + parts[part].size; }

/* Returns the address. Without `bytes`, it adds zeros. */
static Elf64_Addr put(int part, const void *bytes, size_t size) {
  if (parts[part].size + size > MOST_BYTES)
    fail("too much in", parts[part].name);
  if (bytes)
    memcpy(parts[part].bytes + parts[part].size, bytes, size);
  parts[part].size += size;
  return next_in(part) - size;
}

static Elf64_Addr put_number(int part, Elf64_Xword n, size_t size) { return put(part, &n, size); }
static void align(int part, size_t step) { parts[part].size = round_up(parts[part].size, step); }

static Elf64_Word put_name(const char *name) {
  return put(DYNSTR, name, strlen(name) + 1) - parts[DYNSTR].address;
}

static void put_relocation(int table, Elf64_Addr place, int type, Global *g, long addend) {
  put(table, &(Elf64_Rela){place, ELF64_R_INFO(g ? g->index : 0, type), addend}, sizeof(Elf64_Rela));
}

/* Returns what the place itself is to hold. */
static Elf64_Addr put_relative(Elf64_Addr place, Elf64_Addr value) {
  put_relocation(RELA, place, R_X86_64_RELATIVE, NULL, has(ADDENDS_ONLY_IN_PLACE) ? 0 : value);
  return has(ADDENDS_ALSO_IN_PLACE) || has(ADDENDS_ONLY_IN_PLACE) ? value : 0;
}

/* Sections, copies, the GOT and the PLT */

static void put_sections(void) {
  EACH_LINKED(o) EACH_SECTION(h, o) {
    int section = h - o->sections, part = part_of(o, section);
    if (part < 0 || !h->sh_size)
      continue;
    align(part, h->sh_addralign);
    o->address[section] = put(part, part == BSS ? NULL : o->bytes + h->sh_offset, h->sh_size);
  }
  if (has(NEEDS_DATA) && !parts[DATA].size)
    fail("no section", ".data");
}

static int part_of_copies(void) { return has(COPIES_IN_DATA) ? DATA : BSS; }
static size_t size_of_copy(Global *g) { return has(COPIES_ONE_WORD) ? 8 : g->imported->st_size; }

static void put_copies(void) {
  EACH_GLOBAL(g) if (g->is_copied) {
    align(part_of_copies(), 32);
    g->copy = put(part_of_copies(), NULL, size_of_copy(g));
    if (!has(NO_COPY_RELOCATION))
      put_relocation(RELA, g->copy, R_X86_64_COPY, g, 0);
  }
}

static void put_got(void) {
  EACH_GLOBAL(g) if (g->has_slot || (g->in_object && has(SLOT_FOR_EVERY_NAME))) {
    g->slot = has(ONE_SLOT_FOR_ALL) ? parts[GOT].address : next_in(GOT);
    if (parts[GOT].size && has(ONE_SLOT_FOR_ALL))
      continue;
    Elf64_Addr value = is_preemptible(g) || has(SLOTS_LEFT_EMPTY) ? 0 : address_of(g);
    if (is_preemptible(g) && !has(NO_GLOB_DAT))
      put_relocation(RELA, g->slot, R_X86_64_GLOB_DAT, g, 0);
    else if (!is_preemptible(g) && g->object && moves() && !has(SLOTS_NOT_MOVED))
      value = put_relative(g->slot, value);
    put_number(GOT, value, 8);
  }
}

/* An instruction that ends in the distance to `target`. */
static void put_reaching(const char *opcode, Elf64_Addr target) {
  put(PLT, opcode, strlen(opcode));
  put_number(PLT, target - (next_in(PLT) + 4), 4);
}

static void pad_entry(void) {
  while (parts[PLT].size % (has(WIDE_PLT) ? 32 : 16))
    put(PLT, "\xcc", 1);
}

static void put_plt_header(void) {
  if (!has(NO_RESERVED_WORDS)) {
    put_number(GOT_PLT, has(FIRST_WORD_ZERO) ? 0 : parts[DYNAMIC].address, 8);
    put(GOT_PLT, NULL, 16);
  }
  if (has(INDEX_IN_REGISTER))
    put(PLT, "\x41\x53", 2);                              /* push %r11 */
  put_reaching("\xff\x35", parts[GOT_PLT].address + 8);  /* push the link map */
  put_reaching("\xff\x25", parts[GOT_PLT].address + 16); /* jump to the resolver */
  pad_entry();
}

/* A GLOB_DAT would find a canonical entry itself, so such an entry keeps its JUMP_SLOT. */
static int has_lazy_entry(Global *g) {
  return g->has_entry && (!has(EAGER_UNLESS_LAZY) || is_lazy || g->is_canonical);
}

static void put_plt_entry(Global *g) {
  int is_eager = !has_lazy_entry(g);
  Elf64_Addr slot = next_in(is_eager ? GOT : GOT_PLT), lazy = parts[PLT].address;
  size_t offset = parts[JMPREL].size, index = offset / sizeof(Elf64_Rela);
  index = has(PUSHES_ZERO) ? 0 : has(PUSHES_OFFSET) ? offset : index;
  g->entry = next_in(PLT);
  if (has(WIDE_PLT))
    put(PLT, "\xf3\x0f\x1e\xfa", 4); /* endbr64 */
  if (has(INDEX_IN_REGISTER) && !is_eager) {
    put(PLT, "\x41\xbb", 2); /* mov $index, %r11d */
    put_number(PLT, index, 4);
  }
  put_reaching("\xff\x25", slot + (has(PLT_JUMP_OFF) ? 6 : 0)); /* jump through the slot */
  if (!has(INDEX_IN_REGISTER) && !is_eager) {
    lazy = put(PLT, "\x68", 1); /* push $index */
    put_number(PLT, index, 4);
    put_reaching("\xe9", parts[PLT].address); /* jump to the header */
  }
  pad_entry();
  if (is_eager) {
    put_relocation(RELA, put(GOT, NULL, 8), R_X86_64_GLOB_DAT, g, 0);
  } else {
    put_number(GOT_PLT, has(LAZY_SLOTS_ZERO) ? 0 : lazy, 8);
    put_relocation(JMPREL, slot, R_X86_64_JUMP_SLOT, g, 0);
  }
}

static void relocate(Object *o, int section, Elf64_Rela *r, Global *g) {
  Elf64_Sym *s = &o->symbols[ELF64_R_SYM(r->r_info)];
  Elf64_Addr place = o->address[section] + r->r_offset;
  Elf64_Addr target = g ? address_of(g) : o->address[s->st_shndx] + s->st_value;
  int type = ELF64_R_TYPE(r->r_info);
  if (type == R_X86_64_PLT32 && has(SKIPS_PLT32))
    return;
  if (type == R_X86_64_PLT32 && g && g->has_entry)
    target = g->entry;
  if (type == R_X86_64_GOTPCREL && !has(GOTPCREL_AS_PC32))
    target = g->slot;
  Elf64_Addr value = target + r->r_addend;
  if (type == R_X86_64_PC32 || type == R_X86_64_PLT32 || type == R_X86_64_GOTPCREL)
    value -= place;
  if (type == R_X86_64_64 && g && is_preemptible(g)) {
    put_relocation(RELA, place, R_X86_64_64, g, has(IMPORT_ADDEND_LOST) ? 0 : r->r_addend);
    value = 0;
  } else if (type == R_X86_64_64 && moves() && (!g || g->object) && !has(POINTERS_NOT_MOVED)) {
    value = put_relative(place, value);
  }
  Part *part = &parts[part_of(o, section)];
  memcpy(part->bytes + (place - part->address), &value, type == R_X86_64_64 ? 8 : 4);
}

/* Dynamic symbols and their hash tables */

static unsigned bucket_count(void) { return has(ONE_BUCKET) ? 1 : 17; }

static Elf64_Word sysv_hash(const char *name) {
  Elf64_Word hash = 0;
  for (; *name; name++) {
    hash = (hash << 4) + *name;
    if (!has(HASH_NOT_FOLDED))
      hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  return hash;
}

static Elf64_Word gnu_hash(const char *name) {
  Elf64_Word hash = 5381;
  for (; *name; name++)
    hash = hash * 33 + *name;
  return hash;
}

static unsigned gnu_bucket(int index) { return gnu_hash(dynamic_symbols[index]->name) % bucket_count(); }

/* They are in the order of their GNU buckets, and all of them are hashed. */
static void number_dynamic_symbols(void) {
  for (unsigned bucket = 0; bucket < bucket_count(); bucket++)
    EACH_GLOBAL(g) if (gnu_hash(g->name) % bucket_count() == bucket) {
      if (is_exported(g) || (g->in_object && !g->object && is_preemptible(g)))
        dynamic_symbols[g->index = dynamic_count++] = g;
    }
}

/* Section headers are written for the parts that are not empty. */
static int section_index(int part) {
  int index = 1;
  for (int earlier = 0; earlier < part; earlier++)
    index += parts[earlier].size > 0;
  return index;
}

static Elf64_Sym dynamic_symbol(Global *g) {
  Elf64_Sym *s = g->object ? g->symbol : g->imported;
  int type = s ? ELF64_ST_TYPE(s->st_info) : STT_NOTYPE;
  int binding = g->object ? ELF64_ST_BIND(s->st_info) : g->needed ? STB_GLOBAL : STB_WEAK;
  Elf64_Sym made = {put_name(g->name), ELF64_ST_INFO(binding, type)};
  if (g->object || g->is_copied || g->is_canonical)
    made.st_value = address_of(g);
  if (g->object && !(type == STT_FUNC && has(FUNCTIONS_WITHOUT_SIZE)))
    made.st_size = s->st_size;
  if (g->is_copied)
    made.st_size = size_of_copy(g);
  return made;
}

static void put_dynamic_symbols(void) {
  put(DYNSYM, NULL, sizeof(Elf64_Sym));
  for (int i = 1; i < dynamic_count; i++) {
    Elf64_Sym made = dynamic_symbol(dynamic_symbols[i]);
    put(DYNSYM, &made, sizeof made);
  }
}

/* This waits until every part has its size. */
static void give_symbols_their_sections(void) {
  EACH_GLOBAL(g) if (g->index && (g->object || g->is_copied)) {
    int part = g->object ? part_of(g->object, g->symbol->st_shndx) : part_of_copies();
    ((Elf64_Sym *)parts[DYNSYM].bytes)[g->index].st_shndx = section_index(part);
  }
}

static void put_sysv_hash(void) {
  Elf64_Word buckets[MOST] = {0}, chains[MOST] = {0};
  for (int i = 1; i < dynamic_count; i++) {
    Elf64_Word *bucket = &buckets[sysv_hash(dynamic_symbols[i]->name) % bucket_count()];
    chains[i] = has(CHAINS_DROPPED) ? 0 : *bucket;
    *bucket = i;
  }
  put(HASH, (Elf64_Word[]){bucket_count(), dynamic_count}, 8);
  put(HASH, buckets, 4 * bucket_count());
  put(HASH, chains, 4 * dynamic_count);
}

static void put_gnu_hash(void) {
  Elf64_Word buckets[MOST] = {0};
  for (int i = dynamic_count - 1; i; i--)
    buckets[gnu_bucket(i)] = i;
  put(GNU_HASH, (Elf64_Word[]){bucket_count(), 1, 1, 6}, 16);
  put_number(GNU_HASH, -1, 8); /* a Bloom filter that lets every name through */
  put(GNU_HASH, buckets, 4 * bucket_count());
  for (int i = 1; i < dynamic_count; i++) {
    int is_last = i + 1 == dynamic_count || gnu_bucket(i + 1) != gnu_bucket(i) || has(CHAINS_DROPPED);
    put_number(GNU_HASH, (gnu_hash(dynamic_symbols[i]->name) & ~1) | is_last, 4);
  }
}

/* The dynamic section */

static void put_tag(long tag, Elf64_Xword value) {
  put(DYNAMIC, &(Elf64_Dyn){tag, {value}}, sizeof(Elf64_Dyn));
}

static int by_name(const void *a, const void *b) { return strcmp(*(char **)a, *(char **)b); }

static void put_tags(void) {
  if (has(NEEDED_SORTED))
    qsort(needed, needed_count, sizeof *needed, by_name);
  for (int i = 0; i < needed_count; i++)
    put_tag(DT_NEEDED, put_name(needed[i]));
  if (soname && !has(SONAME_NOT_WRITTEN))
    put_tag(DT_SONAME, put_name(soname));
  if (parts[HASH].size)
    put_tag(DT_HASH, parts[HASH].address);
  if (parts[GNU_HASH].size)
    put_tag(DT_GNU_HASH, parts[GNU_HASH].address);
  put_tag(DT_SYMTAB, parts[DYNSYM].address);
  if (!has(NO_SYMENT))
    put_tag(DT_SYMENT, sizeof(Elf64_Sym));
  put_tag(DT_STRTAB, parts[DYNSTR].address);
  put_tag(DT_STRSZ, parts[DYNSTR].size);
  if (parts[RELA].size || has(EMPTY_TABLES)) {
    put_tag(DT_RELA, parts[RELA].address);
    put_tag(DT_RELASZ, parts[RELA].size);
    put_tag(DT_RELAENT, sizeof(Elf64_Rela));
  }
  if (parts[GOT_PLT].size) {
    put_tag(DT_PLTGOT, parts[GOT_PLT].address);
    put_tag(DT_JMPREL, parts[JMPREL].address);
    put_tag(DT_PLTRELSZ, parts[JMPREL].size);
    put_tag(DT_PLTREL, DT_RELA);
  }
  if ((is_now && !has(NOW_IGNORED)) || has(ALWAYS_NOW))
    put_tag(has(NOW_BY_OLD_TAG) ? DT_BIND_NOW : DT_FLAGS, has(NOW_BY_OLD_TAG) ? 0 : DF_BIND_NOW);
  put_tag(DT_NULL, 0);
}

static void put_everything(void) {
  for (Part *part = parts; part < parts + PARTS; part++)
    part->size = 0, part->bytes = calloc(MOST_BYTES, 1);
  put_sections();
  put_copies();
  put_got();
  int needs_header = is_dynamic() && has(EMPTY_TABLES);
  EACH_GLOBAL(g) needs_header |= has_lazy_entry(g);
  if (needs_header)
    put_plt_header();
  EACH_GLOBAL(g) if (g->has_entry) put_plt_entry(g);
  each_relocation(relocate);
  if (!is_dynamic())
    return;
  if (interpreter)
    put(INTERP, interpreter, strlen(interpreter) + 1);
  put_name("");
  put_dynamic_symbols();
  if (!has(ONLY_GNU_HASH))
    put_sysv_hash();
  if (!has(ONLY_SYSV_HASH))
    put_gnu_hash();
  put_tags();
  give_symbols_their_sections();
}

/* The file. An address is always `base` plus the offset in it. */

static void choose_addresses(void) {
  base = has(OWN_BASE) ? 0x8048000 : moves() ? 0 : 0x400000;
  Elf64_Addr next = base + HEADER_ROOM;
  for (int part = 0; part < PARTS; part++) {
    int starts_segment = (part == TEXT || part == DATA) && !has(ONE_SEGMENT);
    parts[part].address = round_up(next, starts_segment ? PAGE : 32);
    next = next_in(part);
  }
}

static Elf64_Phdr *add_header(Elf64_Ehdr *header, int type, int flags, Elf64_Addr from, size_t size) {
  Elf64_Phdr *p = (Elf64_Phdr *)(header + 1) + header->e_phnum++;
  *p = (Elf64_Phdr){type, flags, from - base, from, from, size, size, type == PT_LOAD ? PAGE : 8};
  return p;
}

static void add_load(Elf64_Ehdr *header, int flags, Elf64_Addr from, int last) {
  if (next_in(last) == from)
    return;
  Elf64_Phdr *p = add_header(header, PT_LOAD, flags, from, next_in(last) - from);
  if (last == BSS)
    p->p_filesz -= parts[BSS].size;
}

static void add_program_headers(Elf64_Ehdr *header) {
  Elf64_Phdr *own = NULL;
  if (!is_shared && !has(NO_PHDR))
    own = add_header(header, PT_PHDR, PF_R, base + sizeof *header, 0);
  if (parts[INTERP].size)
    add_header(header, PT_INTERP, PF_R, parts[INTERP].address, parts[INTERP].size);
  if (has(ONE_SEGMENT)) {
    add_load(header, PF_R | PF_W | PF_X, base, BSS);
  } else {
    add_load(header, PF_R, base, RODATA);
    add_load(header, PF_R | PF_X, parts[TEXT].address, PLT);
    add_load(header, PF_R | PF_W, parts[DATA].address, BSS);
  }
  if (is_dynamic())
    add_header(header, PT_DYNAMIC, PF_R | PF_W, parts[DYNAMIC].address, parts[DYNAMIC].size);
  if (!has(NO_STACK_HEADER))
    *add_header(header, PT_NULL, 0, base, 0) = (Elf64_Phdr){PT_GNU_STACK, PF_R | PF_W};
  if (own)
    own->p_filesz = own->p_memsz = header->e_phnum * sizeof *own;
  if (own && has(WRONG_PHDR_OFFSET))
    own->p_offset = 0;
}

/* Returns the new size of the file. */
static size_t add_section_headers(char *image, size_t names) {
  Elf64_Shdr sections[PARTS + 2] = {0};
  char *name = stpcpy(image + names + 1, ".shstrtab") + 1;
  for (int i = 0; i < PARTS; i++) {
    Part *part = &parts[i];
    if (!part->size)
      continue;
    int flags = SHF_ALLOC | (i >= DATA ? SHF_WRITE : i >= TEXT ? SHF_EXECINSTR : 0);
    sections[section_index(i)] = (Elf64_Shdr){
        name - (image + names), part->type, flags, part->address, part->address - base, part->size,
        part->link ? section_index(part->link) : 0, i == DYNSYM, 32, part->entry_size};
    name = stpcpy(name, part->name) + 1;
  }
  Elf64_Ehdr *header = (Elf64_Ehdr *)image;
  header->e_shstrndx = section_index(PARTS);
  sections[header->e_shstrndx] = (Elf64_Shdr){1, SHT_STRTAB, 0, 0, names, name - (image + names)};
  header->e_shnum = header->e_shstrndx + 1;
  header->e_shentsize = sizeof *sections;
  header->e_shoff = round_up(name - image, 8);
  memcpy(image + header->e_shoff, sections, sizeof sections);
  return header->e_shoff + header->e_shnum * sizeof *sections;
}

static void write_output(void) {
  size_t size = parts[BSS].address - base;
  char *image = calloc(size + PAGE, 1);
  for (Part *part = parts; part < parts + BSS; part++)
    memcpy(image + (part->address - base), part->bytes, part->size);
  Elf64_Ehdr *header = (Elf64_Ehdr *)image;
  *header = (Elf64_Ehdr){{ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                         moves() ? ET_DYN : ET_EXEC, EM_X86_64, EV_CURRENT,
                         .e_entry = is_shared ? 0 : address_of(global("_start")),
                         .e_phoff = sizeof *header, .e_phentsize = sizeof(Elf64_Phdr),
                         .e_ehsize = has(WRONG_HEADER_SIZE) ? sizeof(Elf32_Ehdr) : sizeof *header};
  add_program_headers(header);
  if (!has(NO_SECTION_HEADERS))
    size = add_section_headers(image, size);
  int file = open(output, O_WRONLY | O_CREAT | O_TRUNC, 0755);
  if (file < 0 || write(file, image, size) != (long)size)
    fail("cannot write", output);
}

static void read_arguments(char **word) {
  for (; *word; word++) {
    if (!strcmp(*word, "-pie")) {
      is_pie = 1;
    } else if (!strcmp(*word, "-shared")) {
      is_shared = 1;
    } else if (**word != '-') {
      long size;
      char *bytes = read_file(*word, &size);
      if (((Elf64_Ehdr *)bytes)->e_type == ET_DYN)
        add_library(bytes, *word);
      else
        add_object(read_object(bytes, size, *word));
    } else if (!word[1]) {
      fail("no value for", *word);
    } else if (!strcmp(*word, "-o")) {
      output = *++word;
    } else if (!strcmp(*word, "-soname")) {
      soname = *++word;
    } else if (!strcmp(*word, "-dynamic-linker")) {
      interpreter = *++word;
    } else if (!strcmp(*word, "-z")) {
      is_now = !strcmp(*++word, "now");
      is_lazy = !strcmp(*word, "lazy");
    } else {
      fail("unknown option", *word);
    }
  }
}

int main(int argc, char **argv) {
  read_arguments(argv + 1);
  int may_stay_open = is_shared ? !has(LIBRARY_UNDEFINED_REFUSED) : has(UNDEFINED_IMPORTED);
  EACH_GLOBAL(g) if (g->needed && !g->object && !g->imported && !may_stay_open)
    fail("undefined symbol", g->name);
  each_relocation(scan);
  number_dynamic_symbols();
  put_everything();
  choose_addresses();
  put_everything();
  write_output();
  return 0;
}
