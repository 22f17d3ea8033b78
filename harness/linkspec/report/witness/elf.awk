# Queries about the ELF file named by the variable `file`, answered with readelf, objdump and od.
# Numbers are signed, and exact up to 2^53. A run-time value is a string such as "8 module": a number,
# and a term that says what it counts from. The term is "" (nothing), "module" (the load base), "tls"
# (the module's TLS block), "ifunc" (the value is what the resolver at that address returns),
# "import NAME" (the symbol as the loader finds it), or "! TEXT" (the value is invalid, and why).
# A place has the same form, with the index of an output section as its term.

function is(actual, allowed,  choices, n, i, wanted) {
  n = split(allowed, choices, "\n")
  for (i = 1; i <= n; i++) wanted = wanted (i > 1 ? ", or " : "") choices[i]
  print "  expected: " wanted "\n  actual:   " actual
  for (i = 1; i <= n; i++) if (actual "" == choices[i] "") exit 0
  exit 1
}

function is_not(actual, forbidden) {
  print "  expected: anything but " forbidden "\n  actual:   " actual
  exit (actual "" == forbidden "")
}

function either(one, other) { return one "\n" other }

function cannot_tell(why) { print "  " why; exit 125 }

function yes(condition) { return condition ? "yes" : "no" }

# Hexadecimal digits as a number. With `is_signed`, or with 16 of them, the top bit is a sign.
function number(digits, is_signed,  n, i, digit, is_negative) {
  sub(/^0x/, "", digits)
  is_negative = (is_signed || length(digits) == 16) && digits ~ /^[89a-f]/
  for (i = 1; i <= length(digits); i++) {
    digit = index("0123456789abcdef", substr(digits, i, 1)) - 1
    n = 16 * n + (is_negative ? 15 - digit : digit)
  }
  return is_negative ? -n - 1 : n + 0
}

function literal(text) {
  if (sub(/^-/, "", text)) return -literal(text)
  return text ~ /^0x/ ? number(text) : text + 0
}

function remainder(n, divisor) { return n % divisor + (n % divisor < 0 ? divisor : 0) }

function hex(n,  digits) {
  if (WORD == 4) n = remainder(n, 2 ^ 32)
  if (n < 0) return "-" hex(-n)
  do { digits = substr("0123456789abcdef", n % 16 + 1, 1) digits; n = int(n / 16) } while (n)
  return "0x" digits
}

function load(  command, part, n, i, table, rows, group_name, library) {
  CONVFMT = OFMT = "%.0f"
  command = "readelf -W -h -S -g -l -d -r -s -V \"$file\""
  while ((command | getline) > 0) {
    if (/^[A-Z]/) part = $0
    if (/^  Class:/) WORD = /ELF64/ ? 8 : 4
    else if (/^  Type:/ && !TYPE) TYPE = $2
    else if (/^  Machine:/) MACHINE = $0
    else if (/^  Entry point/) ENTRY = number($NF)
    else if (/^  Start of program headers/) HEADERS = $5
    else if (part ~ /^Section Header/ && sub(/^ *\[ *[0-9]+\]/, "")) {
      n = SECTIONS++
      for (i = 2; i < NF && (length($i) != 2 * WORD || $i ~ /[^0-9a-f]/); i++) continue
      SECTION[n, "name"] = $1; SECTION[n, "type"] = $2; SECTION[n, "address"] = number($i)
      SECTION[n, "size"] = number($(i + 2)); SECTION[n, "info"] = $(NF - 1)
      SECTION[n, "link"] = $(NF - 2); SECTION[n, "align"] = $NF; SECTION[n, "is_loaded"] = $(i + 4) ~ /A/
      SECTION[n, "offset"] = number($(i + 1)); SECTION[n, "flags"] = $(i + 4) ~ /^[0-9]/ ? "" : $(i + 4)
      if ($2 ~ /^REL/) table[SECTION[n, "offset"]] = n
    } else if (/^COMDAT group/) { group_name = $(NF - 3); gsub(/[][]/, "", group_name) }
    else if (part ~ /^COMDAT/ && /^ +\[ *[0-9]+\]/) { gsub(/[][]/, " "); GROUP[$1] = group_name }
    else if (part ~ /^Program Header/ && $2 ~ /^0x/) {
      n = ++SEGMENTS
      P_TYPE[n] = $1; P_OFFSET[n] = number($2); P_START[n] = number($3); P_STORED[n] = number($5)
      P_END[n] = P_START[n] + number($6); P_ALIGN[n] = number($NF); P_PHYSICAL[n] = number($4)
      for (i = 7; i < NF; i++) P_FLAGS[n] = P_FLAGS[n] $i
      SEGMENT[$1] = n
    } else if (part ~ /^Dynamic section/ && $1 ~ /^0x/) {
      n = substr($2, 2, length($2) - 2)
      sub(/^[^)]*\) *([^:[]*: )?\[?/, ""); sub(/\]$/, "")
      i = n in TAG ? TAG[n] " " : ""; TAG[n] = i $0
    } else if (/^Relocation section/) rows = table[number($(NF - 3))]
    else if (part ~ /^Relocation section/ && $3 ~ /^R_/ && $3 !~ /_NONE$/) load_relocation(rows)
    else if (part ~ /^Symbol table/ && $1 ~ /^[0-9]+:$/) load_symbol(part ~ /\.dynsym/)
    else if (part ~ /^Version needs/ && $4 == "File:") library = $5
    else if (part ~ /^Version needs/ && $2 == "Name:") LIBRARY["(" $NF ")"] = library
  }
  close(command)
  if (!WORD) cannot_tell("readelf cannot read the file")
  if ("RELR" in TAG) load_relr(number(TAG["RELR"]), TAG["RELRSZ"] + 0)
  if (ENVIRON["symbols"] != "") load_unstripped()
}

