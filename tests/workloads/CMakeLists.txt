# The programs that tests and benchmarks profile. Each folder is also a project of its own, which
# scripts/workload builds, so that making a workload needs no build of irmem.
add_subdirectory(gl)
add_subdirectory(i915)
add_subdirectory(vulkan)

include(../lib/script_tests.cmake)
irmem_add_script_tests(workloads-gl gl.sh)
irmem_add_script_tests(workloads-vulkan vulkan.sh)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  irmem_add_script_tests(workloads-x86 x86.sh)
endif()
