/* Programs for runs.sh to profile, chosen by the argument. */
#include "compiler.h"

#include <irmem/irmem.h>
#include <pthread.h>
#include <ralloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char source[] = "fog = gl_FogCoord * 2; gl_Position = gl_Vertex * 2 + gl_Normal;";

static void *volatile kept[8];
static _Thread_local void *volatile kept_by_thread;
static void *volatile passing;

/* Blocks that are reachable in each way that a program has. */
static void
keep(void)
{
   kept[0] = malloc(10);
   char *inside = malloc(100), *past_the_end = malloc(64);
   kept[1] = inside + 50;
   kept[2] = past_the_end + 64;
   kept[3] = ralloc_context(ralloc_context(NULL));
   kept[4] = calloc(1 << 20, 1);
   ((void **)kept[4])[100000] = malloc(30);
   kept_by_thread = malloc(20);

   void **mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   mapped[7] = malloc(40);
}

static void **
map_pages(size_t size, int protection, int flags)
{
   void **pages = mmap(NULL, size, protection, MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);

   if (pages == MAP_FAILED)
      exit(77);
   return pages;
}

/* The only pointers to these are in pages that the program has since protected. */
static void
keep_in_protected_pages(void)
{
   static _Alignas(1 << 16) void *in_data[(1 << 16) / sizeof(void *)] = {in_data};
   const size_t size = sizeof(in_data);
   void **mapped = map_pages(size, PROT_READ | PROT_WRITE, MAP_PRIVATE);
   void **in_block = kept[5] = aligned_alloc(size, 2 * size);

   in_data[100] = malloc(50);
   mapped[100] = malloc(60);
   in_block[100] = malloc(70);
   if (mprotect(in_data, size, PROT_READ) || mprotect(mapped, size, PROT_NONE) ||
       mprotect(in_block, size, PROT_NONE))
      abort();
}

/* The only pointer is in a part of a block that not even the kernel can read. */
static void
keep_in_secret_pages(void)
{
   const size_t size = 1 << 16;
   const int file = (int)syscall(SYS_memfd_secret, 0);
   void **in_block = kept[6] = aligned_alloc(size, 4 * size);
   void **secret = in_block + size / sizeof(void *);

   if (file < 0 || ftruncate(file, (off_t)size) ||
       mmap(secret, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED)
      exit(77);
   secret[100] = malloc(90);
}

/* A terabyte of address space, with one pointer deep inside each quarter. */
static void
keep_in_reserved_space(void)
{
   const size_t size = sizeof(void *) == 8 ? (size_t)((uint64_t)1 << 38) : 1 << 28;
   static void *volatile spaces[4];

   for (int i = 0; i < 4; i++) {
      void **space = map_pages(size, PROT_READ | PROT_WRITE, i % 2 ? MAP_SHARED : MAP_PRIVATE);
      space[size / sizeof(void *) / 3] = malloc(80);
      spaces[i] = space;
      mprotect(spaces[i], size, i < 2 ? PROT_READ | PROT_WRITE : PROT_NONE);
   }
}

/* Loses 100 blocks of 1,000 bytes, and 10 ralloc trees of 48 + 3 * 160. */
__attribute__((noinline)) static void
lose(bool mended)
{
   for (int i = 0; i < 100; i++) {
      passing = malloc(1000);
      free(mended ? passing : NULL);
   }
   for (int i = 0; i < 10; i++) {
      passing = ralloc_context(NULL);
      ralloc_size(ralloc_size(ralloc_size(passing, 112), 112), 112);
      ralloc_free(mended ? passing : NULL);
   }
   passing = NULL;
}

/* Loses 150 blocks of 1,000 bytes. Their addresses linger in freed tables, whose memory comes back
 * as a large block, as the part that realloc adds to one, and as the only part of one. */
static void
lose_under_stale_pointers(void)
{
   for (int way = 0; way < 3; way++) {
      void *grown = way == 1 ? malloc(16000) : NULL;
      void *volatile *table = malloc(64000);
      for (int i = 0; i < 50; i++)
         table[4000 + i] = malloc(1000);
      free((void *)table);
      kept[way] = way ? realloc(grown, 64000) : malloc(64000);
   }
}

static void
free_all_kept(void)
{
   for (int i = 0; i < 8; i++)
      ralloc_free(kept[i]);
}

static void *
exit_now(void *unused)
{
   (void)unused;
   exit(0);
}

/* An exit handler frees the shaders, as Mesa's free its builtin functions. */
static void
exit_on_another_thread(void)
{
   pthread_t thread;

   for (int i = 0; i < 8; i++)
      kept[i] = example_compile(source, 0);
   irmem_snapshot("loaded");
   atexit(free_all_kept);
   for (int i = 0; i < 20000; i++)
      ralloc_size(kept[0], 64);
   pthread_create(&thread, NULL, exit_now, NULL);
   pthread_join(thread, NULL);
}

/* Stale pointers on the stack would hide some. */
__attribute__((noinline)) static void
clear_stack(void)
{
   char area[1 << 16];
   explicit_bzero(area, sizeof(area));
}

static atomic_bool finished;

static void *
compile_until_finished(void *unused)
{
   while (!finished)
      ralloc_free(example_compile(source, 0));
   return unused;
}

static void
snapshot_while_compiling(void)
{
   pthread_t threads[2];

   kept[0] = example_compile(source, 0);
   for (int i = 0; i < 2; i++)
      pthread_create(&threads[i], NULL, compile_until_finished, NULL);
   for (int i = 0; i < 200; i++) {
      ralloc_free(example_compile(source, 0));
      irmem_snapshot("compiling");
   }
   finished = true;
   for (int i = 0; i < 2; i++)
      pthread_join(threads[i], NULL);
}

int
main(int argc, char **argv)
{
   const char *mode = argc > 1 ? argv[1] : "";

   if (!strcmp(mode, "threads")) {
      snapshot_while_compiling();
   } else if (!strcmp(mode, "stale")) {
      lose_under_stale_pointers();
      clear_stack();
   } else if (!strcmp(mode, "thread-exit")) {
      exit_on_another_thread();
   } else if (!strcmp(mode, "faulty") || !strcmp(mode, "mended")) {
      for (int i = 0; i < 8; i++)
         kept[i] = example_compile(source, *mode == 'f' ? EXAMPLE_BUILTINS_IN_SYMBOL_TABLE : 0);
   } else {
      keep();
      keep_in_protected_pages();
      if (!strcmp(mode, "reserve"))
         keep_in_reserved_space();
      if (!strcmp(mode, "secret"))
         keep_in_secret_pages();
      lose(strcmp(mode, "leak") != 0);
      clear_stack();
   }
   return 0;
}
