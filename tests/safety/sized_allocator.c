/* An allocator with C23's sized frees, which do not call free by name. */
#include <stdlib.h>

void *__libc_malloc(size_t size);
void __libc_free(void *block);

void *
malloc(size_t size)
{
   return __libc_malloc(size);
}

void
free(void *block)
{
   __libc_free(block);
}

void
free_sized(void *block, size_t size)
{
   (void)size;
   __libc_free(block);
}

void
free_aligned_sized(void *block, size_t alignment, size_t size)
{
   (void)alignment, (void)size;
   __libc_free(block);
}
