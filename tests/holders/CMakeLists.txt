# Who holds the memory, and whose fault that is, on real drivers.
add_executable(holders-gl gl_game.c)
add_executable(holders-vulkan vulkan_game.c vulkan_frames.c)
target_compile_options(holders-vulkan PRIVATE -O0 -g)
target_link_libraries(holders-gl PRIVATE spans-gl-scene irmem pthread)
target_link_libraries(holders-vulkan PRIVATE spans-vulkan-device irmem pthread)

include(../lib/script_tests.cmake)
irmem_add_script_tests(holders-blame blame.sh)
irmem_add_script_tests(holders-prediction prediction.sh)
