title: In a version script an exact name beats a pattern, and a pattern beats `*`
rule: version.script
matrix:
  - exact-after-pattern: {SCRIPT: "V1 { global: api_*; }; V2 { global: api_seek; } V1;", OPEN: "@@V1", SEEK: "@@V2"}
    exact-before-pattern: {SCRIPT: "V1 { global: api_seek; }; V2 { global: api_*; } V1;", OPEN: "@@V2", SEEK: "@@V1"}
    exact-local: {SCRIPT: "V1 { global: api_*; local: api_seek; };", OPEN: "@@V1", SEEK: "false"}
    pattern-after-star: {SCRIPT: "V1 { global: api_open; local: *; }; V2 { global: api_s*; } V1;", OPEN: "@@V1", SEEK: "@@V2"}
    local-pattern: {SCRIPT: "V1 { global: *; local: api_s*; };", OPEN: "@@V1", SEEK: "false"}
    classes: {SCRIPT: "V1 { global: api_[m-p]?en; local: *; };", OPEN: "@@V1", SEEK: "false"}
    anonymous: {SCRIPT: "{ global: api_open; local: *; };", OPEN: "true", SEEK: "false"}
    unlisted: {SCRIPT: "V1 { global: api_open; };", OPEN: "@@V1", SEEK: "true"}
sources:
  lib.c: "int api_open(void) { return 1; } int api_seek(void) { return 2; }"
  api.map: SCRIPT
link:
  libapi.so: -shared --version-script=api.map lib.o
expect:
  libapi.so:
    exports: {api_open: OPEN, api_seek: SEEK}
