/* Preloaded into the shader loader, this maps code for each program that is linked. If JIT is
 * "careful", it unmaps that when the program is deleted. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
   CODE_SIZE = 64 << 10,
   MOST_PROGRAMS = 1000
};

struct code {
   void *start;
   unsigned program;
} codes[MOST_PROGRAMS];
static unsigned code_count;

void glLinkProgram(unsigned program);
void glDeleteProgram(unsigned program);

__attribute__((noinline)) static void
emit_code(unsigned program)
{
   codes[code_count++ % MOST_PROGRAMS] = (struct code){
      mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), program};
}

void
glLinkProgram(unsigned program)
{
   ((void (*)(unsigned))dlsym(RTLD_NEXT, "glLinkProgram"))(program);
   emit_code(program);
}

void
glDeleteProgram(unsigned program)
{
   const char *habit = getenv("JIT");

   ((void (*)(unsigned))dlsym(RTLD_NEXT, "glDeleteProgram"))(program);
   for (struct code *code = codes; habit && code < codes + MOST_PROGRAMS; code++) {
      if (code->program == program && !strcmp(habit, "careful")) {
         munmap(code->start, CODE_SIZE);
         *code = (struct code){0};
      }
   }
}
