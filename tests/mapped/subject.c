/* mapped-subject CASE: a program whose memory outside the live heap is known. */
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NAMED __attribute__((noinline)) static
#define MIB ((size_t)1 << 20)

enum {
   ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS,
   WRITABLE = PROT_READ | PROT_WRITE,
   BLOCKS = 600,
   SMALL_BLOCKS = 200000,
};

void *kept[SMALL_BLOCKS], *scratch[SMALL_BLOCKS];
static size_t kept_count;

static void *
keep(void *memory)
{
   if (!memory || memory == MAP_FAILED)
      abort();
   return kept[kept_count++] = memory;
}

NAMED char *
emit_code(size_t size)
{
   return memset(keep(mmap(NULL, size, WRITABLE, ANONYMOUS, -1, 0)), 1, size);
}

NAMED char *
reserve(size_t size)
{
   return keep(mmap64(NULL, size, PROT_NONE, ANONYMOUS, -1, 0));
}

NAMED void
commit(char *start, size_t size)
{
   memset(keep(mmap(start, size, WRITABLE, ANONYMOUS | MAP_FIXED, -1, 0)), 1, size);
}

NAMED void
grow(char *start, size_t old_size, size_t size)
{
   keep(mremap(start, old_size, size, MREMAP_MAYMOVE));
}

NAMED void
only_read(size_t size)
{
   const volatile char *zeros = keep(mmap(NULL, size, WRITABLE, ANONYMOUS, -1, 0));

   for (size_t i = 0; i < size; i += getpagesize())
      (void)zeros[i];
}

/* It ends with 37 MiB from emit_code, 11 from reserve, 4 from commit, 6 from grow and 20 from
 * only_read, and with a block of 8 MiB. */
static void
case_known(void)
{
   for (int i = 0; i < 32; i++)
      emit_code(MIB - 1);
   char *cut = emit_code(8 * MIB);
   munmap(cut + 2 * MIB, 3 * MIB);
   if (!munmap(cut + 1, MIB) || !munmap(cut, SIZE_MAX - MIB))
      abort();

   char *range = reserve(16 * MIB);
   commit(range + 4 * MIB, 4 * MIB);
   keep(mmap(range + 10 * MIB, MIB, PROT_READ, MAP_PRIVATE | MAP_FIXED,
             open("/proc/self/exe", O_RDONLY), 0));
   grow(emit_code(2 * MIB), 2 * MIB, 6 * MIB);
   memset(keep(malloc(8 * MIB)), 1, 8 * MIB);
   only_read(20 * MIB);
}

static void
case_plain(void)
{
   munmap(emit_code(32 * MIB) + MIB, 8 * MIB);
   only_read(20 * MIB);
   munmap(reserve(16 * MIB), 16 * MIB); /* Massif notes a peak only when memory goes. */
}

static void
case_killed(void)
{
   case_known();
   raise(SIGKILL);
}

static void
case_unmapped(void)
{
   munmap(emit_code(40 * MIB), 40 * MIB);
   reserve(MIB);
}

static void
case_freed(void)
{
   free(memset(malloc(40 * MIB), 1, 40 * MIB));
}

static void
case_raw(void)
{
#ifdef SYS_mmap2
   const long number = SYS_mmap2;
#else
   const long number = SYS_mmap;
#endif
   memset(keep((void *)syscall(number, NULL, 30 * MIB, WRITABLE, ANONYMOUS, -1, 0L)), 1, 30 * MIB);
   memset(keep(malloc(8 * MIB)), 1, 8 * MIB);
   syscall(SYS_munmap, reserve(64 * MIB), 64 * MIB);
}

/* Small and large blocks then take turns in mappings that the kernel joins. */
static void
case_walled(void)
{
   keep(mmap(sbrk(0), getpagesize(), PROT_NONE, ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0));
   for (size_t i = 0; i < 20 * MIB / 1024; i++) {
      memset(keep(malloc(1024)), 1, 1024);
      if (i % 1024 == 0)
         memset(keep(malloc(MIB)), 1, MIB);
   }
}

/* The least that is searched for. In 32 bits, a random word can seem to point into a large one. */
enum {
   LOST_BYTES = 128 << 10
};

NAMED void
lose(void **pointer)
{
   *pointer = mmap(NULL, LOST_BYTES, WRITABLE, ANONYMOUS, -1, 0);
   /* A pointer to its neighbour must not be one to its end. */
   reserve(MIB);
}

