/* Hashes of bytes and of text. */
#ifndef IRMEM_SHARED_BASE_HASH_H
#define IRMEM_SHARED_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* 64-bit FNV-1a. Start with HASH_BYTES_START, or go on from an earlier result. */
#define HASH_BYTES_START 0xcbf29ce484222325
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);
uint64_t hash_text(const char *text);

#endif
