/* Writes the run's shaders and findings now and then, in case it is killed: whenever its shaders
 * have doubled, and when it draws frames after loading some more. These need state_lock. */
#ifndef IRMEM_RECORDER_LOOKS_INTERIM_H
#define IRMEM_RECORDER_LOOKS_INTERIM_H

void interim_after_compile(void);
void interim_after_frame(void);

#endif
