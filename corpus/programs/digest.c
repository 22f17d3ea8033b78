#include <openssl/evp.h>
#include <stdio.h>

int main(void) {
  unsigned char digest[EVP_MAX_MD_SIZE];
  unsigned size;
  if (!EVP_Digest("abc", 3, digest, &size, EVP_sha256(), NULL))
    return 1;
  for (unsigned i = 0; i < size; i++)
    printf("%02x", digest[i]);
  putchar('\n');
  return 0;
}
