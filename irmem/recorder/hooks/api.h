/* What the GL wrappers and the Vulkan layer tell libirmem of the application's calls.
 *
 * Any handle may be NULL, as it is for an object that is not known, and whenever irmem is not
 * recording. The functions then do nothing. All keep errno.
 */
#ifndef IRMEM_RECORDER_HOOKS_API_H
#define IRMEM_RECORDER_HOOKS_API_H

#include "recorder/api/objects.h"
#include "recorder/api/spans.h"

/* `group` is a device, or a context that shares the object. A context or device needs none. */
struct handle *irmem_api_create(enum handle_kind kind, struct handle *group, enum stage stage);

/* The driver has made the object. `name` is its GL name, or 0. */
void irmem_api_identify(struct handle *handle, uint64_t key, uint32_t name);

struct handle *irmem_api_find(enum handle_kind kind, struct handle *group, uint64_t key);

/* `lengths` may be NULL, and a negative length stands for that of a C string. */
void irmem_api_set_text(struct handle *shader, int count, const char *const *texts,
                        const int *lengths);
void irmem_api_set_binary(struct handle *shader, const void *bytes, size_t size);
void irmem_api_set_label(struct handle *handle, const char *label, int length);

/* `text` is how the device's driver describes its release. */
void irmem_api_set_driver(struct handle *device, const char *text);

/* With STAGE_UNKNOWN, the part has its own. */
void irmem_api_attach(struct handle *parent, struct handle *part, enum stage stage);

/* The driver is to make `next` in the same call as `first`, which gets the span. */
void irmem_api_join(struct handle *first, struct handle *next);

/* A hash of what a resource such as a pipeline layout was made from, since its key says nothing:
 * the driver gives that out again. With a hash of 0, it is like no other. An unknown key gives 0.
 */
void irmem_api_set_digest(uint64_t key, uint64_t hash);
uint32_t irmem_api_digest(uint64_t key);

/* Call these before the driver does the same, since they can make objects go. With no `part`, all
 * are detached. */
void irmem_api_detach(struct handle *parent, struct handle *part);
void irmem_api_delete(struct handle *handle);
void irmem_api_close_display(uint64_t display);
void irmem_api_use_program(struct handle *program);
void irmem_api_bind_program_pipeline(struct handle *pipeline);

/* Gives those of the stages that `program` has to it, and the rest of them to none. STAGE_UNKNOWN's
 * bit stands for the pipeline's active program. */
void irmem_api_use_stages(struct handle *pipeline, uint32_t stage_bits, struct handle *program);

/* These concern the calling thread. */
void irmem_api_make_current(struct handle *context);
struct handle *irmem_api_current_context(void);

/* A frame is over. */
void irmem_api_present(void);

/* False if no span has begun, as within another. */
bool irmem_api_begin(const char *call, enum span_kind kind, struct handle *subject);
void irmem_api_end(bool succeeded);

/* Ends a span with no subject, which has made a resource. `key` is its GL name or its Vulkan
 * handle, or 0 if the call has failed. Only Vulkan's are counted as they are destroyed. */
void irmem_api_end_resource(enum object_kind kind, uint64_t key);
void irmem_api_destroy_resource(enum object_kind kind);

/* A command buffer binds the object with this key. With a key of 0, it begins afresh. */
void irmem_api_record(struct handle *device, uint64_t command_buffer, enum handle_kind kind,
                      uint64_t key);

/* Keeps the calling thread's span open, for work that the driver has put off. Each resumption is a
 * job of that span, up to irmem_api_end(). The last one must come, and lets the span finish. */
struct span *irmem_api_defer(void);
bool irmem_api_resume(struct span *deferred, bool is_last);

/* A draw with the program that is in use, or a call that may send earlier draws on their way. Those
 * may be draws that irmem does not wrap, so a flush counts as a use too. */
enum draw_kind {
   DRAW_NEW,
   DRAW_FLUSH,
   DRAW_CHANGE, /* of what is drawn with */
};

bool irmem_api_begin_draw(const char *call, enum draw_kind kind);

/* What is done to each condition variable and mutex, just before it is done; see
 * recorder/api/jobs.h. */
void irmem_api_condition_made(const void *condition);
void irmem_api_condition_destroyed(const void *condition);
void irmem_api_condition_signalled(const void *condition);
void irmem_api_condition_awaited(const void *condition);
void irmem_api_mutex_unlocked(const void *mutex);

#endif
