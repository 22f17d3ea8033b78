/* `_json` is an extension module: it loads only if this program exports the interpreter's API. */
int Py_BytesMain(int argc, char **argv);

int main(int argc, char **argv) {
  char *arguments[] = {argv[0], "-I", "-S", "-c",
                       "import _json; print(_json.__file__[-3:], _json.scanstring('ok\"', 0))"};
  return Py_BytesMain(5, arguments);
}
