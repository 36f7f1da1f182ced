/* --shaders: finds the files that a profile's source hashes stand for. */
#ifndef IRMEM_READER_LOAD_SOURCE_FILES_H
#define IRMEM_READER_LOAD_SOURCE_FILES_H

#include <jansson.h>

/* Adds to `names`, a JSON object, the hash of each file under `folder` and of each shader in a
 * .shader_test file there, with the file's path from that folder. The first file with a hash keeps
 * it. Gives NULL, or the cause of failure as a talloc child of `context`. */
char *source_files_add(const void *context, json_t *names, const char *folder);

#endif
