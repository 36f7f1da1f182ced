/* Finds the entry for a function. The format is that of the Linux Standard Base, "Exception
 * Frames": an index sorted by address, an entry for each function (FDE), and entries with what many
 * have in common (CIE). */
#include "recorder/stacks/unwind/cfi_reader.h"

/* How a pointer is encoded: a format, and what it is relative to. */
enum {
   FORMAT_MASK = 0x0f,
   FORMAT_WORD = 0x00,
   FORMAT_LEB128 = 0x01,
   FORMAT_SIGNED = 0x08,
   RELATIVE_MASK = 0x70,
   RELATIVE_TO_ITSELF = 0x10,
   INDEX_ENCODING = 0x3b, /* four signed bytes, from the start of the index */
   OMITTED = 0xff,
};

/* From the address to the end of its segment. */
static struct cfi_reader
reader_at(const struct dl_phdr_info *module, uintptr_t address)
{
   for (int i = 0; i < module->dlpi_phnum; i++) {
      const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
      const uintptr_t start = module->dlpi_addr + segment->p_vaddr;
      if (segment->p_type == PT_LOAD && segment->p_flags & PF_R &&
          address - start < segment->p_filesz)
         return (struct cfi_reader){address, start + segment->p_filesz, false};
   }
   return (struct cfi_reader){.failed = true};
}

static uintptr_t
read_pointer(struct cfi_reader *reader, unsigned encoding)
{
   static const uint8_t sizes[8] = {[FORMAT_WORD] = sizeof(void *), [2] = 2, [3] = 4, [4] = 8};
   const unsigned format = encoding & FORMAT_MASK & ~FORMAT_SIGNED, size = sizes[format];
   const uintptr_t base = (encoding & RELATIVE_MASK) == RELATIVE_TO_ITSELF ? reader->at : 0;

   reader->failed |= (encoding & RELATIVE_MASK) > RELATIVE_TO_ITSELF;
   if (format == FORMAT_LEB128)
      return base + reader_leb128(reader, encoding & FORMAT_SIGNED);
   reader->failed |= !size;

   const uint64_t sign = encoding & FORMAT_SIGNED && size ? (uint64_t)1 << (8 * size - 1) : 0;
   return base + ((reader_fixed(reader, size) ^ sign) - sign);
}

static struct cfi_reader
take_entry(struct cfi_reader *entries)
{
   return reader_take(entries, reader_fixed(entries, 4));
}

/* What a common entry says of the function entries that refer to it. */
struct entry_format {
   unsigned pointer_encoding;
   bool has_extra_data;
};

/* Each letter of the "augmentation" announces some of the data. */
static bool
read_augmentation(struct cfi_reader letters, struct cfi_reader data, struct cfi_function *function,
                  struct entry_format *format)
{
   for (int letter; (letter = (int)reader_fixed(&letters, 1));) {
      if (letter == 'R')
         format->pointer_encoding = reader_fixed(&data, 1);
      else if (letter == 'S')
         function->is_signal_frame = true;
      else if (letter == 'L')
         reader_fixed(&data, 1);
      else if (letter == 'P')
         read_pointer(&data, reader_fixed(&data, 1) & FORMAT_MASK);
      else
         break;
   }
   return !data.failed;
}

static bool
read_common_entry(struct cfi_reader entries, struct cfi_function *function,
                  struct entry_format *format)
{
   enum {
      MOST_LETTERS = 16
   };
   struct cfi_reader entry = take_entry(&entries);
   const uint64_t id = reader_fixed(&entry, 4), version = reader_fixed(&entry, 1);
   struct cfi_reader letters = entry;

   for (int count = 0; reader_fixed(&entry, 1); count++)
      entry.failed |= count == MOST_LETTERS;
   function->code_factor = reader_leb128(&entry, false);
   function->data_factor = reader_leb128(&entry, true);
   const uint64_t return_column =
      version == 1 ? reader_fixed(&entry, 1) : reader_leb128(&entry, false);
   if (id || (version != 1 && version != 3) || return_column != CFI_RETURN)
      return false;

   const uint64_t first_letter = reader_fixed(&letters, 1);
   format->has_extra_data = first_letter == 'z';
   if (format->has_extra_data
          ? !read_augmentation(letters, reader_take(&entry, reader_leb128(&entry, false)), function,
                               format)
          : first_letter)
      return false;
   function->common_program = entry;
   return !entry.failed;
}

/* False unless the entry is that of a function which covers the address. */
static bool
read_function(const struct dl_phdr_info *module, struct cfi_reader entry, uintptr_t address,
              struct cfi_function *function)
{
   const uintptr_t here = entry.at, distance_to_common = reader_fixed(&entry, 4);
   struct entry_format format = {FORMAT_WORD, false};

   *function = (struct cfi_function){0};
   if (!distance_to_common ||
       !read_common_entry(reader_at(module, here - distance_to_common), function, &format))
      return false;
   function->start = read_pointer(&entry, format.pointer_encoding);
   function->size = read_pointer(&entry, format.pointer_encoding & FORMAT_MASK);
   if (format.has_extra_data)
      reader_take(&entry, reader_leb128(&entry, false));
   function->program = entry;
   return !entry.failed && address - function->start < function->size;
}

/* The entry of the last function that starts at or below the address. */
static uintptr_t
search_index(uintptr_t index, struct cfi_reader table, uintptr_t address)
{
   int32_t pair[2] = {0}; /* the function, and its entry */
   size_t low = 0, high = (table.end - table.at) / sizeof(pair);
   uintptr_t entry = 0;

   while (low < high) {
      const size_t middle = low + (high - low) / 2;
      memcpy(pair, (const void *)(table.at + middle * sizeof(pair)), sizeof(pair));
      if (index + pair[0] <= address) {
         entry = index + pair[1];
         low = middle + 1;
      } else {
         high = middle;
      }
   }
   return entry;
}

static bool
find_function(const struct dl_phdr_info *module, uintptr_t index, uintptr_t address,
              struct cfi_function *function)
{
   struct cfi_reader header = reader_at(module, index);
   const uint64_t version = reader_fixed(&header, 1), start_encoding = reader_fixed(&header, 1);
   const uint64_t count_encoding = reader_fixed(&header, 1);
   const uint64_t table_encoding = reader_fixed(&header, 1);
   struct cfi_reader entries = reader_at(module, read_pointer(&header, start_encoding));
   if (version != 1 || header.failed)
      return false;

   if (count_encoding != OMITTED && table_encoding == INDEX_ENCODING) {
      const uint64_t count = (uint32_t)read_pointer(&header, count_encoding);
      entries = reader_at(module, search_index(index, reader_take(&header, 8 * count), address));
      return read_function(module, take_entry(&entries), address, function);
   }

   /* A linker leaves the table out if it cannot sort the entries. An empty entry ends them. */
   for (struct cfi_reader entry = take_entry(&entries); entry.at < entry.end;
        entry = take_entry(&entries)) {
      if (read_function(module, entry, address, function))
         return true;
   }
   return false;
}

bool
cfi_find_row(const struct dl_phdr_info *module, uintptr_t address, struct cfi_row *row)
{
   struct cfi_function function;

   for (int i = 0; i < module->dlpi_phnum; i++) {
      const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
      if (segment->p_type == PT_GNU_EH_FRAME)
         return find_function(module, module->dlpi_addr + segment->p_vaddr, address, &function) &&
                cfi_run(&function, address, module->dlpi_subs, row);
   }
   return false;
}
