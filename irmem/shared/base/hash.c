#include "shared/base/hash.h"

#include <string.h>

uint64_t
hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
   for (size_t i = 0; i < size; i++)
      hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
   return hash;
}

uint64_t
hash_text(const char *text)
{
   return hash_bytes(HASH_BYTES_START, text, strlen(text));
}
