/* Puts a file into the program when it is built. */
#ifndef IRMEM_READER_MODEL_EMBED_H
#define IRMEM_READER_MODEL_EMBED_H

/* Declares `name` as the text of the file at `path`, with a terminator. CMake does not see the
 * dependency, so the source file needs OBJECT_DEPENDS. */
#define EMBED_TEXT(name, path)                                                                     \
   __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection");        \
   __attribute__((visibility("hidden"))) extern const char(name)[]

#endif
