/* The kinds of object that an application can make, by the names that it knows them by. */
#ifndef IRMEM_RECORDER_API_OBJECTS_H
#define IRMEM_RECORDER_API_OBJECTS_H

/* These have handles. A shared holder's name lists its kinds in this order. */
#define OBJECTS_WITH_HANDLES(X)                                                                    \
   X(SHADER, "shader")                                                                             \
   X(PROGRAM, "program")                                                                           \
   X(MODULE, "VkShaderModule")                                                                     \
   X(PIPELINE, "VkPipeline")                                                                       \
   X(LIBRARY, "VkPipeline library")                                                                \
   X(SHADER_OBJECT, "VkShaderEXT")                                                                 \
   X(CONTEXT, "context")                                                                           \
   X(DEVICE, "VkDevice")

/* A resource has no handle, as a program can make millions. It is known by the site of its block.
 */
#define OBJECTS_GL_RESOURCES(X)                                                                    \
   X(TEXTURE, "texture")                                                                           \
   X(BUFFER, "buffer")                                                                             \
   X(RENDERBUFFER, "renderbuffer")                                                                 \
   X(FRAMEBUFFER, "framebuffer")                                                                   \
   X(VERTEX_ARRAY, "vertex array")                                                                 \
   X(SAMPLER, "sampler")                                                                           \
   X(QUERY, "query")

/* X(the type without "Vk"). The first three gather memory for other objects. */
#define OBJECTS_VULKAN_RESOURCES(X)                                                                \
   X(PipelineCache)                                                                                \
   X(CommandPool)                                                                                  \
   X(DescriptorPool)                                                                               \
   X(DescriptorSetLayout)                                                                          \
   X(PipelineLayout)                                                                               \
   X(RenderPass)                                                                                   \
   X(Framebuffer)                                                                                  \
   X(Image)                                                                                        \
   X(ImageView)                                                                                    \
   X(Buffer)                                                                                       \
   X(Sampler)                                                                                      \
   X(QueryPool)                                                                                    \
   X(Fence)                                                                                        \
   X(Semaphore)

#define OBJECT_KIND(id, name) KIND_##id,
#define OBJECT_VULKAN_KIND(type) KIND_Vk##type,
enum object_kind {
   KIND_NONE,
   OBJECTS_WITH_HANDLES(OBJECT_KIND)
   OBJECTS_GL_RESOURCES(OBJECT_KIND)
      OBJECTS_VULKAN_RESOURCES(OBJECT_VULKAN_KIND) KIND_VkDeviceMemory,
   OBJECT_KINDS,
   FIRST_GL_RESOURCE = KIND_TEXTURE,
   FIRST_VULKAN_RESOURCE = KIND_VkPipelineCache,
   LAST_STORE = KIND_VkDescriptorPool,
};

_Static_assert(OBJECT_KINDS <= 32, "a set of kinds is one word");

static inline const char *
objects_name(enum object_kind kind)
{
#define OBJECT_NAME(id, name) name,
#define OBJECT_VULKAN_NAME(type) "Vk" #type,
   static const char *const names[OBJECT_KINDS] = {
      "", OBJECTS_WITH_HANDLES(OBJECT_NAME) OBJECTS_GL_RESOURCES(OBJECT_NAME)
             OBJECTS_VULKAN_RESOURCES(OBJECT_VULKAN_NAME) "VkDeviceMemory"};
   return names[kind];
}

#endif
