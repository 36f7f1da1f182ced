/* The IRs that reports tell apart. No other file of the reporter names one. */
#ifndef IRMEM_READER_MODEL_IR_H
#define IRMEM_READER_MODEL_IR_H

#include <stddef.h>

struct ir_description {
   const char *name;
   const char *bytes_key, *copies_key; /* of a unit, in a profile and in JSON; copies may be NULL */
   const char *variable_type;          /* the type that its line of variables sums */
   const char *line, *line_key;        /* what that line is called, in text and in JSON */
};

static const struct ir_description ir_kinds[] = {
   {"GLSL IR", "glsl_bytes", NULL, "ir_variable", "IR MEM", "ir_mem"},
   {"NIR", "nir_bytes", "nir_copies", "nir_variable", "NIR MEM", "nir_mem"},
};

#define IR_COUNT (sizeof(ir_kinds) / sizeof(ir_kinds[0]))

/* An owner that all shaders share, and that Mesa frees in an exit handler. Whether a snapshot has
 * it says nothing about the shaders, so the lines of variables leave it out. */
#define BUILTIN_LIBRARY_OWNER "builtin function library"

#endif