# Takes .symtab from the file named by `symbols`, which is the same link without stripping.
function load_unstripped(  command, n, part, loads) {
  for (n = 1; n <= SYMBOLS; n++) if (S[n, "table"] == ".symtab") S[n, "table"] = "stripped"
  for (n = 1; n <= SEGMENTS; n++) if (P_TYPE[n] == "LOAD") loads[P_START[n], P_END[n]] = 1
  command = "readelf -W -l -s \"$symbols\""
  while ((command | getline) > 0) {
    if (/^[A-Z]/) part = $0
    if (part ~ /^Program Header/ && $1 == "LOAD" && !((number($3), number($3) + number($6)) in loads))
      cannot_tell("without stripping, the link has another layout")
    if (part ~ /^Symbol table '\.symtab/ && $1 ~ /^[0-9]+:$/) load_symbol(0)
  }
  close(command)
}

function load_relocation(table,  n, symbol, has_addend, addend) {
  symbol = number(substr($2, 1, WORD == 8 ? 8 : 6)); has_addend = SECTION[table, "type"] == "RELA"
  if (has_addend) addend = ($(NF - 1) == "-" || sub(/^-/, "", $NF) ? -1 : 1) * number($NF)
  if (!SECTION[table, "is_loaded"]) {  # A record that -r or --emit-relocs has kept.
    n = ++RECORDS; K_PLACE[n] = value(number($1), SECTION[table, "info"]); K_TYPE[n] = $3; K_SYMBOL[n] = symbol
    if (has_addend) K_ADDEND[n] = addend
    if (TYPE != "REL") return
  }
  n = add_relocation(number($1), $3); R_SYMBOL[n] = symbol; R_NAME[n] = $5
  if (has_addend) R_ADDEND[n] = addend
}

function add_relocation(place, type,  n) {
  n = ++RELOCATIONS; R_PLACE[n] = place; R_TYPE[n] = type
  if (place in PATCH) TWICE[place] = R_TYPE[PATCH[place]] " and " type " at " hex(place)
  return PATCH[place] = n
}

# An even word is an address, and an odd one is a bitmap of the words that follow.
function load_relr(address, size,  end, place, digits, bit) {
  for (end = address + size; address < end; address += WORD) {
    digits = little_endian(address, WORD)
    if (digits ~ /[02468ace]$/) { place = number(digits); add_relocation(place, "RELR"); continue }
    for (bit = 1; bit < 8 * WORD; bit++) {
      place += WORD
      if (int(number(substr(digits, 2 * WORD - int(bit / 4), 1)) / 2 ^ (bit % 4)) % 2)
        add_relocation(place, "RELR")
    }
  }
}

function load_symbol(is_dynamic,  n) {
  if ($4 == "<OS") sub(/<OS specific>: 10/, "IFUNC")
  sub(/<OS specific>: 10/, "UNIQUE"); sub(/ \[[^]]*\] /, " ")
  n = ++SYMBOLS
  S[n, "index"] = $1 + 0; S[n, "table"] = is_dynamic ? ".dynsym" : ".symtab"; HAS_TABLE[S[n, "table"]] = 1
  S[n, "number"] = number($2); S[n, "size"] = literal($3); S[n, "type"] = $4; S[n, "bind"] = $5
  S[n, "visibility"] = $6; S[n, "section"] = $7; S[n, "name"] = $8; S[n, "version"] = $9
  S[n, "scope"] = $5 == "LOCAL" || $6 ~ /HIDDEN|INTERNAL/ ? "local" : "global and visible"
  if (is_dynamic) DYNSYM[$1 + 0] = n
  else SYMTAB[$1 + 0] = n
}

# A thread-local symbol's value counts from the start of the TLS segment.
function symbol_address(n) {
  return S[n, "number"] + (S[n, "type"] == "TLS" && "TLS" in SEGMENT ? P_START[SEGMENT["TLS"]] : 0)
}

# The field `which` of each symbol with this name. `f@*` matches `f` with any version or with none.
function symbols(table, name, which, is_defined,  n, any_version, own, answer, seen, all) {
  if (table == ".symtab" && !(table in HAS_TABLE)) cannot_tell("there is no .symtab")
  any_version = sub(/@\*$/, "", name)
  for (n = 1; n <= SYMBOLS; n++) {
    own = S[n, "name"]
    if (any_version) sub(/@.*/, "", own)
    if (own != name || S[n, "table"] != table || (S[n, "section"] != "UND") != is_defined) continue
    if (table == ".dynsym" && is_defined && S[n, "bind"] == "LOCAL") continue
    answer = which == "value" ? hex(symbol_address(n)) : S[n, which]
    if (!seen[answer]++) all = all (all == "" ? "" : " and ") answer
  }
  return all == "" ? "none" : all
}

function defined(table, name, which) { return symbols(table, name, which, 1) }

function undefined(table, name, which) { return symbols(table, name, which, 0) }

# The sh_info of a symbol table must be the number of its local symbols, which must come first.
function misordered_symbol(  n, is_early) {
  for (n = 1; n <= SYMBOLS; n++) {
    is_early = S[n, "index"] < section(S[n, "table"], "info") + 0
    if (is_early != (S[n, "bind"] == "LOCAL")) return S[n, "bind"] " symbol " S[n, "index"] " of " S[n, "table"]
  }
  return "none"
}

# The first dynamic symbol that other modules may look up, and that a hash table does not lead to.
function unhashed_symbol(  i, n, name) {
  for (i = 1; i < 256; i++) CHARACTER[sprintf("%c", i)] = i
  for (i = 1; i in DYNSYM; i++) {
    n = DYNSYM[i]; name = S[n, "name"]; sub(/@.*/, "", name)
    if (S[n, "bind"] == "LOCAL" || S[n, "section"] == "UND" && !S[n, "number"]) continue
    if (!("GNU_HASH" in TAG || "HASH" in TAG)) return name ", as there is no table"
    if ("GNU_HASH" in TAG && !in_gnu_hash(name, i, number(TAG["GNU_HASH"]))) return name " in DT_GNU_HASH"
    if ("HASH" in TAG && !in_sysv_hash(name, i, number(TAG["HASH"]))) return name " in DT_HASH"
  }
  return "none"
}

function word32(address) { return number(little_endian(address, 4)) }

function has_bit(address, bit) { return int(number(bytes(address + int(bit / 8), 1)) / 2 ^ (bit % 8)) % 2 }

function in_gnu_hash(name, wanted, table,  hash, i, count, bits, filter, buckets, chains, link) {
  for (hash = 5381; i++ < length(name); ) hash = (33 * hash + CHARACTER[substr(name, i, 1)]) % 2 ^ 32
  if (!(count = word32(table)) || !word32(table + 8)) return 0
  bits = 8 * WORD; filter = table + 16 + WORD * (int(hash / bits) % word32(table + 8))
  if (!has_bit(filter, hash % bits) || !has_bit(filter, int(hash / 2 ^ word32(table + 12)) % bits)) return 0
  buckets = table + 16 + WORD * word32(table + 8); chains = buckets + 4 * (count - word32(table + 4))
  for (i = word32(buckets + 4 * (hash % count)); i && i <= wanted; i++) {
    link = word32(chains + 4 * i)
    if (i == wanted || link % 2) return i == wanted && int(link / 2) == int(hash / 2)
  }
  return 0
}

