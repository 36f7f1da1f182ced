/* Shows libirmem what is done to condition variables, which is how it follows a driver's jobs. */
#ifndef IRMEM_RECORDER_PRELOAD_CONDITIONS_H
#define IRMEM_RECORDER_PRELOAD_CONDITIONS_H

/* For libraries that are loaded from now on, as drivers are. Needs the loader's lock. */
void conditions_redirect(void);

#endif
