/* Programs whose heaps are known. The first argument names one. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each has a frame of its own, under its own name. */
#define ALLOCATOR(name)                                                                            \
   __attribute__((noinline)) void *name(size_t size);                                              \
   void *name(size_t size)                                                                         \
   {                                                                                               \
      void *block = malloc(size);                                                                  \
      last_allocator = #name;                                                                      \
      return block;                                                                                \
   }

static _Thread_local const char *volatile last_allocator;
ALLOCATOR(steady)
ALLOCATOR(early)
ALLOCATOR(spike)
ALLOCATOR(late)
ALLOCATOR(brief)

enum {
   THREADS = 4,
   PLACES = 1 << 16,
};

static void *places[PLACES];
static pthread_barrier_t barrier;

static void
say(const char *line)
{
   if (write(STDOUT_FILENO, line, strlen(line)) < 0)
      abort();
}

/* The peak lasts one call, and has 1,000 steady blocks, 200 early ones and the spike. */
static void
make_known_heap(void)
{
   for (int i = 0; i < 1000; i++)
      places[i] = steady(1000);
   for (int i = 1000; i < 1500; i++)
      places[i] = early(3000);
   for (int i = 1200; i < 1500; i++)
      free(places[i]);
   free(spike(5000001));
   for (int i = 1000; i < 1200; i++)
      free(places[i]);
   for (int i = 1000; i < 1100; i++)
      places[i] = late(7000);
}

static void
end_by(const char *way)
{
   make_known_heap();
   if (!strcmp(way, "abort"))
      abort();
   if (!strcmp(way, "waiting")) {
      say("ready\n");
      pause();
   }
   if (strcmp(way, "return") != 0)
      raise((int)strtol(way, NULL, 10));
}

/* All hold their blocks at the barrier, and then each frees those of the next. */
static void *
work(void *argument)
{
   const uintptr_t index = (uintptr_t)argument;
   char name[16];

   snprintf(name, sizeof(name), "worker%d", (int)index);
   pthread_setname_np(pthread_self(), name);
   for (int round = 1; round <= 20; round++) {
      for (int i = 0; i < 1000; i++)
         places[index * 1000 + i] = steady((round == 10 ? 500 : 100) * (index + 1));
      pthread_barrier_wait(&barrier);
      for (int i = 0; i < 1000; i++)
         free(places[(index + 1) % THREADS * 1000 + i]);
      pthread_barrier_wait(&barrier);
   }
   return NULL;
}

static void
run_threads(void *(*function)(void *))
{
   pthread_t threads[THREADS];

   pthread_barrier_init(&barrier, NULL, THREADS);
   for (uintptr_t i = 0; i < THREADS; i++)
      pthread_create(&threads[i], NULL, function, (void *)i);
   for (int i = 0; i < THREADS; i++)
      pthread_join(threads[i], NULL);
}

/* Keeps its own peak in a file, which is right however it is killed. */
static _Noreturn void
wander(const char *path)
{
   static size_t sizes[PLACES];
   const int file = open(path, O_RDWR | O_CREAT, 0600);
   uint64_t live = 0;
   if (ftruncate(file, sizeof(live)) != 0)
      abort();
   volatile uint64_t *peak = mmap(NULL, sizeof(live), PROT_WRITE, MAP_SHARED, file, 0);

   for (unsigned seed = getpid(), turn = 0;; turn++) {
      const int place = rand_r(&seed) % PLACES;
      free(places[place]);
      live -= sizes[place];
      sizes[place] = rand_r(&seed) % (400 + turn / 2048);
      places[place] = (place % 2 ? steady : early)(sizes[place]);
      live += sizes[place];
      *peak = live > *peak ? live : *peak;
      if (turn == 2000)
         say("ready\n");
   }
}

/* In a long run, a spike and a dip fall between any two points. */
static void
go_on_for(long rounds)
{
   void *floor = steady(1000000);

   for (long round = 0; round < rounds; round++) {
      free(brief(100));
      if (round == rounds / 3)
         free(spike(500000));
      if (round == rounds / 3 * 2) {
         free(floor);
         floor = steady(1000000);
      }
   }
   places[0] = floor;
}

/* Every other block stays, so that malloc cannot give the rest back. */
static void *
leave_holes(void *argument)
{
   void **own = &places[(uintptr_t)argument * 2000];

   for (int i = 0; i < 2000; i++)
      own[i] = steady(i % 2 ? 16 : 10000);
   pthread_barrier_wait(&barrier);
   for (int i = 0; i < 2000; i += 2)
      free(own[i]);
   return NULL;
}

/* A child that no fork handler runs in frees all that it has inherited. */
static void
clone_and_free(void)
{
   make_known_heap();
   if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
      for (int i = 0; i < 1100; i++)
         free(places[i]);
      places[0] = spike(90000000);
      syscall(SYS_exit_group, 0);
   }
   wait(NULL);
}

/* Each line of input makes it allocate, and it is idle in between. */
static void
serve(void)
{
   char letter;

   make_known_heap();
   say("ready\n");
   for (int next = 2000; read(STDIN_FILENO, &letter, 1) == 1; next++) {
      places[next] = brief(50000);
      say("served\n");
   }
}

int
main(int argc, char **argv)
{
   const char *name = argc > 1 ? argv[1] : "", *argument = argc > 2 ? argv[2] : "";

   if (!strcmp(name, "end_by"))
      end_by(argument);
   else if (!strcmp(name, "threads"))
      run_threads(work);
   else if (!strcmp(name, "wander"))
      wander(argument);
   else if (!strcmp(name, "go_on_for"))
      go_on_for(strtol(argument, NULL, 10));
   else if (!strcmp(name, "holes"))
      run_threads(leave_holes);
   else if (!strcmp(name, "clone"))
      clone_and_free();
   else if (!strcmp(name, "serve"))
      serve();
   else
      return 2;
   return 0;
}
