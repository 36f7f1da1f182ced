#include "shared/base/utf8.h"

size_t
utf8_decode(const char *text, size_t size, uint32_t *code)
{
   static const uint32_t lowest_of_length[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
   const unsigned char *bytes = (const unsigned char *)text;
   *code = bytes[0];
   if (bytes[0] < 0x80)
      return 1;

   size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
   if (bytes[0] < 0xc0 || length > size)
      return 0;
   *code &= 0xffu >> length;
   for (size_t i = 1; i < length; i++) {
      if ((bytes[i] & 0xc0) != 0x80)
         return 0;
      *code = *code << 6 | (bytes[i] & 0x3fu);
   }
   if (*code >= 0xd800 && *code <= 0xdfff)
      return 0;
   return *code >= lowest_of_length[length] && *code <= 0x10ffff ? length : 0;
}
