#include "recorder/process/wine.h"

#include "recorder/stacks/modules.h"
#include "recorder/stacks/tables.h"
#include "recorder/state/settings.h"
#include "shared/base/system.h"

#include <string.h>

enum {
   MOST_ATTEMPTS = 64,
   FIRST_FILES = 64,
   LONGEST_EXIT_SECONDS = 60,
};

static _Atomic int held = -1;
static unsigned attempts;

static bool
is_wine(void)
{
   static uint32_t modules_seen;
   static bool has_ntdll;

   lock_take(&tables_lock);
   while (modules_seen < modules_all.count) {
      const char *name = strrchr(modules_get(++modules_seen)->path, '/');
      has_ntdll |= name && !strcmp(name, "/ntdll.so");
   }
   lock_release(&tables_lock);
   return has_ntdll;
}

/* A process inherits its socket, unless it was started from outside Wine. */
static int
find_socket(void)
{
   char peer[16];

   if (settings.wine_socket)
      return system_socket_peer(settings.wine_socket, peer, sizeof(peer)) ? settings.wine_socket
                                                                          : -1;
   for (int file = 3; file < FIRST_FILES; file++) {
      if (system_socket_peer(file, peer, sizeof(peer)) && !strcmp(peer, "socket"))
         return file;
   }
   return -1;
}

void
wine_hold_server(void)
{
   if (attempts == MOST_ATTEMPTS || !is_wine())
      return;

   const int socket = find_socket();
   attempts = socket < 0 ? attempts + 1 : MOST_ATTEMPTS;
   if (socket >= 0)
      held = system_duplicate(socket);
}

bool
wine_server_is_held(void)
{
   return held >= 0;
}

void
wine_begin_exit(void)
{
   if (held >= 0)
      system_kill_self_after(LONGEST_EXIT_SECONDS);
}

void
wine_release_server(void)
{
   system_close(atomic_exchange(&held, -1));
}
