# The shader loader, once for each window system.
cmake_minimum_required(VERSION 3.20)
project(shader-loader LANGUAGES C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLX REQUIRED IMPORTED_TARGET gl x11)

add_library(shader-loader OBJECT loader.c gl.c shader_test.c)
target_compile_definitions(shader-loader PUBLIC _GNU_SOURCE)
target_link_libraries(shader-loader PUBLIC pthread ${CMAKE_DL_LIBS})

foreach(window_system glx egl osmesa)
  add_executable(shader-loader-${window_system} window_${window_system}.c)
  target_link_libraries(shader-loader-${window_system} PRIVATE shader-loader)
endforeach()
target_link_libraries(shader-loader-glx PRIVATE PkgConfig::GLX)
