# The shader loader, once for each way in which a program can reach GL.
cmake_minimum_required(VERSION 3.20)
project(shader-loader LANGUAGES C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLX REQUIRED IMPORTED_TARGET gl x11)
pkg_check_modules(EGL REQUIRED IMPORTED_TARGET gl egl)

add_library(shader-loader OBJECT loader.c options.c gl.c shader_test.c)
target_compile_definitions(shader-loader PUBLIC _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_link_libraries(shader-loader PUBLIC pthread ${CMAKE_DL_LIBS})

add_executable(shader-loader-glx window_glx.c functions_gl_found.c)
add_executable(shader-loader-osmesa window_osmesa.c functions_gl_found.c)
add_executable(shader-loader-egl window_egl.c functions_gl_found.c functions_egl_found.c)
add_executable(shader-loader-linked window_egl.c functions_linked.c)

target_link_libraries(shader-loader-glx PRIVATE shader-loader PkgConfig::GLX)
target_link_libraries(shader-loader-osmesa PRIVATE shader-loader)
target_link_libraries(shader-loader-egl PRIVATE shader-loader)
target_link_libraries(shader-loader-linked PRIVATE shader-loader PkgConfig::EGL)
