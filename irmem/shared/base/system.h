/* The system calls that irmem makes inside the profiled program.
 *
 * They go straight to the kernel, since the program can have replaced libc's wrappers: glretrace
 * does so with readlink, and Mesa's drm-shim with stat, which then allocates unseen. None of these
 * allocates, changes errno, raises a signal or is a cancellation point. Those that return an int
 * give a negated errno on failure.
 */
#ifndef IRMEM_SHARED_BASE_SYSTEM_H
#define IRMEM_SHARED_BASE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

/* No page is smaller, so what holds for this many aligned bytes holds on any system. */
enum {
   SMALLEST_PAGE = 4096
};

/* Files. A descriptor is closed on exec. */
int system_open(const char *path, int flags);
void system_close(int file);
int system_truncate(int file, uint64_t size);
int system_rename(const char *from, const char *to);
int system_stat(const char *path, struct stat *status);
int system_fstat(int file, struct stat *status);

/* Returns how many bytes it has read, which is 0 at the end and on failure. */
size_t system_read_at(int file, void *bytes, size_t size, uint64_t offset);

/* Writes all of the bytes, and returns 0. */
int system_write(int file, const void *bytes, size_t size);

/* Reads as much of a file as fits, and ends it with a NUL. Takes nothing from a pipe. */
size_t system_read_text(const char *path, char *text, size_t room);

/* Locks one byte of a file against its other descriptors, until this one is closed. -EAGAIN if it
 * is locked and `wait` is not set. */
int system_lock_byte(int file, off_t offset, bool wait);
void system_unlock_byte(int file, off_t offset);
bool system_byte_is_locked(int file, off_t offset); /* through another descriptor */

/* Sends a number to the abstract Unix socket of that name, and returns the descriptor that comes
 * back within a few seconds, or -1. */
int system_ask_for_file(const char *name, uint64_t request);

int system_duplicate(int file);

/* False unless the file is a connected Unix socket. The name of its other end can be empty. */
bool system_socket_peer(int file, char *name, size_t room);

/* These two end the text with a NUL. It is empty on failure. */
void system_read_link(const char *path, char *text, size_t room);
void system_working_folder(char *text, size_t room);

/* Zero-filled private memory, or NULL. system_remap() may move it. */
void *system_map(size_t size);
void *system_remap(void *memory, size_t old_size, size_t size);
/* Part of a file, or NULL. */
void *system_map_shared(int file, uint64_t offset, size_t size);

/* Maps what follows a page of a shared mapping in its file, without a descriptor. NULL on failure.
 */
void *system_map_following(void *page, size_t size);

/* Moves a mapping onto another of that size. */
bool system_move_onto(void *memory, void *target, size_t size);

/* A page that cannot be touched and is not inherited, and has this name in /proc/PID/maps. */
void *system_map_name(const char *name);

void system_unmap(void *memory, size_t size);
/* Gives writable memory its pages now. False if the system has none to give. */
bool system_populate(void *memory, size_t size);
void *system_map_unusable(size_t size); /* it takes address space and nothing else */
int system_advise(void *memory, size_t size, int advice);
int system_protect(uintptr_t start, size_t size, int protection);

/* Copies from this process's memory as far as that is readable, and returns how much. */
size_t system_peek(uintptr_t address, void *bytes, size_t size);

/* Whether the page can be read. This uses a call that no sandbox forbids. */
bool system_is_readable(uintptr_t address);

/* Gives a byte for each page of a range: 1 if it is in memory, or else 0. False on failure. */
bool system_pages_in_core(uintptr_t first_page, size_t size, unsigned char *states);

pid_t system_thread_id(void);
bool system_thread_exists(pid_t id);

/* When a process started, in clock ticks since boot. With its id, that tells it from every other,
 * also after an exec. 0 if it has ended. */
int64_t system_process_start(pid_t pid);

/* Whether it has been killed or is exiting, and may still have its memory. */
bool system_process_is_dying(pid_t pid);

/* Where the memory from brk() starts, or 0. */
uintptr_t system_heap_start(void);

/* The calling thread's name. */
void system_thread_name(char name[16]);

/* Since some fixed moment. */
uint64_t system_nanoseconds(void);

void system_kill_self_after(int seconds);
void system_yield(void);
void system_sleep(long nanoseconds);

#endif