function in_sysv_hash(name, wanted, table,  hash, i, bit, count, steps) {
  while (i++ < length(name)) {
    hash = 16 * hash + CHARACTER[substr(name, i, 1)]
    for (bit = 16; bit < 256; bit *= 2)  # The top four bits are XORed into bits 4 to 7.
      if (int(hash / (bit * 2 ^ 24)) % 2) hash += int(hash / bit) % 2 ? -bit : bit
    hash %= 2 ^ 28
  }
  if (!(count = word32(table))) return 0
  i = word32(table + 8 + 4 * (hash % count))
  while (i && i != wanted && steps++ < SYMBOLS) i = word32(table + 8 + 4 * (count + i))
  return i == wanted
}

function at_least(n, least) { return n + 0 >= least ? "enough" : n }

function version_source(name,  n) {
  for (n = 1; n <= SYMBOLS; n++)
    if (S[n, "name"] == name && S[n, "version"] in LIBRARY) return LIBRARY[S[n, "version"]]
  return "none"
}

# The address of a symbol of .symtab, plus an offset. It leaves the symbol's section in AT_SECTION.
function at(name, offset,  n) {
  for (n = 1; n <= SYMBOLS; n++)
    if (S[n, "name"] == name && S[n, "table"] == ".symtab" && S[n, "section"] != "UND") {
      AT_SECTION = S[n, "section"]
      return symbol_address(n) + offset
    }
  cannot_tell("the symbol " name " is not in .symtab")
}

function group(address) { return AT_SECTION in GROUP ? GROUP[AT_SECTION] : "none" }

# The place of the address that `at`, `in_fde` or `in_cie` has just returned.
function located(address) { return value(address, AT_SECTION) }

function in_section(name, address,  n) {
  for (n = 1; n < SECTIONS; n++) if (SECTION[n, "name"] == name) return value(address, n)
  cannot_tell("there is no section " name)
}

function at_address(address,  n, offset) {
  for (n = SECTIONS - 1; n; n--) {
    offset = address - SECTION[n, "address"]
    if (SECTION[n, "is_loaded"] && 0 <= offset && offset <= SECTION[n, "size"]) return value(address, n)
  }
  return broken(hex(address) ", which is in no section")
}

function header_of(place, which) { return SECTION[term(place), which] }

function has_flag(place, letter) { return yes(index(header_of(place, "flags"), letter)) }

function show_place(place) {
  if (term(place) ~ /^!/) return show(place)
  if (TYPE != "REL" && header_of(place, "is_loaded")) return hex(place + 0)
  return "offset " hex(place + 0) " in section " term(place) ", " header_of(place, "name")
}

# The bytes at a place, as hexadecimal digits. A compressed section is decompressed.
function section_bytes(place, size,  command, first, digits) {
  if (term(place) ~ /^!/) return "not bytes: " show(place)
  command = "readelf -z -x " term(place) " \"$file\""
  while ((command | getline) > 0)
    if ($1 ~ /^0x/ && number($1) + 16 > place + 0 && number($1) < place + size) {
      if (digits == "") first = number($1)
      digits = digits substr($0, length($1) + 4, 35)
    }
  close(command); gsub(/ /, "", digits)
  digits = first > place + 0 ? "" : substr(digits, 2 * (place - first) + 1, 2 * size)
  return length(digits) == 2 * size ? digits : "not inside " header_of(place, "name")
}

function contents_of(place, pattern) { return masked(section_bytes(place, length(pattern) / 2), pattern) }

function first_bytes(name, size) { return section(name, "size") + 0 ? section_bytes(in_section(name, section(name, "address")), size) : "none" }

function stored(place, size, is_signed,  digits) {
  if ((digits = section_bytes(place, size)) ~ /^not/) cannot_tell(show_place(place) " cannot be read")
  return number(reversed(digits), is_signed)
}

# The number of the record for a place, or 0. One of this type is preferred, as there may be several.
function record(place, type,  n, found) {
  for (n = 1; n <= RECORDS; n++)
    if (K_PLACE[n] == place && K_SYMBOL[n] && (!found || K_TYPE[n] == type)) found = n
  return found + 0
}

function record_type(place, type,  n) { return (n = record(place, type)) ? K_TYPE[n] : "none" }

function record_symbol(place, type,  n, name) {
  if (!(n = record(place, type))) return "none"
  name = S[SYMTAB[K_SYMBOL[n]], "name"]; sub(/@.*/, "", name)
  return name (n in K_ADDEND ? " " K_ADDEND[n] : "")
}

# The place of a record's symbol, plus its addend. A section's symbol stands for that section's start.
function goal_of(n,  symbol, home) {
  symbol = SYMTAB[K_SYMBOL[n]]; home = S[symbol, "section"]
  if (home !~ /^[0-9]/) return broken("`" S[symbol, "name"] "`, which is in no section")
  return value((S[symbol, "type"] == "SECTION" ? SECTION[home, "address"] : symbol_address(symbol)) + (n in K_ADDEND ? K_ADDEND[n] : 0), home)
}

function record_goal(place, type,  n) { return (n = record(place, type)) ? goal_of(n) : broken("no record") }

function misplaced_record(  n, offset) {
  for (n = 1; n <= RECORDS; n++) {
    offset = K_PLACE[n] - header_of(K_PLACE[n], "address")
    if (header_of(K_PLACE[n], "flags") !~ /C/ && K_SYMBOL[n] && (offset < 0 || offset > header_of(K_PLACE[n], "size")))
      return K_TYPE[n] " at " hex(K_PLACE[n] + 0) ", for " header_of(K_PLACE[n], "name")
  }
  return "none"
}

# The position of the first dynamic relocation against a name, other than that of a PLT slot.
function first_relocation(symbol,  n, name) {
  for (n = 1; n <= RELOCATIONS; n++) {
    name = R_NAME[n]; sub(/@.*/, "", name); sub(/\(\)$/, "", name)
    if (name == symbol && R_TYPE[n] !~ /_SLOT$/) return n
  }
  return "none"
}

function has_relocation(type, symbol,  n, name) {
  for (n = 1; n <= RELOCATIONS; n++) {
    name = R_NAME[n]; sub(/@.*/, "", name)
    if ((type == "" || R_TYPE[n] == type) && (symbol == "" || name == symbol)) return "yes"
  }
  return "no"
}

function section(name, which,  n) {
  for (n = 1; n < SECTIONS; n++) if (SECTION[n, "name"] == name) return SECTION[n, which]
  return "none"
}

