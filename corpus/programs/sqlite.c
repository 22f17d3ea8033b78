#include <sqlite3.h>
#include <stdio.h>

static int print_row(void *unused, int count, char **values, char **names) {
  for (int i = 0; i < count; i++)
    printf("%s=%s\n", names[i], values[i]);
  return 0;
}

int main(void) {
  sqlite3 *db;
  if (sqlite3_open(":memory:", &db) != SQLITE_OK)
    return 1;
  return sqlite3_exec(db,
                      "create table t(n integer primary key);"
                      "with recursive up(n) as (select 1 union all select n + 1 from up limit 100)"
                      "  insert into t select n from up;"
                      "select sum(n) as total, sqrt(max(n)) as root from t;",
                      print_row, NULL, NULL);
}
