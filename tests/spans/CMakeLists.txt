# Compiles as the API tells of them, on real drivers.
pkg_check_modules(EGL REQUIRED IMPORTED_TARGET gl egl)
add_library(spans-gl-scene STATIC gl_scene.c)
target_compile_options(spans-gl-scene PUBLIC -O0 -g)
target_include_directories(spans-gl-scene PUBLIC .)
target_link_libraries(spans-gl-scene PUBLIC PkgConfig::EGL)

add_executable(spans-application application.c)
target_link_libraries(spans-application PRIVATE spans-gl-scene)

add_library(spans-vulkan-device STATIC vulkan_device.c)
target_include_directories(spans-vulkan-device PUBLIC . ${PROJECT_SOURCE_DIR}/irmem)
target_link_libraries(spans-vulkan-device PUBLIC vulkan)

add_executable(spans-batch batch.c)
add_executable(spans-vulkan-calls vulkan_calls.c)
target_link_libraries(spans-batch PRIVATE spans-vulkan-device)
target_link_libraries(spans-vulkan-calls PRIVATE spans-vulkan-device)

# These two stand in for a driver.
add_executable(spans-deferring deferring.c)
add_executable(spans-queue queue.c)
target_compile_options(spans-deferring PRIVATE -fno-builtin)
target_compile_options(spans-queue PRIVATE -fno-builtin)
# irmem follows queues once a GL library is loaded, in code that is bound after that.
target_link_options(spans-queue PRIVATE LINKER:--no-as-needed,-z,lazy)
target_link_libraries(spans-queue PRIVATE irmem PkgConfig::EGL)
target_include_directories(spans-queue PRIVATE ${PROJECT_SOURCE_DIR}/irmem)

add_executable(spans-standalone standalone.c)
target_link_libraries(spans-standalone PRIVATE ralloc)

include(../lib/script_tests.cmake)
irmem_add_script_tests(spans-gl gl.sh)
irmem_add_script_tests(spans-vulkan vulkan.sh)
irmem_add_script_tests(spans-specification specification.sh)
irmem_add_script_tests(spans-forgotten forgotten.sh)