# The "start", the "end" or the "load address" of a section.
function section_address(name, kind,  n, offset) {
  if (section(name, "name") == "none") cannot_tell("there is no section " name)
  if (kind != "load address") return section(name, "address") + (kind == "end" ? section(name, "size") : 0)
  for (n = 1; n <= SEGMENTS; n++) {
    offset = section(name, "offset") - P_OFFSET[n]
    if (P_TYPE[n] == "LOAD" && 0 <= offset && offset < P_STORED[n]) return P_PHYSICAL[n] + offset
  }
  cannot_tell("no segment stores " name)
}

# Addresses are compared as unsigned numbers, so a negative one lies above all others.
function is_at_most(a, b) { return (a < 0) == (b < 0) ? a <= b : b < 0 }

function within(n, low, high) {
  if (WORD == 4 && low < 0) n -= 2 ^ 32
  return is_at_most(low, n) && is_at_most(n, high) ? "yes" : "no: " hex(n)
}

function segment(type) { return type in SEGMENT ? P_FLAGS[SEGMENT[type]] : "none" }

function segment_start(type) {
  if (!(type in SEGMENT)) cannot_tell("there is no PT_" type)
  return P_START[SEGMENT[type]]
}

function segment_align(type) { return type in SEGMENT ? P_ALIGN[SEGMENT[type]] : 0 }

function base_is_aligned(align,  n) {
  for (n = 1; n <= SEGMENTS; n++) if (P_TYPE[n] == "LOAD" && P_ALIGN[n] >= align) return "yes"
  return yes(TYPE == "EXEC")
}

function bad_segment(fault,  n, end, own, is_bad) {
  for (n = 1; n <= SEGMENTS; n++) {
    own = load_at(P_START[n])
    if (fault == "size") is_bad = P_STORED[n] > P_END[n] - P_START[n]
    else if (P_TYPE[n] == "LOAD") { is_bad = fault == "order" && P_START[n] < end; end = P_END[n] }
    else if (fault == "offset" && P_STORED[n] && P_TYPE[n] ~ /^(PHDR|INTERP|DYNAMIC|NOTE|TLS|GNU_EH_FRAME|GNU_PROPERTY)$/)
      is_bad = !own || P_START[n] - P_OFFSET[n] != P_START[own] - P_OFFSET[own]
    if (is_bad) return "PT_" P_TYPE[n] " at " hex(P_START[n])
  }
  return "none"
}

# The first note whose digits start like the pattern, as a reader of PT_NOTE finds it. In a relocatable
# object, the sections are read.
function note(pattern,  n, found) {
  for (n = 1; n <= SEGMENTS && found == ""; n++)
    if (P_TYPE[n] == "NOTE") found = note_in(file_bytes(P_OFFSET[n], P_STORED[n]), P_ALIGN[n], pattern)
  for (n = 1; n < SECTIONS && found == "" && TYPE == "REL"; n++)
    if (SECTION[n, "type"] == "NOTE")
      found = note_in(file_bytes(SECTION[n, "offset"], SECTION[n, "size"]), SECTION[n, "align"], pattern)
  return found
}

function note_in(digits, align, pattern,  size) {
  align = align == 8 ? 8 : 4
  for (; length(digits) >= 24; digits = substr(digits, 2 * round_up(size, align) + 1)) {
    size = round_up(12 + word_in(digits, 0), align) + word_in(digits, 4)
    if (2 * size > length(digits)) break
    if (masked(digits, pattern) == pattern "") return substr(digits, 1, 2 * size)
  }
  return ""
}

function round_up(n, align) { return n + remainder(-n, align) }

function word_in(digits, offset) { return number(reversed(substr(digits, 2 * offset + 1, 8))) }

function has_note(pattern) { return yes(note(pattern) != "") }

# The value of a GNU property, or 0.
function property(type,  digits, offset) {
  digits = note("04000000........05000000474e5500")
  for (offset = 16; 2 * offset < length(digits); offset += 8 + round_up(word_in(digits, offset + 4), WORD))
    if (word_in(digits, offset) == type) return word_in(digits, offset + 4) ? word_in(digits, offset + 8) : 1
  return 0
}

function common_bits(a, b,  bit, both) {
  for (bit = 1; bit <= a; bit *= 2) if (int(a / bit) % 2 && int(b / bit) % 2) both += bit
  return both + 0
}

function dynamic_value(name,  i, own) {
  for (i = 1; i in DYNSYM; i++) {
    own = S[DYNSYM[i], "name"]; sub(/@.*/, "", own)
    if (own == name) return S[DYNSYM[i], "number"]
  }
  return 0
}

# What a symbol's PLT slot holds before it is bound. 0 if it is not bound lazily.
function lazy_target(symbol,  n, name) {
  for (n = 1; n <= RELOCATIONS && !binds_now(); n++) {
    name = R_NAME[n]; sub(/@.*/, "", name)
    if (name == symbol && R_TYPE[n] ~ /_SLOT$/) return number(little_endian(R_PLACE[n], WORD))
  }
  return 0
}

function missing_pad(is_claimed, v, pads,  first) {
  if (!is_claimed || !is_stub(v) || index(pads, first = bytes(v + 0, 4))) return "none"
  return "the code at " hex(v + 0) " starts with " first
}

# Whether gcc's file of LTO resolutions has one that matches for this name, in this object or in any.
function was_told(path, object, name, resolution,  status, own, found) {
  while ((status = getline < path) > 0)
    if (NF == 2) own = $1
    else if ($4 == name && (object == "" || own == object) && $3 ~ resolution) found = 1
  if (status < 0) cannot_tell("there is no " path)
  return yes(found)
}

function tag(name) { return name in TAG ? TAG[name] : "none" }

function has_word(name, wanted) { return yes(index(" " tag(name) " ", " " wanted " ")) }

function file_type() { return TYPE }

function entry_point() { return hex(ENTRY) }

# The number of the PT_LOAD that holds an address, or 0. Given a page size, any that maps its page.
function load_at(address, page,  n) {
  if (!page) page = 1
  for (n = SEGMENTS; n; n--)
    if (P_TYPE[n] == "LOAD" && P_START[n] - P_START[n] % page <= address && address - address % page < P_END[n])
      return n
  return 0
}

function allows(address, flag) { return yes(index(P_FLAGS[load_at(address)], flag)) }

function headers_loaded(  n) {
  for (n = 1; n <= SEGMENTS; n++)
    if (P_TYPE[n] == "LOAD" && P_OFFSET[n] <= HEADERS && HEADERS < P_OFFSET[n] + P_STORED[n]) return "yes"
  return "no"
}

function lone_interpreter() { return yes("INTERP" in SEGMENT && !("DYNAMIC" in SEGMENT)) }

function misplaced_segment(page,  n) {
  for (n = 1; n <= SEGMENTS; n++)
    if (P_TYPE[n] == "LOAD" && P_STORED[n] && (P_START[n] - P_OFFSET[n]) % page) return hex(P_START[n])
  return "none"
}

