cmake_minimum_required(VERSION 3.20)
project(fake-i915 LANGUAGES C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBDRM REQUIRED libdrm)

add_library(fake-i915 MODULE device.c ioctl.c)
target_compile_definitions(fake-i915 PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_include_directories(fake-i915 SYSTEM PRIVATE ${LIBDRM_INCLUDE_DIRS})
