#include "shared/base/output.h"

#include "shared/base/profile_file.h"
#include "shared/base/system.h"

#include <fcntl.h>

void
output_open(struct output *output, int flags)
{
   output->file = system_open(output->path, flags | O_APPEND);
   output->is_open = output->file >= 0;
   if (output->is_open)
      system_lock_byte(output->file, PROFILE_LOCK_WRITE, true);
   else
      output->error = -output->file;
}

void
output_append(struct output *output, const void *bytes, size_t size)
{
   if (!output->error && !output->is_open && !output->spool)
      output_open(output, O_WRONLY);
   if (!output->error)
      output->error =
         output->spool ? output->spool(bytes, size) : -system_write(output->file, bytes, size);
}

void
output_close(struct output *output)
{
   if (output->is_open)
      system_close(output->file);
   output->is_open = false;
}
