/* A census reads the program's blocks while its other threads may be writing to them. So the files
 * of a census call these two around each function, and TSan looks away in between. A suppression
 * would not do: it fails when TSan has forgotten the stack of the earlier access. */

void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);
void __cyg_profile_func_enter(void *function, void *caller);
void __cyg_profile_func_exit(void *function, void *caller);

static _Thread_local unsigned depth;

void
__cyg_profile_func_enter(void *function, void *caller)
{
   (void)function, (void)caller;
   if (!depth++)
      AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
}

void
__cyg_profile_func_exit(void *function, void *caller)
{
   (void)function, (void)caller;
   if (!--depth)
      AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
}
