# Compiles as the API tells of them, on real drivers.
pkg_check_modules(EGL REQUIRED IMPORTED_TARGET gl egl)
add_executable(spans-application application.c)
target_compile_options(spans-application PRIVATE -O0 -g)
target_link_libraries(spans-application PRIVATE PkgConfig::EGL)

add_executable(spans-batch batch.c)
target_link_libraries(spans-batch PRIVATE vulkan)

add_executable(spans-standalone standalone.c)
target_link_libraries(spans-standalone PRIVATE ralloc)

include(../lib/script_tests.cmake)
irmem_add_script_tests(spans-gl gl.sh)
irmem_add_script_tests(spans-vulkan vulkan.sh)
irmem_add_script_tests(spans-forgotten forgotten.sh)
