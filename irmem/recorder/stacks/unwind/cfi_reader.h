/* The bytes of an unwind table. A read past the end gives 0 and sets `failed`, so that a caller can
 * read a whole entry and then ask once. */
#ifndef IRMEM_RECORDER_STACKS_UNWIND_CFI_READER_H
#define IRMEM_RECORDER_STACKS_UNWIND_CFI_READER_H

#include "recorder/stacks/unwind/cfi.h"

#include <string.h>

struct cfi_reader {
   uintptr_t at, end;
   bool failed;
};

/* The next `size` bytes, as a reader of their own. */
static inline struct cfi_reader
reader_take(struct cfi_reader *reader, uint64_t size)
{
   reader->failed |= size > reader->end - reader->at;
   if (reader->failed)
      return (struct cfi_reader){.failed = true};
   reader->at += size;
   return (struct cfi_reader){reader->at - size, reader->at, false};
}

/* Little-endian, of up to 8 bytes. */
static inline uint64_t
reader_fixed(struct cfi_reader *reader, size_t size)
{
   const struct cfi_reader bytes = reader_take(reader, size);
   uint64_t value = 0;

   if (bytes.at)
      memcpy(&value, (const void *)bytes.at, size);
   return value;
}

static inline uint64_t
reader_leb128(struct cfi_reader *reader, bool is_signed)
{
   uint64_t value = 0;

   for (unsigned shift = 0; shift < 64;) {
      const uint64_t byte = reader_fixed(reader, 1);
      value |= (byte & 0x7f) << shift;
      shift += 7;
      if (!(byte & 0x80))
         return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
   }
   reader->failed = true;
   return 0;
}

/* What one function's entry says, with the common entry that it refers to. */
struct cfi_function {
   uintptr_t start, size;
   uint64_t code_factor, data_factor;
   struct cfi_reader common_program, program;
   bool is_signal_frame;
};

/* Runs the function's programs as far as the address. */
/* `unloads` changes whenever another module may have come to that address. */
bool cfi_run(const struct cfi_function *function, uintptr_t address, uint64_t unloads,
             struct cfi_row *row);

#endif
