#include "recorder/process/lifecycle.h"

#include "recorder/heap/deferred.h"
#include "recorder/heap/events.h"
#include "recorder/heap/fold.h"
#include "recorder/heap/recorder.h"
#include "recorder/looks/compiles.h"
#include "recorder/looks/policy.h"
#include "recorder/looks/self_checks.h"
#include "recorder/looks/snapshot.h"
#include "recorder/process/upkeep.h"
#include "recorder/process/wine.h"
#include "recorder/stacks/modules.h"
#include "recorder/state/message.h"
#include "recorder/state/settings.h"
#include "recorder/state/state.h"
#include "recorder/write/address_space.h"
#include "shared/ledger/slot.h"

#include <errno.h>
#include <inttypes.h>
#include <irmem/hooks.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* glibc has no header for these. */
int __cxa_atexit(void (*handler)(void *), void *argument, void *module);
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *address_in_module);

bool irmem_hook_active;

static bool settings_are_read, has_assertions;
static enum state state_at_fork;
static pid_t own_pid; /* differs from getpid() in a child of vfork, which shares this memory */
static _Thread_local bool locked_for_fork __attribute__((tls_model("initial-exec")));

static void
before_fork(void)
{
   /* A signal handler can fork while its thread is inside irmem, with any lock held. */
   locked_for_fork = threads_enter();
   if (!locked_for_fork)
      return;
   lock_take(&state_lock);
   threads_stop();
   if (has_assertions && !ledger_make_private())
      state_fail_for_memory();
   state_at_fork = state_now;
   lock_take(&memory_lock);
}

static void
unlock_after_fork(void)
{
   lock_release(&memory_lock);
   threads_resume();
   lock_release(&state_lock);
   threads_leave(threads_self);
}

static void
after_fork_in_parent(void)
{
   snapshot_has_forked = true;
   if (locked_for_fork)
      unlock_after_fork();
}

/* What a child inherits is in its parent's profile, so its own holds only what it allocates. That
 * starts with its first allocation: a child that only calls exec leaves none. */
static void
start_new_run(void)
{
   profile_parent = (struct profile_parent){own_pid, fold_live_bytes() + profile_parent.heap_bytes};
   ledger_forget();
   memory_forget_run();
   blocks_forget();
   threads_self = NULL;
   recorder_missed_blocks = true;
}

static void
after_fork_in_child(void)
{
   state_now = !locked_for_fork ? STATE_OFF : settings.no_children ? STATE_STOPPED : state_at_fork;
   if (!locked_for_fork) {
      events_abandon();
      return;
   }

   if (has_assertions && !ledger_drop_events())
      state_fail_for_memory();
   threads_after_fork();
   threads_self->poll_countdown = 0;
   unlock_after_fork();
   /* A test that runs in a child makes assertions about what its parent has set up. */
   if (!has_assertions)
      start_new_run();
   snapshot_after_fork();
   own_pid = getpid();
}

static void
begin_recording(void)
{
   own_pid = getpid();
   tables_lock.blocks_signals = !state_only_ralloc;
   message_start();
   address_space_start();
   modules_refresh();
   if (state_clear_in_children() && settings.ledgers)
      slot_describe_file(settings.ledgers);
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
         state_only_ralloc = false;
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
   has_assertions = true;
   if (!own_pid)
      begin_recording();
   lock_release(&state_lock);
}

void
lifecycle_before_exit(void)
{
   struct thread *thread = state_is_recording() && own_pid == getpid() ? threads_enter() : NULL;
   if (!thread)
      return;

   wine_begin_exit();
   compiles_await(NULL);
   lock_take(&state_lock);
   upkeep_before_exit();
   if (!wine_server_is_held())
      policy_before_exit();
   lock_release(&state_lock);
   threads_leave(thread);

   /* Exit handlers that hang are then still ended by the server, as they would be without irmem. */
   if (wine_server_is_held())
      lifecycle_finish();
}

static void
before_exit_as_destructor(void *unused)
{
   (void)unused;
   lifecycle_before_exit();
}

/* When main returns, libc calls exit past the preloaded one. That runs its caller's thread-local
 * destructors before any handler. */
static void
watch_for_exit(void)
{
   struct thread *thread = threads_enter();
   if (!thread)
      return;

   /* The block that this takes is not the program's, and points to none of its memory. */
   const bool missed_blocks = recorder_missed_blocks;
   __cxa_thread_atexit_impl(before_exit_as_destructor, NULL, &settings_are_read);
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
      settings_pass_on();
      watch_for_exit();
      at_quick_exit(lifecycle_finish);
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
   bool has_variables = false;

   for (enum ir_kind ir = 1; ir < IR_KINDS; ir++) {
      print_usage(decode_irs[ir].title, snapshot_history.variables[ir]);
      has_variables |= snapshot_history.variables[ir].count;
   }
   /* irmem-run tells of the profiles itself. */
   if (!settings.ledgers && !state_saw_ir)
      message("irmem: no IR was seen; %s is an ordinary heap profile",
              snapshot_profile.output.path);
   else if (!settings.ledgers && !has_variables)
      message("irmem: wrote %s", snapshot_profile.output.path);
   if (settings.verify)
      self_check_report();
}

/* A handler for crashes can end the process from a stack that is too small for a census. */
static bool
is_on_signal_stack(void)
{
   stack_t stack;
   return !sigaltstack(NULL, &stack) && stack.ss_flags & SS_ONSTACK;
}

void
lifecycle_finish(void)
{
   if (!settings.on || own_pid != getpid() || !snapshot_has_profile())
      return;
   wine_begin_exit();
   deferred_free_all();
   struct thread *thread = threads_enter();
   if (!thread)
      return;

   int saved_errno = errno;
   lock_take(&state_lock);
   if (state_is_recording() && !is_on_signal_stack())
      snapshot_take(SNAPSHOT_EXIT, NULL, true);
   if (state_is_recording())
      upkeep_finish(!is_on_signal_stack());
   if (snapshot_end_profile())
      print_summary();
   wine_release_server();
   state_now = STATE_STOPPED;
   lock_release(&state_lock);
   threads_leave(thread);
   errno = saved_errno;
}

static void
finish_as_handler(void *unused)
{
   (void)unused;
   lifecycle_finish();
}

/* Libraries that were opened later can have their destructors after this one. All of them are run
 * by one of exit's handlers, and a handler that is added meanwhile comes next. */
__attribute__((destructor)) static void
finish_after_destructors(void)
{
   if (settings.on && __cxa_atexit(finish_as_handler, NULL, NULL))
      lifecycle_finish();
}