# A name such as _end may lie a little beyond the last segment.
function position(address,  n, is_after, is_before) {
  if (address ~ /^not/) return address
  for (n = 1; n <= SEGMENTS; n++)
    if (P_TYPE[n] == "LOAD") {
      is_after += address >= P_START[n] - P_START[n] % 4096
      is_before += address <= P_END[n] + 2 * P_ALIGN[n] + 4096
    }
  return is_after && is_before ? "in the image" : hex(address)
}

# A loader rounds both ends of PT_GNU_RELRO down to a page.
function is_protected(address, page,  n) {
  if (!("GNU_RELRO" in SEGMENT)) return "no"
  n = SEGMENT["GNU_RELRO"]
  return yes(P_START[n] - P_START[n] % page <= address && address < P_END[n] - P_END[n] % page)
}

function unmapped_relro(page,  n, address) {
  if (!("GNU_RELRO" in SEGMENT)) return "none"
  n = SEGMENT["GNU_RELRO"]
  if (P_END[n] < P_START[n]) return "a size of " hex(P_END[n] - P_START[n])
  for (address = P_START[n] - P_START[n] % page; address + page <= P_END[n]; address += page)
    if (!load_at(address, page)) return "the page at " hex(address)
  return "none"
}

function binds_now() { return "BIND_NOW" in TAG || (tag("FLAGS") tag("FLAGS_1")) ~ /NOW/ }

# A GOT entry that the loader fills at start-up, and that RELRO leaves writable.
function writable_slot(page,  n) {
  for (n = 1; n <= RELOCATIONS; n++)
    if ((R_TYPE[n] ~ /GLOB_DAT$/ || R_TYPE[n] ~ /_SLOT$/ && binds_now()) && is_protected(R_PLACE[n], page) == "no")
      return "that of " R_NAME[n] " at " hex(R_PLACE[n])
  return "none"
}

function has_textrel() { return "TEXTREL" in TAG || tag("FLAGS") ~ /TEXTREL/ }

function needless_textrel(  n) {
  for (n = 1; n <= RELOCATIONS; n++) if (allows(R_PLACE[n], "W") == "no") return "no"
  return yes(has_textrel())
}

function bad_relocation(fault,  n, place) {
  for (n = 1; n <= RELOCATIONS; n++) {
    place = R_PLACE[n]
    if (fault == "twice" && place in TWICE && R_TYPE[n] !~ /_COPY$/) return TWICE[place]
    if (fault == "outside" && !load_at(place) || fault == "text" && !has_textrel() && allows(place, "W") == "no")
      return R_TYPE[n] " at " hex(place)
  }
  return "none"
}

function eager_in_jmprel(  command, in_table, found) {
  if (binds_now()) return "none"
  found = "none"; command = "readelf -W -D -r \"$file\""
  while ((command | getline) > 0)
    if (/relocation section/) in_table = /PLT/
    else if (in_table && $3 ~ /^R_/ && $3 !~ /_SLOT$|IRELATIVE$|TLS_?DESC$/) found = $3
  close(command)
  return found
}

# Reads the range of code that each FDE describes, by the FDE's address.
function load_frames(  command, ends, place, in_eh_frame) {
  command = "readelf -W --debug-dump=frames \"$file\""
  while ((command | getline) > 0)
    if (/^Contents of/) in_eh_frame = /\.eh_frame/
    else if (in_eh_frame && $4 == "FDE" && split($6, ends, /=|\.\./) == 3) {
      place = section(".eh_frame", "address") + number($1)
      FDE_START[place] = number(ends[2]); FDE_END[place] = number(ends[3])
    }
  close(command)
}

# The address of the FDE for the function at a place. In a relocatable object, a record leads to it.
function fde_address(function_place,  place, n) {
  if (TYPE == "REL") {
    for (n = 1; n <= RECORDS; n++) {
      if (header_of(K_PLACE[n], "name") != ".eh_frame") continue
      place = n in K_ADDEND ? goal_of(n) : plus(goal_of(n), stored(K_PLACE[n], 4, 1))
      if (place == function_place) return K_PLACE[n] - 8
    }
    return "none"
  }
  load_frames()
  for (place in FDE_START)
    if (FDE_START[place] <= function_place + 0 && function_place + 0 < FDE_END[place]) return place + 0
  return "none"
}

function fde(function_place,  address) {
  return (address = fde_address(function_place)) == "none" ? "none" : "the FDE at " hex(address)
}

# An address in a function's FDE. Like `at`, it leaves the section in AT_SECTION.
function in_fde(function_place, offset,  address) {
  if ((address = fde_address(function_place)) == "none") cannot_tell("no FDE describes " show_place(function_place))
  AT_SECTION = term(in_section(".eh_frame", 0))
  return address + offset
}

function in_cie(function_place, offset,  pointer) {
  pointer = in_fde(function_place, 4)
  return pointer - stored(located(pointer), 4) + offset
}

function signed32(digits) { return number(reversed(digits), 1) }

# What would make a binary search in .eh_frame_hdr miss a function's FDE.
function search_table_fault(  base, rows, i, start, before, place, listed) {
  base = segment_start("GNU_EH_FRAME"); load_frames()
  if (bytes(base, 4) != "011b033b") cannot_tell(".eh_frame_hdr has no table in the usual encoding")
  rows = bytes(base + 12, 8 * word32(base + 8))
  for (i = 1; i < length(rows); i += 16) {
    start = base + signed32(substr(rows, i, 8)); place = base + signed32(substr(rows, i + 8, 8))
    if (i > 1 && start < before) return hex(before) " is listed before " hex(start)
    listed[before = start] = place in FDE_START && FDE_START[place] == start && FDE_END[place] > start
  }
  for (place in FDE_START)
    if (FDE_END[place] > (start = FDE_START[place]) && allows(start, "E") == "yes" && !listed[start])
      return "the code at " hex(start) " is not listed with its FDE"
  return "none"
}

function order(first, second) {
  return first == "none" || second == "none" || first + 0 <= second + 0 ? "in order" : hex(first) " is after " hex(second)
}

function overlap(first, size, second, other_size) {
  if (first == "none" || second == "none") cannot_tell("a symbol is missing")
  first += 0; second += 0
  return first < second + other_size && second < first + size ? hex(first) " and " hex(second) : "none"
}

