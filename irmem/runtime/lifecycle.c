#include "runtime/lifecycle.h"

#include "record/modules.h"
#include "record/recorder.h"
#include "record/solo.h"
#include "runtime/message.h"
#include "runtime/schedule.h"
#include "runtime/settings.h"
#include "runtime/snapshot.h"
#include "runtime/state.h"

#include <errno.h>
#include <inttypes.h>
#include <irmem/hooks.h>
#include <pthread.h>
#include <stdlib.h>

/* glibc has no header for it. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *address_in_module);

bool irmem_hook_active;

static bool settings_are_read, has_forked;
static _Thread_local bool locked_for_fork __attribute__((tls_model("initial-exec")));

static void
before_fork(void)
{
   /* A signal handler can fork while its thread is inside irmem, with any lock held. */
   locked_for_fork = threads_enter();
   if (!locked_for_fork)
      return;
   lock_take(&state_lock);
   modules_before_fork();
   threads_stop();
   lock_take(&memory_lock);
}

static void
after_fork(bool in_child)
{
   if (in_child)
      solo_after_fork();
   if (!locked_for_fork) {
      if (in_child)
         state_now = STATE_STOPPED;
      return;
   }

   if (in_child) {
      threads_after_fork();
      snapshot_after_fork();
      /* Its first allocation starts its profile, so a child that only calls exec leaves none. */
      threads_self->poll_countdown = 0;
   }
   lock_release(&memory_lock);
   threads_resume();
   modules_after_fork(in_child);
   lock_release(&state_lock);
   threads_leave(threads_self);
}

static void
after_fork_in_parent(void)
{
   has_forked = true;
   after_fork(false);
}

static void
after_fork_in_child(void)
{
   after_fork(true);
}

static void
begin_recording(void)
{
   message_start();
   solo_allow();
   pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
   state_now = STATE_RECORDING;
   irmem_hook_active = true;
}

bool
lifecycle_start(const struct allocator *whole_heap)
{
   if (settings_are_read)
      return true;

   int saved_errno = errno;
   settings_are_read = settings_read();
   if (settings.on) {
      if (whole_heap) {
         blocks_allocator = *whole_heap;
         blocks_only_ralloc = false;
      }
      begin_recording();
      snapshot_begin_profile();
   }
   errno = saved_errno;
   return settings_are_read;
}

void
lifecycle_start_for_assertions(void)
{
   lifecycle_start(NULL);
   lock_take(&state_lock);
   if (state_now == STATE_OFF)
      begin_recording();
   lock_release(&state_lock);
}

static void
before_exit(void *unused)
{
   struct thread *thread = state_is_recording() ? threads_enter() : NULL;
   if (!thread)
      return;

   (void)unused;
   lock_take(&state_lock);
   schedule_before_exit();
   lock_release(&state_lock);
   threads_leave(thread);
}

/* exit() runs its caller's thread-local destructors before any handler. */
static void
watch_for_exit(void)
{
   struct thread *thread = threads_enter();
   if (!thread)
      return;

   /* The block that this takes is not the program's, and points to none of its memory. */
   const bool missed_blocks = recorder_missed_blocks;
   __cxa_thread_atexit_impl(before_exit, NULL, &settings_are_read);
   recorder_missed_blocks = missed_blocks;
   threads_leave(thread);
}

__attribute__((constructor)) static void
start(void)
{
   /* If the preloaded library is there, this wakes it, and it starts irmem for the whole heap. */
   void *(*volatile allocate)(size_t) = malloc;
   if (!settings_are_read)
      free(allocate(1));

   lifecycle_start(NULL);
   if (settings.on) {
      settings_claim_name();
      watch_for_exit();
   }
}

static void
print_usage(const char *title, struct variable_usage usage)
{
   if (usage.count)
      message("%s MEM: variable usage / name / total: %" PRIu64 " %" PRIu64 " %" PRIu64, title,
              usage.bytes, usage.name_bytes, usage.bytes + usage.name_bytes);
}

static void
print_summary(void)
{
   const struct snapshot_history *history = &snapshot_history;

   print_usage("IR", history->ir_variables);
   print_usage("NIR", history->nir_variables);
   /* irmem-run lists the profiles of a launcher and its children, and the IR may be in those. */
   if (!history->saw_ralloc && !(has_forked && settings.list))
      message("irmem: no IR was seen; %s is an ordinary heap profile",
              snapshot_profile.output.path);
   else if (history->saw_ralloc && !history->ir_variables.count && !history->nir_variables.count)
      message("irmem: wrote %s", snapshot_profile.output.path);
   if (settings.verify)
      message("irmem: %lu of %lu sampled stacks differ from _Unwind_Backtrace's",
              schedule_stacks_wrong, schedule_stacks_verified);
}

__attribute__((destructor)) static void
finish(void)
{
   struct thread *thread = settings.on ? threads_enter() : NULL;
   if (!thread)
      return;

   int saved_errno = errno;
   lock_take(&state_lock);
   if (state_is_recording())
      snapshot_take(SNAPSHOT_EXIT, NULL, true);
   if (snapshot_end_profile())
      print_summary();
   state_now = STATE_STOPPED;
   lock_release(&state_lock);
   threads_leave(thread);
   errno = saved_errno;
}
