# shellcheck shell=bash
# Makers for scripts/workload that unpack Debian's packages into a folder. They need no root, and
# leave the system's packages and architectures alone.

# apt_for ARCHITECTURE STATE_FOLDER APT_ARGUMENT...: apt-get, as on a system with nothing installed.
apt_for() {
   mkdir -p "$2"/{lists,archives}/partial
   touch "$2/status"
   apt-get --quiet --yes -o APT::Architecture="$1" -o APT::Architectures="$1" -o Dir::State="$2" \
      -o Dir::State::status="$2/status" -o Dir::Cache="$2" -o Debug::NoLocking=true "${@:3}"
}

# apt_for_suite SUITE ARCHITECTURE STATE_FOLDER APT_ARGUMENT...: the same for any suite of Debian,
# from the mirror that the system uses.
apt_for_suite() {
   local mirror keys=/usr/share/keyrings/debian-archive-keyring.gpg
   # shellcheck disable=SC2016
   mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
   mkdir -p "$3/sources.list.d"
   echo "deb [signed-by=$keys] $mirror $1 main" >"$3/sources.list"
   apt_for "$2" "$3" -o Dir::Etc::SourceList="$3/sources.list" \
      -o Dir::Etc::SourceParts="$3/sources.list.d" -o APT::Default-Release= "${@:4}"
}

# unpack_packages PATH FILE...
unpack_packages() {
   local package
   for package in "${@:2}"; do
      dpkg-deb --extract "$package" "$1"
   done
}

# unpack_suite PATH SUITE ARCHITECTURE PACKAGE...: these packages and all that they depend on, as
# a root file system. The exit status is 77 if apt cannot get them.
unpack_suite() {
   local apt=(apt_for_suite "$2" "$3" "$1/apt")
   "${apt[@]}" update || exit 77
   "${apt[@]}" install --download-only --no-install-recommends "${@:4}" || exit 77
   unpack_packages "$1" "$1"/apt/archives/*.deb
   rm -r "$1/apt"
}

# unpack_suite_mesa PATH SUITE ARCHITECTURE [PACKAGE]...: the shims stand in for the GPUs. Mesa
# brings libelf, and irmem's tools need the libdw of the same release.
unpack_suite_mesa() {
   unpack_suite "$@" libegl1 libgl1 libgl1-mesa-dri mesa-vulkan-drivers mesa-drm-shim libdw1t64
}

# Mesa's GL and Vulkan drivers with all that they load, and the libraries that Wine needs.
# It complains without FreeType, and hangs with FreeType unless it has Fontconfig too.
unpack_i386_mesa() {
   local state=$1/apt
   apt_for i386 "$state" update
   apt_for i386 "$state" install --download-only --no-install-recommends \
      libegl1 libgl1-mesa-dri mesa-vulkan-drivers libxext6 libfontconfig1
   # libc must be of the same version as the system's dynamic loader, which libc6-i386 has.
   rm "$state"/archives/libc6_*.deb
   unpack_packages "$1" "$state"/archives/{lib,mesa,zlib}*.deb
   rm -r "$state"
   sed -i "s|\"/usr/lib/|\"$1/usr/lib/|" "$1"/usr/share/vulkan/icd.d/*.json
}

unpack_i386_test_libraries() {
   local state=$1/apt
   apt_for i386 "$state" update
   cd "$state" || return
   apt_for i386 "$state" download libcmocka0 libtalloc2 libjemalloc2
   unpack_packages "$1" ./*.deb
   rm -r "$state"
}

# Wine for both widths, without the many libraries for sound, video and devices that it can use.
unpack_wine() {
   local state=$1/apt
   apt_for i386 "$state" update
   cd "$state" || return
   apt_for i386 "$state" download wine32 libwine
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