# Whether these bytes are in the section of this name, or with none, anywhere in the file.
function holds(wanted, name,  command, text, found) {
  if (name != "" && section(name, "name") == "none") return "no"
  if (name != "") command = "-j " section(name, "offset") " -N " section(name, "size")
  command = "od -An -v -tx1 " command " \"$file\""
  while (!found && (command | getline) > 0) {
    $1 = $1
    text = substr(text, length(text) > length(wanted) ? length(text) - length(wanted) : 1) " " $0
    found = index(text, " " wanted)
  }
  close(command)
  return yes(found)
}

# The bytes at an offset in the file, as hexadecimal digits.
function file_bytes(offset, size,  command, digits) {
  command = "od -An -v -tx1 -j " offset " -N " size " \"$file\""
  while ((command | getline) > 0) digits = digits $0
  close(command); gsub(/[ \t]/, "", digits)
  return digits
}

# The bytes that are loaded at an address.
function bytes(address, size,  n, left, digits) {
  if (!(n = load_at(address))) return "not loaded"
  left = P_START[n] + P_STORED[n] - address
  if (left > 0) digits = file_bytes(P_OFFSET[n] + address - P_START[n], size < left ? size : left)
  while (length(digits) < 2 * size) digits = digits "00"
  return digits
}

# The digits, masked like the pattern, in which a dot stands for any digit.
function masked(digits, pattern,  i, result) {
  if (digits ~ /^not/) return digits
  for (i = 1; i <= length(pattern); i++) result = result (substr(pattern, i, 1) == "." ? "." : substr(digits, i, 1))
  return result
}

function contents(address, pattern) {
  return address ~ /^not/ ? address : masked(bytes(address, length(pattern) / 2), pattern)
}

function reversed(digits,  i, result) {
  for (i = 1; i < length(digits); i += 2) result = substr(digits, i, 2) result
  return result
}

function little_endian(address, size,  digits) {
  if ((digits = bytes(address, size)) ~ /^not/) cannot_tell(hex(address) " is not loaded")
  return reversed(digits)
}

function value(n, kind) { return n " " kind }

function term(v) { return substr(v, index(v, " ") + 1) }

function plus(v, n) { return value(v + n, term(v)) }

function here(address) { return value(address, "module") }

function chosen_by(resolver) { return value(resolver, "ifunc") }

function thread_local(address) { return value(address - segment_start("TLS"), "tls") }

function imported(name) { sub(/@@/, "@", name); return value(0, "import " name) }

function broken(what) { return value(0, "! " what) }

# In a program at a fixed address, a number is an address too.
function is_address(v) { return term(v) == "module" || term(v) == "" && TYPE == "EXEC" }

function address_of(v) { return is_address(v) ? v + 0 : "not an address in the module: " show(v) }

function show(v,  kind) {
  kind = term(v)
  if (sub(/^! /, "", kind)) return kind
  if (sub(/^import /, "", kind)) return "`" kind "` as the loader finds it" (v + 0 ? ", plus " hex(v + 0) : "")
  if (kind == "ifunc") return "what the resolver at " hex(v + 0) " returns"
  if (kind == "tls") return "offset " hex(v + 0) " in the module's TLS block"
  return (kind == "module" && TYPE == "DYN" ? "the load base + " : "") hex(v + 0)
}

function low_bits(v, width) {
  return index(v, " ") && term(v) != "" ? show(v) : hex(width < 64 ? remainder(v + 0, 2 ^ width) : v + 0)
}

function definition(n) {
  if (S[n, "section"] == "ABS") return value(S[n, "number"], "")
  return value(S[n, "number"], S[n, "type"] == "IFUNC" ? "ifunc" : S[n, "type"] == "TLS" ? "tls" : "module")
}

function dynamic_symbol(name,  n) {
  for (n = 1; n <= SYMBOLS; n++)
    if (S[n, "table"] == ".dynsym" && imported(S[n, "name"]) == imported(name)) return n
  return 0
}

function export(name,  n) {
  return (n = dynamic_symbol(name)) && S[n, "section"] != "UND" ? definition(n) : broken("none")
}

function share_address(one, other) { return yes(is_address(export(one)) && export(one) == export(other)) }

function is_program() { return TYPE == "EXEC" || "INTERP" in SEGMENT || tag("FLAGS_1") ~ /PIE/ }

# What the loader binds a dynamic symbol to: this module's definition, unless it can be preempted.
function lookup(n,  is_private) {
  is_private = S[n, "bind"] == "LOCAL" || S[n, "visibility"] != "DEFAULT"
  is_private = is_private || is_program() || "SYMBOLIC" in TAG || tag("FLAGS") ~ /SYMBOLIC/
  return S[n, "section"] != "UND" && is_private ? definition(n) : imported(S[n, "name"])
}

# What a word holds once the loader has patched it. A lazy slot counts as bound.
function word(address,  n, type, addend) {
  if (!load_at(address)) return broken("the word at " hex(address) ", which is not loaded")
  if (!(address in PATCH)) return value(number(little_endian(address, WORD), 1), "")
  if (address in TWICE) return broken("a word that is patched by " TWICE[address])
  n = PATCH[address]; type = R_TYPE[n]
  if (TYPE == "EXEC" && !("INTERP" in SEGMENT) && type !~ /IRELATIVE$/)
    return broken("a word that " type " would patch, in a program that has no loader")
  if (n in R_ADDEND) addend = R_ADDEND[n]
  else if (type !~ /_SLOT$|GLOB_DAT$/) addend = number(little_endian(address + (type ~ /DESC$/ ? WORD : 0), WORD), 1)
  if (type ~ /IRELATIVE$/) return chosen_by(addend)
  if (type ~ /RELATIVE$|^RELR$/) return here(addend)
  if (type ~ /TPOFF|TPREL|TLS_?DESC$/ && !R_SYMBOL[n]) return value(addend + 0, "tls")
  if (type !~ /_SLOT$|GLOB_DAT$|_(ABS|PC)?(32|64)$|TPOFF|TPREL|TLS_?DESC$/) cannot_tell(type " patches " hex(address))
  return plus(R_SYMBOL[n] ? lookup(DYNSYM[R_SYMBOL[n]]) : here(0), addend)
}

function slot(v) { return is_address(v) ? word(v + 0) : broken("a GOT entry at " show(v)) }

function got(  n) {
  n = defined(".symtab", "_GLOBAL_OFFSET_TABLE_", "number")
  if (n == "none") n = "PLTGOT" in TAG ? number(TAG["PLTGOT"]) : section(".got.plt", "address")
  if (n == "none") cannot_tell("the GOT cannot be found")
  return n + 0
}

# The value of a relocated field plus the address that it counts from, or what the loader stores there.
function field(place, size, is_signed, base,  n) {
  if (place in PATCH) return word(place)
  n = number(little_endian(place, size), is_signed)
  return base == "" ? value(n, "") : here(n + (base == "got" ? got() : place))
}

