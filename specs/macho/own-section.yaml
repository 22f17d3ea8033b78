title: A section with a name of its own gathers the atoms of all files
format: macho
rule: macho.structure
sources:
  main.c: |
    __attribute__((section("__PLUGINS,__list"))) int first = 3;
    extern int second;
    int main(void) { return first + second; }
  other.c: |
    __attribute__((section("__PLUGINS,__list"))) int second = 40;
expect:
  app:
    sections: {"__PLUGINS,__list": {size: 8}}
    segments: [{name: __PLUGINS, holds: [_first, _second]}]
run: {exit: 43}
