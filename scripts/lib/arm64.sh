# shellcheck shell=bash
# Makers for scripts/workload of what builds and runs aarch64 programs on another processor.

arm64_init=$(realpath "$(dirname "${BASH_SOURCE[0]}")/arm64-init")

# Trixie for arm64: its Mesa, the tools that test scripts call, and what irmem is built against.
unpack_arm64() {
   unpack_suite_mesa "$1" trixie arm64 bash dash coreutils util-linux grep sed findutils mawk jq \
      diffutils busybox-static libc6-dev libarchive-dev libdw-dev libiberty-dev libjansson-dev \
      libtalloc-dev libprotobuf-c-dev libcmocka-dev libvulkan-dev libgl-dev libegl-dev
   ln --symbolic usr/lib "$1/lib"
   ln --symbolic mawk "$1/usr/bin/awk"
}

# Debian's cross compiler cannot be installed beside gcc-multilib, which the 32-bit libraries need.
# So it is only unpacked, and without its own libc. The folder gets a toolchain file for CMake.
unpack_arm64_compiler() {
   local apt=(apt_for "$(dpkg --print-architecture)" "$1/apt") system name
   system=$(workload debian-arm64)
   "${apt[@]}" update || exit 77
   "${apt[@]}" install --download-only --no-install-recommends g++-aarch64-linux-gnu || exit 77
   unpack_packages "$1" "$1"/apt/archives/{*-aarch64-linux-gnu_*,lib{gcc,stdc++}*-arm64-cross_*}.deb
   rm -r "$1/apt"

   for name in gcc g++ strip; do
      cat >"$1/$name" <<END
#!/bin/sh
LD_LIBRARY_PATH='$1/usr/lib/$(cc -print-multiarch)' exec '$1/usr/bin/aarch64-linux-gnu-$name' "\$@"
END
      chmod +x "$1/$name"
   done
   cat >"$1/toolchain.cmake" <<END
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_SYSROOT "$system")
set(CMAKE_C_COMPILER "$1/gcc")
set(CMAKE_CXX_COMPILER "$1/g++")
set(CMAKE_STRIP "$1/strip")
set(CMAKE_C_FLAGS_INIT -mbranch-protection=standard)
set(CMAKE_CXX_FLAGS_INIT -mbranch-protection=standard)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(ENV{PKG_CONFIG_SYSROOT_DIR} "$system")
set(ENV{PKG_CONFIG_LIBDIR} "$system/usr/lib/aarch64-linux-gnu/pkgconfig:$system/usr/share/pkgconfig")
END
}

# make_arm64_kernel PATH PACKAGE: the kernel, and an initial file system that can mount the host's.
make_arm64_kernel() {
   local apt=(apt_for_suite trixie arm64 "$1/apt") system image
   system=$(workload debian-arm64)
   mkdir -p "$1"/initrd/host
   cd "$1" || return
   "${apt[@]}" update || exit 77
   "${apt[@]}" download "$2" || exit 77
   image=$(dpkg-deb --field "$2"_*.deb Depends)
   "${apt[@]}" download "${image%% *}" || exit 77
   dpkg-deb --fsys-tarfile "${image%% *}"_*.deb | tar -x -C initrd --transform 's|.*/||' \
      --wildcards '*/boot/vmlinuz*' '*/netfs.ko*' '*/9p*.ko*'
   mv initrd/vmlinuz* kernel
   unxz initrd/*.xz
   cp "$system/usr/bin/busybox" initrd
   cp "$arm64_init" initrd/init
   (cd initrd && find . | cpio --quiet --create --format newc) >initrd.cpio
   rm -r apt initrd ./*.deb
}
