/* What sort of thing holds a block, for the recorder that finds it and the reporter that blames it.
 */
#ifndef IRMEM_SHARED_HOLDER_CLASS_H
#define IRMEM_SHARED_HOLDER_CLASS_H

enum holder_class {
   HELD_BY_UNKNOWN,
   HELD_BY_OBJECTS, /* the application's, of one kind */
   HELD_TOGETHER,   /* by several kinds, or by objects and the driver */
   HELD_BY_DRIVER,  /* by a context or device */
   HELD_BY_GLOBALS,
   HELD_BY_THREADS,
   HELD_BY_NOTHING,
   HOLDER_CLASSES
};

/* As profiles and the JSON report spell it. */
static inline const char *holder_class_name(enum holder_class class)
{
   static const char *const names[HOLDER_CLASSES] = {"unknown", "objects", "shared", "driver",
                                                     "globals", "threads", "nothing"};
   return names[class];
}

/* How many of the blocks that hold another are recorded. */
enum {
   HOLDING_PATH_LIMIT = 3
};

#endif
