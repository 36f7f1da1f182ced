#include "recorder/preload/vulkan/creation.h"

#include "shared/base/system.h"

#include <pthread.h>
#include <string.h>

/* A creation whose results the driver has yet to write. */
struct deferral {
   struct deferral *next;
   VkDevice device;
   VkDeferredOperationKHR operation;
   struct creation creation;
   const void *objects;
   struct span *span;
};

static struct deferral *deferrals;
static pthread_mutex_t deferrals_lock = PTHREAD_MUTEX_INITIALIZER;

void
creation_add(struct creation *creation, enum handle_kind kind, uint64_t settings)
{
   creation->latest = irmem_api_create(kind, creation->chain->device, STAGE_UNKNOWN);
   if (creation->latest)
      creation->latest->settings = settings;
   if (creation->first)
      irmem_api_join(creation->first, creation->latest);
   else
      creation->first = creation->latest;
}

static enum stage
stage_of(VkShaderStageFlagBits bit)
{
   return bit && __builtin_ctz(bit) < STAGE_UNKNOWN ? __builtin_ctz(bit) : STAGE_UNKNOWN;
}

void
creation_add_code(const struct creation *creation, VkShaderStageFlagBits stage, const void *spirv,
                  size_t size)
{
   struct handle *shader = irmem_api_create(HANDLE_SHADER, creation->chain->device, STAGE_UNKNOWN);

   irmem_api_set_binary(shader, spirv, size);
   irmem_api_attach(creation->latest, shader, stage_of(stage));
   irmem_api_delete(shader);
}

/* A stage that has only a module's identifier is no shader, since nothing can be compiled for it.
 * With pipeline binaries, the driver ignores the code of all stages. */
void
creation_add_stages(const struct creation *creation, const void *next,
                    const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
   const struct newer_pipeline_binaries *binaries =
      layer_find_structure(next, NEWER_STRUCTURE_TYPE_PIPELINE_BINARIES);
   if (!stages || (binaries && binaries->binaryCount))
      return;

   for (uint32_t i = 0; i < count; i++) {
      struct handle *module =
         irmem_api_find(HANDLE_SHADER, creation->chain->device, LAYER_KEY(stages[i].module));
      const VkShaderModuleCreateInfo *code =
         layer_find_structure(stages[i].pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
      if (module)
         irmem_api_attach(creation->latest, module, stage_of(stages[i].stage));
      else if (code)
         creation_add_code(creation, stages[i].stage, code->pCode, code->codeSize);
   }
}

void
creation_add_libraries(const struct creation *creation, const VkPipelineLibraryCreateInfoKHR *info)
{
   for (uint32_t i = 0; info && i < info->libraryCount; i++) {
      irmem_api_attach(
         creation->latest,
         irmem_api_find(HANDLE_PIPELINE, creation->chain->device, LAYER_KEY(info->pLibraries[i])),
         STAGE_UNKNOWN);
   }
}

void
creation_begin(struct creation *creation, const char *call)
{
   creation->has_span = irmem_api_begin(call, SPAN_LINK, creation->first);
   for (struct handle *handle = creation->first; handle; handle = handle->next_in_call)
      irmem_api_detach(handle, NULL);
}

void
creation_finish(const struct creation *creation, const void *objects)
{
   const char *object = objects;
   bool has_any = false;

   /* Vulkan's handles have 64 bits in programs of either width. */
   for (struct handle *handle = creation->first; handle; handle = handle->next_in_call) {
      uint64_t key;
      memcpy(&key, object, sizeof(key));
      object += sizeof(key);
      has_any |= key;
      if (key)
         irmem_api_identify(handle, key, 0);
   }
   if (creation->has_span)
      irmem_api_end(has_any);
   for (struct handle *handle = creation->first; handle; handle = handle->next_in_call) {
      if (!handle->key)
         irmem_api_delete(handle);
   }
}

/* Needs deferrals_lock. The link points to NULL if the operation has no creation. */
static struct deferral **
find_deferral(VkDevice device, VkDeferredOperationKHR operation)
{
   struct deferral **link = &deferrals;

   while (*link && ((*link)->device != device || (*link)->operation != operation))
      link = &(*link)->next;
   return link;
}

/* The application may free the array of results as soon as it learns that the operation is over. So
 * each call that could tell it so comes through here first. */
static void
finish_if_complete(const struct chain *chain, VkDevice device, VkDeferredOperationKHR operation)
{
   pthread_mutex_lock(&deferrals_lock);
   struct deferral **link = find_deferral(device, operation), *deferral = *link;

   if (deferral && chain->GetDeferredOperationResultKHR(device, operation) != VK_NOT_READY) {
      *link = deferral->next;
      deferral->creation.has_span = irmem_api_resume(deferral->span, true);
      creation_finish(&deferral->creation, deferral->objects);
      system_unmap(deferral, sizeof(*deferral));
   }
   pthread_mutex_unlock(&deferrals_lock);
}

void
creation_defer(const struct creation *creation, VkDevice device, VkDeferredOperationKHR operation,
               const void *objects)
{
   /* RADV gives that answer with the work done. */
   if (!creation->has_span ||
       creation->chain->GetDeferredOperationResultKHR(device, operation) != VK_NOT_READY) {
      creation_finish(creation, objects);
      return;
   }

   struct deferral *deferral = system_map(sizeof(*deferral));
   if (deferral) {
      pthread_mutex_lock(&deferrals_lock);
      *deferral =
         (struct deferral){deferrals, device, operation, *creation, objects, irmem_api_defer()};
      deferrals = deferral;
      pthread_mutex_unlock(&deferrals_lock);
   }
   irmem_api_end(true);
}

VkResult
vkDeferredOperationJoinKHR(VkDevice device, VkDeferredOperationKHR operation)
{
   const struct chain *chain = layer_chain(device);

   pthread_mutex_lock(&deferrals_lock);
   const struct deferral *deferral = *find_deferral(device, operation);
   const bool has_span = deferral && irmem_api_resume(deferral->span, false);
   pthread_mutex_unlock(&deferrals_lock);

   const VkResult result = chain->DeferredOperationJoinKHR(device, operation);
   if (has_span)
      irmem_api_end(true);
   finish_if_complete(chain, device, operation);
   return result;
}

VkResult
vkGetDeferredOperationResultKHR(VkDevice device, VkDeferredOperationKHR operation)
{
   const struct chain *chain = layer_chain(device);
   const VkResult result = chain->GetDeferredOperationResultKHR(device, operation);

   if (result != VK_NOT_READY)
      finish_if_complete(chain, device, operation);
   return result;
}
