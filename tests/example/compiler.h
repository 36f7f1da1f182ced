/* A small compiler, to show how one describes its IR to irmem and tests its memory. It reads
 *
 *    light = gl_Normal * 2 + gl_Color;  gl_Position = gl_Vertex * light;
 *
 * and drops every assignment and variable that no gl_Position or gl_FrontColor depends on.
 */
#ifndef EXAMPLE_COMPILER_H
#define EXAMPLE_COMPILER_H

#ifdef __cplusplus
extern "C" {
#endif

/* Ways to waste memory, each of which Mesa has had. */
enum example_fault {
   /* The shader keeps its symbol table, and the table owns the builtin variables. Without this,
    * both belong to the parse state. */
   EXAMPLE_BUILTINS_IN_SYMBOL_TABLE = 1 << 0,
   /* The dead-code pass leaves builtin variables alone. */
   EXAMPLE_KEEP_UNUSED_BUILTINS = 1 << 1,
   /* Statements are allocated from the shader, and not from the parse state. */
   EXAMPLE_STATEMENTS_IN_SHADER = 1 << 2,
};

struct shader;

/* `faults` is a set of the above. The shader is a ralloc root. NULL for a syntax error. */
struct shader *example_compile(const char *source, unsigned faults);

/* The value of an output when every input is 1. */
double example_run(struct shader *shader, const char *output);

#ifdef __cplusplus
}
#endif

#endif
