#!/usr/bin/env bash
# header_test.sh CC CXX SOURCE_DIR: what the public headers give to the compilers that use them.
# shellcheck source=tests/ralloc/lib.sh
. "$(dirname "$0")/lib.sh"
flags=(-O2 -Wall -Wextra -Werror -I"$3/ralloc/include" -I"$3/irmem/include")
compilers=("$1 -x c -std=c99" "$2 -x c++ -std=gnu++98 -DRALLOC_OLD_LINEAR_API" "$2 -x c++ -std=c++17")
if command -v clang >/dev/null; then
   compilers+=("clang -x c -std=c11" "clang -x c++ -std=c++17")
fi

cat >sites.c <<'END'
#include <ralloc.h>
#ifdef __cplusplus
struct node {
   DECLARE_RALLOC_CXX_OPERATORS(node)
   virtual int kind() { return 0; }
   ~node();
};
struct token {
   DECLARE_LINEAR_ALLOC_CXX_OPERATORS(token)
};
int *at_start_up = rzalloc(NULL, int);
#endif
void *last_call(gc_ctx *gc) { return gc_alloc(gc, int, 1); }
void *either(void *a, void *b, int which) { return which ? reralloc(a, b, int, 1) : reralloc(b, a, int, 1); }
void *twins(linear_ctx *a, int which) { return which ? linear_alloc(a, int) : linear_alloc(a, int); }
END

cat >marked.c <<'END'
#include <irmem/irmem.h>
int pass(int *node, const irmem_type *type)
{
   (void)type;
#ifdef MARKED
   IRMEM_REGION("pass");
   IRMEM_REGION();
   IRMEM_COUNT("visits", *node);
   irmem_tag(node, type);
   irmem_add_roles(node, IRMEM_BUILTIN);
   irmem_snapshot("after");
#endif
   return *node + 1;
}
END

# build FILE FLAG...
build() {
   "${compiler[@]}" "${flags[@]}" -c "$@" -o out.o
}

references() {
   objdump -r -j .text out.o | grep -c "$1"
}

code() {
   build marked.c "$@"
   objdump -drs -j .text -j .rodata -j .data -j .data.rel.ro.local out.o
}

for words in "${compilers[@]}"; do
   read -ra compiler <<<"$words"

   build sites.c
   expect_equal "$words: calls in either()" "$(references reralloc_size_typed)" 2
   expect_equal "$words: calls in twins()" "$(references linear_alloc_typed)" 2
   objdump -dr out.o >sites.txt
   grep -q gc_alloc_typed sites.txt || fail "$words: gc_alloc_typed is not called"
   ! grep -B1 gc_alloc_typed sites.txt | grep -Ew 'jmp|b' || fail "$words: a tail call"

   expect_equal "$words: IRMEM_DISABLE" "$(code -DMARKED -DIRMEM_DISABLE)" "$(code)"
   [[ $(code -DMARKED) != "$(code)" ]] || fail "$words: the marks do nothing when enabled"
done

# A linear context runs no destructor, so a class that needs one is refused.
read -ra compiler <<<"$2 -x c++"
printf '#include <ralloc.h>\nstruct s { DECLARE_LINEAR_ALLOC_CXX_OPERATORS(s) ~s(); };\n' >refused.c
! build refused.c 2>refused.txt || fail "a linear class with a destructor compiles"
grep -q 'runs no destructors' refused.txt || fail "$(cat refused.txt)"
