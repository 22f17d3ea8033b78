title: A source is preprocessed, compiled and assembled, and only the link finds the function that it calls
rule: object.stages
sources:
  sizes.h: |
    #define WIDTH 6
    int area(int, int);
  main.c: |
    #include "sizes.h"
    int main(void) { return area(WIDTH, 7); }
  area.c: |
    int area(int width, int height) { return width * height; }
expect:
  main.i:
    contains: ["int area(int, int);", "area(6, 7)"]
    lacks: WIDTH
  main.s:
    contains: ["main:", area]
    lacks: int area
  main.o:
    header: {type: rel}
    symbols:
      area: {section: undefined}
  app:
    header: {type: exec}
    resolves: {area: area.o}
run:
  exit: 42
