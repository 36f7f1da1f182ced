/* What the pipeline loader prints: its totals, or why it gives up. */
#ifndef REPORT_H
#define REPORT_H

#include "functions.h"

#include <stdatomic.h>

/* What all threads have made, whether or not it is still alive. */
extern struct totals {
   atomic_uint modules, shader_objects;
   atomic_uint pipelines, libraries; /* a library counts in both */
   atomic_uint calls;                /* that make pipelines or shader objects */
   atomic_uint cache_hits;           /* pipelines, by the driver's feedback */
   /* Under the lock in dispatch.c. */
   unsigned dispatches;
   uint64_t checksum; /* a sum, so that it does not depend on order or on threads */
} totals;

void report_totals(void);

/* Ends the program with status 1. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* MUST(CreateDevice, ...) calls vkCreateDevice, and fails unless it succeeds. */
#define MUST(function, ...) fail_on_error("vk" #function, vk.function(__VA_ARGS__))
void fail_on_error(const char *function, VkResult result);

/* Zeroed memory, or failure. */
void *allocate(size_t count, size_t size);

#endif