# On Arm, an odd `start` means Thumb code. The file is then read as raw bytes, so that the address
# decides the instruction set, as it does for the CPU, and not the mapping symbols.
function disassemble(start, end, lines,  command, n, own) {
  if (end <= start) return 0
  command = "\"$objdump\" -dz --no-show-raw-insn " (MACHINE ~ /RISC-V/ ? "-M no-aliases " : "")
  if (MACHINE ~ /ARM/) {
    own = load_at(start); IS_THUMB = start % 2; start -= IS_THUMB
    command = command "-D -b binary -m arm -M reg-names-std" (IS_THUMB ? ",force-thumb" : "")
    command = command " --adjust-vma=" P_START[own] - P_OFFSET[own] " "
  }
  command = command "--start-address=" hex(start) " --stop-address=" hex(end) " \"$file\""
  while ((command | getline) > 0)
    if ($1 ~ /^[0-9a-f]+:$/) { gsub(/[ \t]+/, " "); sub(/^ /, ""); sub(/ $/, ""); lines[++n] = $0 }
  if (close(command) || !n) cannot_tell("objdump shows no code at " hex(start))
  return n
}

function between(start, end,  lines, n, i) {
  if (end < start) return order(start, end)
  n = disassemble(start, end, lines)
  for (i = 1; i <= n; i++) if (lines[i] !~ /nop|xchg %ax,%ax|addi zero,(zero,)?0$/) return lines[i]
  return "none"
}

# The value that some instructions compute, or the place to which they branch. `use` is "address",
# "slot" if a load reads the GOT, or "stub" for a PLT entry.
function code(start, end, use,  lines, n, i, v) {
  n = disassemble(start, end, lines)
  for (i = 1; i <= n && use != "stub"; i++) {
    print "  " lines[i]
    if (lines[i] ~ /\(bad\)|: (data16 )*rex[.A-Z]*$/) return broken("an invalid instruction, or a stray prefix")
  }
  v = value(0, ""); IS_DONE = 0; split("", REGISTER)
  for (i = 1; i <= n && !IS_DONE; i++) {
    $0 = lines[i]
    if (MACHINE ~ /X86-64|80386/) v = x86(v, use)
    else if (MACHINE ~ /AArch64/) v = aarch64(v, use)
    else if (MACHINE ~ /RISC-V/) v = riscv(v, use)
    else if (MACHINE ~ /ARM/) v = arm()
    else cannot_tell("this CPU's instructions are not known")
  }
  return v
}

function last(v) { IS_DONE = 1; return v }

function operand(pattern, skip) { match($0, pattern); return substr($0, RSTART + skip, RLENGTH - skip) }

