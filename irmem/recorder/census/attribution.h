/* Says for which of the application's objects a block was made, from what their spans left alive.
 */
#ifndef IRMEM_RECORDER_CENSUS_ATTRIBUTION_H
#define IRMEM_RECORDER_CENSUS_ATTRIBUTION_H

#include "recorder/api/spans.h"
#include "recorder/census/graph.h"

extern const struct unit_kind attribution_program_shader, attribution_pipeline_shader;

/* Whether the application makes its shaders through an API that irmem sees. */
static inline bool
attribution_is_known(void)
{
   return handles_made[HANDLE_SHADER] || handles_made[HANDLE_PROGRAM];
}

/* For a whole graph, once its blocks are in. */
void attribution_load(struct graph *graph);

/* That of the object, or of the nearest above it that has one. NULL if none has. */
struct handle *attribution_handle_of(const struct graph *graph, const struct object *object);

/* Whether some thread may be changing what the handle keeps. */
bool attribution_is_busy(const struct graph *graph, const struct handle *handle);

/* The unit as the run knows it. */
struct census_unit attribution_describe(const struct source *source);

/* The same as one of the graph's, which is added if need be. 0 if the source has no unit. */
uint32_t attribution_unit(struct graph *graph, const struct source *source);

/* After the decoders: gives each handle the trees and blocks of its that have no owner yet. */
void attribution_add_owners(struct graph *graph);

#endif
