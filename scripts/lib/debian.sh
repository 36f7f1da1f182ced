# shellcheck shell=bash
# Makers for scripts/workload that unpack Debian's packages into a folder. They need no root, and
# leave the system's packages and architectures alone.

# apt_for_i386 STATE_FOLDER APT_ARGUMENT...: apt-get, as on an i386 system with nothing installed.
apt_for_i386() {
   mkdir -p "$1"/{lists,archives}/partial
   touch "$1/status"
   apt-get --quiet --yes -o APT::Architecture=i386 -o APT::Architectures=i386 -o Dir::State="$1" \
      -o Dir::State::status="$1/status" -o Dir::Cache="$1" -o Debug::NoLocking=true "${@:2}"
}

# unpack_packages PATH FILE...
unpack_packages() {
   local package
   for package in "${@:2}"; do
      dpkg-deb --extract "$package" "$1"
   done
}

# Mesa's GL and Vulkan drivers with all that they load, and the libraries that Wine needs.
# It complains without FreeType, and hangs with FreeType unless it has Fontconfig too.
unpack_i386_mesa() {
   local state=$1/apt
   apt_for_i386 "$state" update
   apt_for_i386 "$state" install --download-only --no-install-recommends \
      libegl1 libgl1-mesa-dri mesa-vulkan-drivers libxext6 libfontconfig1
   # libc must be of the same version as the system's dynamic loader, which libc6-i386 has.
   rm "$state"/archives/libc6_*.deb
   unpack_packages "$1" "$state"/archives/{lib,mesa,zlib}*.deb
   rm -r "$state"
   sed -i "s|\"/usr/lib/|\"$1/usr/lib/|" "$1"/usr/share/vulkan/icd.d/*.json
}

unpack_i386_test_libraries() {
   local state=$1/apt
   apt_for_i386 "$state" update
   cd "$state" || return
   apt_for_i386 "$state" download libcmocka0 libtalloc2 libjemalloc2
   unpack_packages "$1" ./*.deb
   rm -r "$state"
}

# Wine for both widths, without the many libraries for sound, video and devices that it can use.
unpack_wine() {
   local state=$1/apt
   apt_for_i386 "$state" update
   cd "$state" || return
   apt_for_i386 "$state" download wine32 libwine
   apt-get download wine64 libwine libz-mingw-w64
   unpack_packages "$1" ./*.deb
   rm -r "$state"
   sed -i "s|=/usr/lib/|=$1/usr/lib/|" "$1/usr/lib/wine/wineserver"
   add_wine_zlib "$1" i686 i386
   add_wine_zlib "$1" x86_64 x86_64
}

# add_wine_zlib PATH MINGW_CPU WINE_CPU: installing libwine would do this. Wine takes a DLL for one
# of its own if these 32 bytes follow the DOS header.
add_wine_zlib() {
   local library=$1/usr/lib/$3-linux-gnu/wine/$3-windows/zlib1.dll
   cp "$1/usr/$2-w64-mingw32/lib/zlib1.dll" "$library"
   printf 'Wine builtin DLL' | dd of="$library" bs=32 seek=2 conv=notrunc,sync
}
