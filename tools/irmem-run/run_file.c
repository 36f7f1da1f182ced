#include "run_file.h"

#include "shared/base/hash.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* Raises a soft limit to the hard one. Returns the limits as they were. */
static struct rlimit
lift_limit(int resource)
{
   struct rlimit limit = {0};

   if (getrlimit(resource, &limit) == 0)
      setrlimit(resource, &(struct rlimit){limit.rlim_max, limit.rlim_max});
   return limit;
}

/* The command inherits the file, as a way into sandboxes that share nothing else. Its number is
 * past those that the command would use, and usually past its limit too. */
static int
make_inheritable(int file)
{
   const struct rlimit limit = lift_limit(RLIMIT_NOFILE);
   const int high = fcntl(file, F_DUPFD, FD_SETSIZE);

   setrlimit(RLIMIT_NOFILE, &limit);
   if (high < 0)
      return file;
   close(file);
   return high;
}

static int
listen_at(const char *name)
{
   struct sockaddr_un address = {.sun_family = AF_UNIX};
   const socklen_t length = stpcpy(address.sun_path + 1, name) - (char *)&address;
   const int listener = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

   if (listener < 0 || bind(listener, (struct sockaddr *)&address, length) == 0)
      return listener;
   close(listener);
   return -1;
}

/* The file's mode lets in a process that has become another user. It can be reached only through a
 * process that has it open, which the kernel guards as it does that process's memory. */
struct run_file
run_file_create(const char *pattern)
{
   struct run_file run = {.file = -1, .socket = -1};
   struct rlimit limit;
   char name[32];

   if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY ||
       getrandom(run.words, sizeof(run.words), 0) != sizeof(run.words))
      return run;
   run.words[RUN_FILE_PATTERN_HASH] = hash_text(pattern);
   snprintf(name, sizeof(name), RUN_FILE_NAME_FORMAT, run.words[RUN_FILE_ID]);

   const int file = memfd_create(name, MFD_CLOEXEC);
   if (file >= 0 && fchmod(file, DEFFILEMODE) == 0 &&
       ftruncate(file, LEDGER_SLOTS * LEDGER_SLOT_SIZE) == 0) {
      run.file = make_inheritable(file);
      run.socket = listen_at(name);
   }
   return run;
}

void
run_file_announce(const struct run_file *run, pid_t holder)
{
   char description[128] = "none";

   if (run->file >= 0 && holder > 0)
      snprintf(description, sizeof(description), "/proc/%d/fd/%d %llx %llx %llx", (int)holder,
               run->file, run->words[RUN_FILE_ID], run->words[RUN_FILE_PASSWORD],
               run->words[RUN_FILE_PATTERN_HASH]);
   setenv("IR_MEM_LEDGERS", description, 1);
}

int
run_file_reopen(const struct run_file *run)
{
   char path[32];

   snprintf(path, sizeof(path), "/proc/self/fd/%d", run->file);
   return open(path, O_RDWR | O_CLOEXEC);
}

/* The answer has no descriptor if none could be opened, so that the process need not wait. */
static void
send_file(const struct run_file *run, struct sockaddr_un *peer, socklen_t length)
{
   const int file = run_file_reopen(run);
   union {
      struct cmsghdr header;
      char bytes[CMSG_SPACE(sizeof(file))];
   } control = {.header = {.cmsg_len = CMSG_LEN(sizeof(file)),
                           .cmsg_level = SOL_SOCKET,
                           .cmsg_type = SCM_RIGHTS}};

   memcpy(CMSG_DATA(&control.header), &file, sizeof(file));
   sendmsg(run->socket,
           &(struct msghdr){.msg_name = peer,
                            .msg_namelen = length,
                            .msg_control = &control,
                            .msg_controllen = file < 0 ? 0 : sizeof(control)},
           0);
   close(file);
}

void
run_file_serve(const struct run_file *run)
{
   struct sockaddr_un peer;
   socklen_t length = sizeof(peer);
   uint64_t password;

   if (recvfrom(run->socket, &password, sizeof(password), 0, (struct sockaddr *)&peer, &length) ==
          sizeof(password) &&
       password == run->words[RUN_FILE_PASSWORD])
      send_file(run, &peer, length);
}
