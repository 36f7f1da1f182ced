/* Built twice: the same code at the same offsets, under two names and with two sizes of frame. */
#include <stdlib.h>

void *
PLUGIN_FUNCTION(size_t size)
{
   volatile size_t frame[FRAME_SIZE / sizeof(size_t)];
   frame[0] = size;
   return malloc(frame[0]);
}