function x86(v, use,  place) {
  sub(/ <.*/, "")
  if (/nop|%[fg]s:/ || use == "stub" && !/jmp/) return v
  if (/ # /) place = here(number($NF))
  else if (/\$0x/) return last(value(number(operand("\\$0x[0-9a-f]+", 1)), ""))
  else if (/(call|jmp)[a-z]* +(0x)?[0-9a-f]+$/) return last(here(number($NF)))
  else if (/0x[0-9a-f]+/) {
    place = value(literal(operand("-?0x[0-9a-f]+", 0)), "")
    if (WORD == 4 && /\(/) place = here(place + got())
  } else return v
  return last(/ lea/ ? place : slot(place))
}

function aarch64(v, use,  n) {
  sub(/ (<|\/\/).*/, "")
  if (/#/) n = literal(operand("#-?[0-9a-fx]+", 1)) * (/lsl/ ? 2 ^ substr($NF, 2) : 1)
  if ($2 ~ /^adr/) return here(number($NF))
  if ($2 ~ /^(bl?|b\..*|[ct]bn?z)$/) return last(here(number($NF)))
  if ($2 == "movn") return value(-n - 1, "")
  if ($2 ~ /^movz?$/ && /#/) return value(n, "")
  if ($2 == "add" || $2 == "movk") return plus(v, n)
  if ($2 !~ /^(ld|st)r/) return v
  v = /\[/ ? plus(v, n) : here(number($NF))
  return last(use == "address" ? v : slot(v))
}

function riscv(v, use,  pc, n) {
  sub(/ [<#].*/, ""); gsub(/[:,()]/, " "); sub(/^c\./, "", $2); pc = number($1)
  if ($2 ~ /^(auipc|lui)$/) {
    n = literal($NF); n = 4096 * (n < 2 ^ 19 ? n : n - 2 ^ 20)
    return $2 == "lui" ? value(n, "") : here(pc + n)
  }
  if ($2 ~ /^(jal|j|b[a-z]+)$/) return last(here(number($NF)))
  if ($2 == "li") return value(literal($NF), "")
  if ($2 !~ /^(addiw?|jalr|f?[ls][bhwd]u?)$/) return v
  if ($4 == "gp" || $5 == "gp") v = here(at("__global_pointer$", 0))
  v = plus(v, literal($2 ~ /^addi/ ? $NF : $4))
  return $2 ~ /^addi/ ? v : last($2 == "jalr" || use == "address" ? v : slot(v))
}

function thumb(address) { return address + 1 }

# A MOVW and MOVT pair may hold a distance from its own address.
function from_place(v, place) { return term(v) == "" ? here(v + place) : v }

# An instruction at a relocated site. Its addend allows for the pc reading ahead, so that is left out.
function arm() {
  split_operands(0)
  if ($2 ~ /^c?b/) return last(here(number($NF) + ($2 ~ /^blx/ ? !IS_THUMB : IS_THUMB)))
  if ($2 ~ /^v?(ld|st)/) return last(accessed())
  if ((REGISTER[$3] = computed()) == "") cannot_tell("this instruction is not known: " $0)
  return REGISTER[$3]
}

# Makes the operands of an Arm or AArch64 instruction the fields from $3 on, and sets the pc.
function split_operands(ahead) {
  sub(/ (<|\/\/|@|;).*/, ""); gsub(/[][{}:,!#]/, " "); sub(/\.[nw]$/, "", $2); gsub(/ r12/, " ip")
  REGISTER["pc"] = here(number($1) + ahead)
}

# The value of a register or of an immediate. Empty if it is not known.
function source(text) { return text ~ /^-?[0-9]/ ? value(literal(text), "") : REGISTER[text] }

# With an immediate operand, Thumb rounds the pc down to a multiple of 4.
function sum(first, second, sign,  a, b) {
  if ((a = source(first)) == "" || (b = source(second)) == "") return ""
  if (first == "pc" && second ~ /^-?[0-9]/) a = plus(a, -(a % 4))
  return value(WORD == 4 ? remainder(a + sign * b, 2 ^ 32) : a + sign * b, term(a) term(b))
}

# The address that a load or a store uses.
function accessed() {
  if ($4 ~ /^[0-9]/ || NF == 4 && !($4 in REGISTER)) return here(number($4))
  return $NF ~ /^-?[0-9]/ ? sum($(NF - 1), $NF, 1) : sum($NF, 0, 1)
}

# What an Arm or AArch64 instruction writes to its first operand. Empty if that is not known.
function computed(  n) {
  if ($2 ~ /^adrp?$/) return here(number($4))
  if ($2 == "ldr") return (n = accessed()) == "" ? "" : slot(n)
  if ($2 == "movt") return sum($3, 65536 * literal($4), 1)
  if ($2 ~ /^mov[kz]$/) {
    n = literal($4); n = ($6 == 48 && n >= 2 ^ 15 ? n - 2 ^ 16 : n) * 2 ^ $6
    return $2 == "movz" ? value(n, "") : sum($3, n "", 1)
  }
  if ($2 ~ /^mov[sw]?$/) return source($4)
  if ($2 == "lsls") return value(source($4) * 2 ^ $5, "")
  if ($2 !~ /^(add|sub)[sw]?$/) return ""
  if (NF == 6) $5 = remainder($5 * 2 ^ (32 - $6), 2 ^ 32) + int($5 / 2 ^ $6)  # Rotated right.
  return sum(NF == 4 ? $3 : $4, NF == 4 ? $4 : $5, $2 ~ /^sub/ ? -1 : 1)
}

# Where a thunk or an Arm PLT entry jumps. Empty if the code at the address does anything else.
function jump(address,  lines, n, i, v, stacked, opcode, result) {
  if (!load_at(address)) return ""
  n = disassemble(address, address + 32, lines); split("", REGISTER)
  for (i = 1; i <= n; i++) {
    $0 = lines[i]; split_operands(MACHINE !~ /ARM/ ? 0 : IS_THUMB ? 4 : 8)
    if ($2 == "b") return here(number($3) + IS_THUMB)
    if ($2 ~ /^b[rx]$/) return REGISTER[$3]
    if ($2 == "pop" && $NF == "pc") return stacked
    if ($2 == "str" && $4 == "sp") stacked = REGISTER[$3]
    else if ($2 !~ /^(nop|bti|push|pop)$/) {
      opcode = $2; result = $3  # Reading memory overwrites the fields.
      if ((v = computed()) == "") return ""
      if (result == "pc") return IS_THUMB && opcode != "ldr" ? plus(v, 1 - v % 2) : v
      REGISTER[result] = v
    }
  }
  return ""
}

# Follows a branch through any thunks, until it is at its goal or at a PLT entry.
function past_thunks(v, goal,  hops, after) {
  while (is_address(v) && show(v) != show(goal) && !is_stub(v) && hops++ < 6 && (after = jump(v + 0)) != "") v = after
  return v
}

function is_stub(v,  n, offset) {
  for (n = 1; n < SECTIONS; n++) {
    offset = v - SECTION[n, "address"]
    if (SECTION[n, "name"] ~ /^\.i?plt/ && 0 <= offset && offset < SECTION[n, "size"]) return is_address(v)
  }
  return 0
}

# Where a call ends, after any PLT entries.
function called(v,  hops) {
  while (is_stub(v) && hops++ < 4)
    if (MACHINE !~ /ARM/) v = code(v + 0, v + 32, "stub")
    else if ((v = jump(v + 0)) == "") return broken("a PLT entry that is not valid code in this state")
  return v
}

# What an address stands for. A copy relocation's target stands for the library's variable, and a PLT
# entry for its function. For an imported function, the PLT entry must be the canonical one.
function addressed(v,  target, n) {
  if (is_stub(v)) {
    if (term(target = called(v)) !~ /^import/) return target
    n = dynamic_symbol(substr(term(target), 8))
    return S[n, "number"] == v + 0 ? target : broken("a PLT entry, which is not the function's address for other modules")
  }
  for (n = 1; n <= RELOCATIONS; n++)
    if (R_TYPE[n] ~ /_COPY$/ && is_address(v) && R_PLACE[n] == v + 0) return imported(S[DYNSYM[R_SYMBOL[n]], "name"])
  return v
}

# The address itself, as a program would compare it with another.
function identity(v,  n) {
  if (term(v) !~ /^import/ || !is_program()) return v
  n = dynamic_symbol(substr(term(v), 8))
  return S[n, "number"] ? here(S[n, "number"] + v) : v
}

# The thread-local variable that a value selects. A fixed number counts from the thread pointer,
# which is after the block unless `origin` is "above", or from the block if it is "block".
function variable(v, origin, gap, bias,  n, align, size) {
  if (term(v) == "module") return tls_entry(v + 0, bias)
  if (term(v) != "") return v
  if (origin == "block") return value(v + bias, "tls")
  if (!is_program() || !("TLS" in SEGMENT)) return broken("a fixed distance from the thread pointer")
  n = SEGMENT["TLS"]; align = P_ALIGN[n] ? P_ALIGN[n] : 1
  if (origin == "above") size = -gap - remainder(P_START[n] - gap, align)
  else size = P_END[n] + remainder(-P_END[n], align) - P_START[n]
  return value((WORD == 4 && v + 0 >= 2 ^ 31 ? v - 2 ^ 32 : v) + size, "tls")
}

# The variable that a pair of GOT entries selects: a TLS descriptor, or a module and an offset.
function tls_entry(address, bias,  n, is_own, offset) {
  n = address in PATCH ? PATCH[address] : 0
  if (R_TYPE[n] ~ /TLS_?DESC$/) return word(address)
  if (R_TYPE[n] ~ /DTPMOD/) is_own = !R_SYMBOL[n] || term(lookup(DYNSYM[R_SYMBOL[n]])) == "tls"
  else if (is_program() && word(address) == value(1, "")) is_own = 1
  else return broken("GOT entries at " hex(address) " that name no module and are no descriptor")
  offset = word(address + WORD)
  if (is_own && term(offset) ~ /^import/) return broken("this module, with an offset from the loader")
  if (!is_own && term(offset) !~ /^import/) return broken("a module that the loader chooses, with a fixed offset")
  return term(offset) == "" ? value(offset + bias, "tls") : offset
}

# The address of the first word of a section that points at a function.
function entry_for(name, function_address,  start, offset) {
  start = section(name, "address")
  for (offset = 0; offset < section(name, "size") + 0; offset += WORD)
    if (show(word(start + offset)) == show(here(function_address))) return start + offset
  return "none"
}