/* Of five mappings, a global, a live block and a pointer to its end keep one each. */
static void
case_lost(void)
{
   static void *volatile holders[2];
   static void *pointers[3];

   reserve(MIB);
   for (int i = 0; i < 3; i++)
      lose(&pointers[i]);
   for (int i = 0; i < 2; i++)
      lose(holders[i] = malloc(sizeof(void *)));
   for (size_t i = 0; i < kept_count; i++) {
      munmap(kept[i], MIB);
      kept[i] = NULL;
   }
   pointers[1] = (char *)pointers[1] + LOST_BYTES;
   pointers[2] = holders[1] = NULL;
}

static void *
map_and_unmap(void *unused)
{
   for (int i = 0; i < 2000; i++)
      munmap(mmap(NULL, 1 << 16, WRITABLE, ANONYMOUS, -1, 0), 1 << 16);
   return unused;
}

static void
case_threads(void)
{
   pthread_t threads[4];

   for (int i = 0; i < 4; i++)
      pthread_create(&threads[i], NULL, map_and_unmap, NULL);
   for (int i = 0; i < 200; i++)
      emit_code(1 << 16);
   for (int i = 0; i < 4; i++)
      pthread_join(threads[i], NULL);
}

/* In 32 bits the address space fills up first. */
NAMED void
case_fails(void)
{
   for (int i = 0; i < 64 && mmap(NULL, 100 * MIB, PROT_NONE, ANONYMOUS, -1, 0) != MAP_FAILED;)
      i++;
   if (sizeof(void *) == 8)
      kept[0] = mmap(NULL, SIZE_MAX / 4, PROT_NONE, ANONYMOUS, -1, 0);
   raise(SIGKILL);
}

/* In 32 bits, such a block ends within the 16 bytes in which it starts. */
NAMED void
remember_name(void)
{
   keep(malloc(1));
}

static void
make_holes(size_t count, size_t size, size_t pin_every)
{
   for (size_t i = 0; i < count; i++) {
      scratch[i] = memset(malloc(size), 1, size);
      if (pin_every && i % pin_every == pin_every - 1)
         remember_name();
   }
   for (size_t i = 0; i < count; i++)
      free(scratch[i]);
}

static void
case_pinned(void)
{
   make_holes(BLOCKS, 100000, 1);
}

/* Most of its holes are smaller than a page, and the others have one whole page at most. */
static void
case_riddled(void)
{
   make_holes(SMALL_BLOCKS / 4, 992, 2);
   for (size_t i = 0; i < 2 * BLOCKS; i++)
      scratch[i] = memset(malloc(8000), 1, 8000);
   for (size_t i = 0; i < 2 * BLOCKS; i += 2)
      free(scratch[i]);
}

static void
case_unpinned(void)
{
   make_holes(BLOCKS, 100000, 0);
}

static void
case_trimmed(void)
{
   case_pinned();
   malloc_trim(0);
}

/* To free a large block raises the threshold from which glibc shrinks an arena. */
static void *
fill_arena(void *unused)
{
   free(malloc(30 * MIB));
   make_holes(BLOCKS / 4, 100000, 1);
   make_holes(BLOCKS / 4, 200000, 0);
   return unused;
}

static void
case_arena(void)
{
   pthread_t thread;

   pthread_create(&thread, NULL, fill_arena, NULL);
   pthread_join(thread, NULL);
}

static long
resident_bytes(void)
{
   char text[128] = "";
   const int file = open("/proc/self/statm", O_RDONLY);

   if (read(file, text, sizeof(text) - 1) <= 0)
      abort();
   close(file);
   return strtol(strchr(text, ' '), NULL, 10) * getpagesize();
}

/* With a second argument, it prints what malloc_trim gives back at the end. */
int
main(int argc, char **argv)
{
#define CASE(name)                                                                                 \
   {                                                                                               \
#name, case_##name                                                                           \
   }
   static const struct {
      const char *name;
      void (*run)(void);
   } cases[] = {CASE(known),   CASE(killed), CASE(unmapped), CASE(freed),   CASE(raw),
                CASE(threads), CASE(fails),  CASE(pinned),   CASE(riddled), CASE(unpinned),
                CASE(trimmed), CASE(arena),  CASE(plain),    CASE(lost),    CASE(walled)};

   for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(cases[0]); i++) {
      if (strcmp(argv[1], cases[i].name) != 0)
         continue;
      cases[i].run();
      if (argc > 2) {
         const long before = resident_bytes();
         malloc_trim(0);
         printf("%ld\n", before - resident_bytes());
      }
      return 0;
   }
   return 2;
}
