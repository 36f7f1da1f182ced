/* Where the host itself unwinds the stack, and its destructors must run. */
#include "host.h"

#include <cstdint>
#include <cstdio>
#include <new>
#include <pthread.h>
#include <stdexcept>
#include <unistd.h>

struct announcer {
   const char *name;
   FRAME ~announcer()
   {
      keep(11);
      std::printf("destroyed %s\n", name);
   }
};

static pthread_barrier_t barrier;

static void *
exiting_thread(void *)
{
   const announcer local{"on exit"};
   churn(100);
   pthread_exit(nullptr);
}

static void *
cancelled_thread(void *)
{
   const announcer local{"on cancel"};
   pthread_barrier_wait(&barrier);
   pthread_barrier_wait(&barrier);
   /* The cancellation is pending now. malloc is no cancellation point, even when a snapshot is
    * written from inside it.
    */
   churn(100000);
   request_snapshot();
   keep(12);
   for (;;)
      pause();
}

CASE(thread_exit_and_cancel)
{
   pthread_t thread;
   void *result;
   pthread_create(&thread, nullptr, exiting_thread, nullptr);
   pthread_join(thread, nullptr);

   pthread_barrier_init(&barrier, nullptr, 2);
   pthread_create(&thread, nullptr, cancelled_thread, nullptr);
   pthread_barrier_wait(&barrier);
   pthread_cancel(thread);
   pthread_barrier_wait(&barrier);
   pthread_join(thread, &result);
   REQUIRE(result == PTHREAD_CANCELED);
}

FRAME static void
throw_from(int depth)
{
   if (depth > 0)
      throw_from(depth - 1);
   else if (keep(13))
      throw std::runtime_error("thrown");
}

FRAME static void
after_catch()
{
   keep(14);
}

CASE(exceptions)
{
   for (int i = 0; i < 10; i++) {
      try {
         const announcer local{"on throw"};
         throw_from(i);
      } catch (const std::runtime_error &error) {
         after_catch();
         std::puts(error.what());
      }
   }
}

static void
give_up()
{
   std::puts("the new-handler ran");
   std::set_new_handler(nullptr);
}

CASE(failed_new)
{
   const volatile size_t too_much = SIZE_MAX - 4096;
   std::set_new_handler(give_up);
   try {
      operator delete(operator new(too_much));
   } catch (const std::bad_alloc &) {
      std::puts("bad_alloc");
   }
   REQUIRE(operator new(too_much, std::nothrow) == nullptr);
   keep(15);
}

CASE(new_and_delete)
{
   static void *volatile kept[3];
   for (size_t size = 1; size < 300; size++) {
      operator delete(operator new(size), size);
      operator delete[](operator new[](size));
      operator delete (operator new (size, std::align_val_t{64}), size, std::align_val_t{64});
   }
   kept[0] = operator new(8);
   kept[1] = operator new[](100);
   kept[2] = operator new (128, std::align_val_t{64});
   REQUIRE(reinterpret_cast<size_t>(kept[2]) % 64 == 0);
}
