/* A census of only what one span has left alive, while that is still in the cache. So each shader
 * and each link is judged once, whatever the application does with it afterwards.
 *
 * These need state_lock, and return false when memory runs out.
 */
#ifndef IRMEM_RECORDER_LOOKS_SPAN_CENSUS_H
#define IRMEM_RECORDER_LOOKS_SPAN_CENSUS_H

#include "recorder/api/spans.h"

/* For a compile, a link or a draw. Its subject gets the roots of what is its own. */
bool span_census_take(struct span *span);

/* With no census, for a span that makes an object. */
bool span_census_keep_all(const struct span *span);

#endif
