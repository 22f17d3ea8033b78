title: "-b binary links a file as data, with names for its bounds"
rule: link.binary-input
needs: [-b binary]
sources:
  main.c: |
    extern char _binary_a_blob_txt_start[], _binary_a_blob_txt_end[];
    int main(void) {
      return _binary_a_blob_txt_start[0] - 'A' + 10 * (_binary_a_blob_txt_end - _binary_a_blob_txt_start);
    }
  a-blob.txt: |
    CAB
link:
  app: main.o -b binary a-blob.txt
expect:
  app:
    symbols: {_binary_a_blob_txt_size: {value: 4}}
run:
  exit: 42
