# shellcheck shell=bash
# Source this in a script that builds irmem. It moves to the top of the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
build=$(realpath -m "${IRMEM_BUILD:-build}")

# configure [CMAKE_OPTION...]. A folder that is already configured keeps its generator.
# IRMEM_WERROR=ON makes warnings errors.
configure() {
   CMAKE_GENERATOR=Ninja cmake -S . -B "$build" --log-level=NOTICE \
      ${IRMEM_WERROR:+"-DIRMEM_WERROR=$IRMEM_WERROR"} "$@"
}

compile() {
   cmake --build "$build" --parallel "$(nproc)"
}
