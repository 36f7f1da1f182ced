#include "recorder/state/state.h"

#include "recorder/state/message.h"
#include "shared/ledger/store.h"

#include <string.h>
#include <sys/mman.h>

struct state_page state_page;
const char *_Atomic state_failure;
PER_RUN atomic_bool state_saw_ir;
struct lock state_lock;
bool state_only_ralloc = true;
const char *_Atomic state_hidden_calls;

/* This can run inside malloc on a coroutine's stack, which has no room for printf. */
__attribute__((noinline)) void
state_fail(const char *why)
{
   static const char start[] = "irmem: ",
                     end[] = "; profiling stops here, and the program goes on\n";
   static char line[sizeof(start) + LEDGER_SENTENCE_LIMIT + sizeof(end)];
   const size_t length = strnlen(why, LEDGER_SENTENCE_LIMIT - 1);
   const char *none = NULL;

   state_now = STATE_STOPPED;
   if (!atomic_compare_exchange_strong(&state_failure, &none, why))
      return;
   if (ledger.header)
      memcpy(ledger.header->failure, why, length);
   message_write(line, stpcpy(mempcpy(stpcpy(line, start), why, length), end) - line);
}

bool
state_clear_in_children(void)
{
   return !system_advise(&state_page, sizeof(state_page), MADV_WIPEONFORK);
}

void
state_fail_for_memory(void)
{
   state_fail(sizeof(void *) == 8 ? "irmem ran out of memory for its own tables"
                                  : "irmem ran out of memory for its own tables, or of its share "
                                    "of a 32-bit address space, which IR_MEM_MEMORY_LIMIT sets");
}
