/* Shortens demangled C++ and Rust names. A result is `name` itself or a new talloc child of
 * `context`. */
#ifndef IRMEM_READER_MODEL_CXX_NAME_H
#define IRMEM_READER_MODEL_CXX_NAME_H

/* Without return type, template arguments, "(anonymous namespace)::" and parameters. */
const char *name_shorten(const void *context, const char *name);

/* The same, but with the parameters and what follows them. */
const char *name_with_parameters(const void *context, const char *name);

/* An argument, counted from 1, of the class template whose member this is, or NULL. */
const char *name_template_argument(const void *context, const char *name, unsigned number);

#endif
