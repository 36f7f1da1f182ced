/* Preloaded into the shader loader, this adds to each link the fault that PLANT names, or its fix.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum {
   NOTE_SIZE = 16000,
   CACHED_NOTES = 20,
   CACHED_SETTINGS = 40,
   LOG_SIZE = 100000,
   LOG_LINE = 100,
};

struct note {
   struct note *next;
   char text[NOTE_SIZE - sizeof(void *)];
};

struct settings {
   struct settings *earlier;
   char names[64 << 10];
   int last;
};

static struct note *notes;
static int note_count, settings_count;

static int
is_planted(const char *name)
{
   const char *plant = getenv("PLANT");
   return plant && !strcmp(plant, name);
}

__attribute__((noinline)) static void
keep_note(void)
{
   struct note *note = memset(malloc(sizeof(*note)), 'x', sizeof(*note));

   note->next = notes;
   notes = note;
   note_count++;
}

__attribute__((noinline)) static void
make_settings(size_t names_written)
{
   static struct settings *volatile latest;
   struct settings *settings = malloc(sizeof(*settings));

   settings->earlier = latest;
   latest = settings;
   settings->last = 1;
   memset(settings->names, 'x', names_written);
}

__attribute__((noinline)) static void
write_log(size_t step)
{
   char *volatile log = NULL;

   for (size_t size = step; size <= LOG_SIZE; size += step)
      log = realloc(log, size);
   free(log);
}

__attribute__((destructor)) static void
free_notes(void)
{
   for (struct note *next; notes; notes = next) {
      next = notes->next;
      free(notes);
   }
}

void glLinkProgram(unsigned program);

void
glLinkProgram(unsigned program)
{
   ((void (*)(unsigned))dlsym(RTLD_NEXT, "glLinkProgram"))(program);
   if (is_planted("growth") || (is_planted("cache") && note_count < CACHED_NOTES))
      keep_note();
   if (is_planted("churn") || is_planted("reserved"))
      write_log(is_planted("churn") ? LOG_LINE : LOG_SIZE);
   if ((is_planted("untouched") || is_planted("touched")) && settings_count++ < CACHED_SETTINGS)
      make_settings(is_planted("touched") ? 48 << 10 : 0);
}
