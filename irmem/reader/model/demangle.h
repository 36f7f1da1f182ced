/* Names of C++ and Rust as the source has them, without the parts that change from build to build:
 * Rust's hashes, and the suffixes of the optimiser's clones. */
#ifndef IRMEM_READER_MODEL_DEMANGLE_H
#define IRMEM_READER_MODEL_DEMANGLE_H

/* From a linker's name, which also loses its symbol version. A talloc child of `context`. */
char *name_demangle(const void *context, const char *symbol);

/* From a name that another tool has demangled wholly, in part or not at all. The result is `name`
 * itself or a talloc child of `context`. */
const char *name_finish_demangling(const void *context, const char *name);

#endif
