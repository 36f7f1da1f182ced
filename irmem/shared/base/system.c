#include "shared/base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

/* Where a word has 32 bits, these calls have other names, and an offset takes two arguments. */
#ifdef SYS_mmap2
#define SYS_MMAP SYS_mmap2
#define SYS_FCNTL SYS_fcntl64
#define SYS_FSTATAT SYS_fstatat64
#define SYS_FTRUNCATE SYS_ftruncate64
#define MAP_OFFSET(offset) (long)((offset) / SMALLEST_PAGE)
#define OFFSET(offset) (long)(offset), (long)((offset) >> 32)
#else
#define SYS_MMAP SYS_mmap
#define SYS_FCNTL SYS_fcntl
#define SYS_FSTATAT SYS_newfstatat
#define SYS_FTRUNCATE SYS_ftruncate
#define MAP_OFFSET(offset) (offset)
#define OFFSET(offset) (offset)
#endif

#ifndef MADV_POPULATE_WRITE /* before glibc 2.35 */
#define MADV_POPULATE_WRITE 23
#endif

enum {
   LARGEST_ERRNO = 4095,
   KERNEL_SIGSET_SIZE = _NSIG / 8,
};

/* The call's result, or a negated errno. */
#define CALL(...)                                                                                  \
   __extension__({                                                                                 \
      const int saved_errno = errno;                                                               \
      long call_result = syscall(__VA_ARGS__);                                                     \
      if (call_result == -1)                                                                       \
         call_result = -errno;                                                                     \
      errno = saved_errno;                                                                         \
      call_result;                                                                                 \
   })

static size_t
count_or_zero(long result)
{
   return result > 0 ? result : 0;
}

static void *
pointer_or_null(long result)
{
   return result < 0 && result >= -LARGEST_ERRNO ? NULL : (void *)result;
}

int
system_open(const char *path, int flags)
{
   return (int)CALL(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY | O_LARGEFILE, 0666);
}

void
system_close(int file)
{
   if (file >= 0)
      CALL(SYS_close, file);
}

int
system_truncate(int file, uint64_t size)
{
   return (int)CALL(SYS_FTRUNCATE, file, OFFSET(size));
}

