title: A program without a symbol table runs all the same
rule: load.behaviour
sources:
  main.c: |
    int secret_recipe(void);
    int main(void) { return secret_recipe(); }
  recipe.c: |
    int secret_recipe(void) { return 23; }
link:
  app: -s main.o recipe.o
expect:
  app:
    lacks: secret_recipe
    resolves: {secret_recipe: recipe.o}
run:
  exit: 23
