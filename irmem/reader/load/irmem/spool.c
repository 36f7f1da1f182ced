#include "reader/load/irmem/spool.h"

#include "shared/base/profile_file.h"
#include "shared/base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static char text[1 << 16];

/* A ledger that is in its process's own memory is not at the start of a slot. */
struct spool_header
spool_read_header(int file, uint64_t slot)
{
   struct spool_header header = {0};

   if (slot % LEDGER_SLOT_SIZE == 0)
      system_read_at(file, &header, sizeof(header) - 1, slot + RUN_FILE_SPOOL);
   return header;
}

static int
write_header_field(int file, uint64_t slot, size_t offset, const void *value, size_t size)
{
   return pwrite(file, value, size, (off_t)(slot + RUN_FILE_SPOOL + offset)) < 0 ? errno : 0;
}

void
spool_set_path(int file, uint64_t slot, const char *path)
{
   write_header_field(file, slot, offsetof(struct spool_header, path), path, strlen(path));
}

void
spool_copy(int file, uint64_t slot, struct output *output)
{
   const struct spool_header header = spool_read_header(file, slot);
   const uint64_t start = slot + RUN_FILE_SPOOL_TEXT, room = LEDGER_SLOT_SIZE - RUN_FILE_SPOOL_TEXT;
   const uint64_t size = header.size;
   if (header.copied >= size || size > room)
      return;

   for (uint64_t at = header.copied; at < size && !output->error; at += sizeof(text)) {
      const size_t length = size - at < sizeof(text) ? size - at : sizeof(text);
      output_append(output, text, system_read_at(file, text, length, start + at));
   }
   const int error =
      write_header_field(file, slot, offsetof(struct spool_header, copied), &size, sizeof(size));
   output->error = output->error ? output->error : error;
   fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)start,
             (off_t)(size / sizeof(text) * sizeof(text)));
}

bool
spool_open_profile(int file, uint64_t slot, const struct ledger_header *header,
                   struct output *output)
{
   const struct spool_header spool = spool_read_header(file, slot);
   struct stat status;

   *output = (struct output){0};
   strcpy(output->path, spool.size ? spool.path : header->profile);
   if (system_stat(output->path, &status) || !S_ISREG(status.st_mode))
      return false;

   output_open(output, O_RDWR);
   const bool is_its_own =
      !output->error && profile_file_inspect(output->file, 0).run == header->run;
   if (is_its_own)
      output->error = -profile_file_drop_torn_line(output->file);
   if (!is_its_own || output->error)
      output_close(output);
   return output->is_open;
}
