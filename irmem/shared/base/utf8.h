/* Decodes UTF-8. It needs libc alone and allocates nothing, so both halves of irmem use it. */
#ifndef IRMEM_SHARED_BASE_UTF8_H
#define IRMEM_SHARED_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* Stores the first character of `text`, which has `size` bytes and at least one, in `*code`.
 * Returns its length in bytes, or 0 if it is cut off, overlong, a surrogate or past U+10FFFF. */
size_t utf8_decode(const char *text, size_t size, uint32_t *code);

#endif