int
system_rename(const char *from, const char *to)
{
   return (int)CALL(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}

int
system_stat(const char *path, struct stat *status)
{
   return (int)CALL(SYS_FSTATAT, AT_FDCWD, path, status, 0);
}

int
system_fstat(int file, struct stat *status)
{
   return (int)CALL(SYS_FSTATAT, file, "", status, AT_EMPTY_PATH);
}

size_t
system_read_at(int file, void *bytes, size_t size, uint64_t offset)
{
   const long count = CALL(SYS_pread64, file, bytes, size, OFFSET(offset));

   /* Another process can be writing to a mapping of the file, and a system call is no barrier. */
   atomic_thread_fence(memory_order_acquire);
   return count_or_zero(count);
}

static int
write_all(int file, const char *bytes, size_t size)
{
   for (size_t done = 0; done < size;) {
      const long count = CALL(SYS_write, file, bytes + done, size - done);
      if (count <= 0 && count != -EINTR)
         return count ? (int)count : -ENOSPC;
      done += count_or_zero(count);
   }
   return 0;
}

/* A failed write can raise a signal that ends the program, so that is blocked and then taken. */
int
system_write(int file, const void *bytes, size_t size)
{
   sigset_t raised, saved, pending;

   sigemptyset(&raised);
   sigaddset(&raised, SIGPIPE);
   sigaddset(&raised, SIGXFSZ);
   CALL(SYS_rt_sigprocmask, SIG_BLOCK, &raised, &saved, KERNEL_SIGSET_SIZE);
   /* Only one that the program blocks can be pending, and that one is left for the program. */
   sigemptyset(&pending);
   if (sigismember(&saved, SIGPIPE) || sigismember(&saved, SIGXFSZ))
      CALL(SYS_rt_sigpending, &pending, KERNEL_SIGSET_SIZE);

   const int result = write_all(file, bytes, size);
   const int signal = result == -EPIPE ? SIGPIPE : result == -EFBIG ? SIGXFSZ : 0;
   if (signal && !sigismember(&pending, signal)) {
      sigemptyset(&raised);
      sigaddset(&raised, signal);
      CALL(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, KERNEL_SIGSET_SIZE);
   }
   CALL(SYS_rt_sigprocmask, SIG_SETMASK, &saved, NULL, KERNEL_SIGSET_SIZE);
   return result;
}

size_t
system_read_text(const char *path, char *text, size_t room)
{
   const int file = system_open(path, O_RDONLY | O_NONBLOCK);
   const size_t length = system_read_at(file, text, room - 1, 0);

   system_close(file);
   text[length] = '\0';
   return length;
}

int
system_lock_byte(int file, off_t offset, bool wait)
{
   struct flock64 lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
   long result;

   do
      result = CALL(SYS_FCNTL, file, wait ? F_OFD_SETLKW : F_OFD_SETLK, &lock);
   while (result == -EINTR);
   return (int)result;
}

void
system_unlock_byte(int file, off_t offset)
{
   CALL(SYS_FCNTL, file, F_OFD_SETLK,
        &(struct flock64){.l_type = F_UNLCK, .l_start = offset, .l_len = 1});
}

bool
system_byte_is_locked(int file, off_t offset)
{
   struct flock64 lock = {.l_type = F_WRLCK, .l_start = offset, .l_len = 1};
   return !CALL(SYS_FCNTL, file, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
}

int
system_ask_for_file(const char *name, uint64_t request)
{
   struct sockaddr_un address = {.sun_family = AF_UNIX};
   const long length = stpcpy(address.sun_path + 1, name) - (char *)&address;
   const long socket = CALL(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
   const struct timeval patience = {.tv_sec = 5};
   union {
      struct cmsghdr header;
      char bytes[CMSG_SPACE(sizeof(int))];
   } control = {0};
   struct msghdr reply = {.msg_control = &control, .msg_controllen = sizeof(control)};
   int file = -1;

   /* Binding to no name gives the socket one, to which the answer can be sent. */
   if (!CALL(SYS_bind, socket, &address, sizeof(sa_family_t)) &&
       !CALL(SYS_connect, socket, &address, length) &&
       !CALL(SYS_setsockopt, socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) &&
       !CALL(SYS_setsockopt, socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) &&
       !system_write((int)socket, &request, sizeof(request))) {
      while (CALL(SYS_recvmsg, socket, &reply, MSG_CMSG_CLOEXEC) == -EINTR)
         continue;
   }
   if (control.header.cmsg_type == SCM_RIGHTS)
      memcpy(&file, CMSG_DATA(&control.header), sizeof(file));
   system_close((int)socket);
   return file;
}

int
system_duplicate(int file)
{
   return (int)CALL(SYS_FCNTL, file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

bool
system_socket_peer(int file, char *name, size_t room)
{
   struct sockaddr_un peer = {0};
   socklen_t size = sizeof(peer) - 1;

   if (CALL(SYS_getpeername, file, &peer, &size) || peer.sun_family != AF_UNIX)
      return false;
   *(char *)mempcpy(name, peer.sun_path, strnlen(peer.sun_path, room - 1)) = '\0';
   return true;
}

void
system_read_link(const char *path, char *text, size_t room)
{
   text[count_or_zero(CALL(SYS_readlinkat, AT_FDCWD, path, text, room - 1))] = '\0';
}

void
system_working_folder(char *text, size_t room)
{
   if (CALL(SYS_getcwd, text, room) <= 0 || *text != '/')
      *text = '\0';
}

void *
system_map(size_t size)
{
   return pointer_or_null(CALL(SYS_MMAP, NULL, size, (long)(PROT_READ | PROT_WRITE),
                               (long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE), -1L, 0L));
}

void *
system_map_unusable(size_t size)
{
   return pointer_or_null(CALL(SYS_MMAP, NULL, size, (long)PROT_NONE,
                               (long)(MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE), -1L, 0L));
}

void *
system_remap(void *memory, size_t old_size, size_t size)
{
   return pointer_or_null(CALL(SYS_mremap, memory, old_size, size, (long)MREMAP_MAYMOVE));
}

void *
system_map_shared(int file, uint64_t offset, size_t size)
{
   return pointer_or_null(CALL(SYS_MMAP, NULL, size, (long)(PROT_READ | PROT_WRITE),
                               (long)MAP_SHARED, (long)file, MAP_OFFSET(offset)));
}

/* With an old size of 0, mremap makes a second mapping that starts at the same page. */
void *
system_map_following(void *page, size_t size)
{
   const size_t page_size = getpagesize();
   char *both = system_remap(page, 0, page_size + size);

   if (both)
      system_unmap(both, page_size);
   return both ? both + page_size : NULL;
}

bool
system_move_onto(void *memory, void *target, size_t size)
{
   return pointer_or_null(
      CALL(SYS_mremap, memory, size, size, (long)(MREMAP_MAYMOVE | MREMAP_FIXED), target));
}

void *
system_map_name(const char *name)
{
   const int file = (int)CALL(SYS_memfd_create, name, MFD_CLOEXEC);
   void *page = pointer_or_null(CALL(SYS_MMAP, NULL, (long)SMALLEST_PAGE, (long)PROT_NONE,
                                     (long)MAP_PRIVATE, (long)file, 0L));

   system_close(file);
   if (page)
      system_advise(page, SMALLEST_PAGE, MADV_DONTFORK);
   return page;
}

void
system_unmap(void *memory, size_t size)
{
   CALL(SYS_munmap, memory, size);
}

int
system_advise(void *memory, size_t size, int advice)
{
   return (int)CALL(SYS_madvise, memory, size, advice);
}

/* Before Linux 5.14 the pages come as they are touched. */
bool
system_populate(void *memory, size_t size)
{
   const int result = system_advise(memory, size, MADV_POPULATE_WRITE);
   return result != -ENOMEM && result != -EFAULT;
}

int
system_protect(uintptr_t start, size_t size, int protection)
{
   return (int)CALL(SYS_mprotect, start, size, (long)protection);
}

/* By the calling thread's id, since the first thread may have ended. */
size_t
system_peek(uintptr_t address, void *bytes, size_t size)
{
   struct iovec to = {bytes, size}, from = {(void *)address, size};
   const pid_t self = system_thread_id();

   return count_or_zero(CALL(SYS_process_vm_readv, self, &to, 1UL, &from, 1UL, 0UL));
}

/* The kernel reads the word to compare it, and then has no time to wait. */
bool
system_is_readable(uintptr_t address)
{
   return CALL(SYS_futex, address / sizeof(int) * sizeof(int), FUTEX_WAIT_PRIVATE, 0x5eadab1e,
               &(struct timespec){0}) != -EFAULT;
}

bool
system_pages_in_core(uintptr_t first_page, size_t size, unsigned char *states)
{
   return !CALL(SYS_mincore, first_page, size, states);
}

pid_t
system_thread_id(void)
{
   return (pid_t)CALL(SYS_gettid);
}

bool
system_thread_exists(pid_t id)
{
   return CALL(SYS_tgkill, getpid(), id, 0) != -ESRCH;
}

/* By its number in proc(5), or 0 if the process has ended. A zombie has, unless `of_zombie` is set.
 */
static int64_t
stat_field(pid_t pid, int number, bool of_zombie)
{
   char path[32] = "/proc/self/stat", status[1024];

   /* In a namespace of process ids, /proc can know this process by another. */
   if (pid != getpid())
      snprintf(path, sizeof(path), "/proc/%d/stat", (int)pid);
   system_read_text(path, status, sizeof(status));

   const char *field = strrchr(status, ')');
   if (field && !of_zombie && !strncmp(field, ") Z", 3) && pid != getpid())
      return 0;
   for (int i = 2; field && i < number; i++)
      field = strchr(field + 1, ' ');
   return field ? strtoll(field, NULL, 10) : 0;
}

int64_t
system_process_start(pid_t pid)
{
   return stat_field(pid, 22, false);
}

bool
system_process_is_dying(pid_t pid)
{
   enum {
      FLAGS_OF_EXIT = 0x4 | 0x400, /* the kernel's PF_EXITING and PF_SIGNALED */
      PENDING_KILL = 1 << (SIGKILL - 1),
   };
   /* Its first thread can be a zombie while others still hold its memory. */
   if (!system_process_start(pid))
      return stat_field(pid, 20, true) > 1;
   return stat_field(pid, 31, false) & PENDING_KILL || stat_field(pid, 9, false) & FLAGS_OF_EXIT ||
          !system_process_start(pid);
}

uintptr_t
system_heap_start(void)
{
   return (uintptr_t)stat_field(getpid(), 47, false);
}

void
system_thread_name(char name[16])
{
   CALL(SYS_prctl, PR_GET_NAME, name, 0L, 0L, 0L);
}

uint64_t
system_nanoseconds(void)
{
   struct timespec now = {0};

   CALL(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
   return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

void
system_kill_self_after(int seconds)
{
   struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
   int timer;

   if (!CALL(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer))
      CALL(SYS_timer_settime, timer, 0, &(struct itimerspec){.it_value.tv_sec = seconds}, NULL);
}

void
system_yield(void)
{
   CALL(SYS_sched_yield);
}

/* By a call that no sandbox forbids. */
void
system_sleep(long nanoseconds)
{
   CALL(SYS_futex, &(int){0}, FUTEX_WAIT_PRIVATE, 0, &(struct timespec){0, nanoseconds});
}
