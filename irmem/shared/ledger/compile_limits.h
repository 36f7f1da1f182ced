/* What the recorder and the reader must agree on about compiles. */
#ifndef IRMEM_SHARED_LEDGER_COMPILE_LIMITS_H
#define IRMEM_SHARED_LEDGER_COMPILE_LIMITS_H

/* A site's `compile_keeps` name the compiles that kept something from it, if they are no more. */
#define COMPILE_KEEPS_LISTED 15

#endif
