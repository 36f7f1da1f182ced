/* Prints return addresses of its own, less its load bias. The tests find lines by their comments.
 */
#include <cstdio>
#include <cstdlib>
#include <link.h>

__attribute__((noinline)) static int
print_caller()
{
   const auto caller = reinterpret_cast<ElfW(Addr)>(__builtin_return_address(0));
   return std::printf("%lx\n", static_cast<unsigned long>(caller - _r_debug.r_map->l_addr));
}

extern "C" {
__attribute__((always_inline)) inline int
innermost()
{
   return print_caller() + 1; /* in innermost */
}

__attribute__((always_inline)) inline int
middle()
{
   return innermost() + 1; /* in middle */
}
}

namespace shader
{
struct pass {
   int run(int depth);
};

__attribute__((noinline)) int
pass::run(int depth)
{
   return middle() + depth; /* in run */
}
} // namespace shader

__attribute__((noinline)) static int
not_exported(const char *text)
{
   return print_caller() + *text; /* in not_exported */
}

__attribute__((noinline, noreturn)) static void
print_caller_and_exit()
{
   const auto caller = reinterpret_cast<ElfW(Addr)>(__builtin_return_address(0));
   std::printf("%lx\n", static_cast<unsigned long>(caller - _r_debug.r_map->l_addr));
   std::exit(0);
}

/* Its return address lies past its end. */
extern "C" __attribute__((noinline)) void
ends_in_a_call()
{
   print_caller_and_exit(); /* in ends_in_a_call */
}

int
main(int argc, char **argv)
{
   if (shader::pass().run(argc) + not_exported(argv[0]))
      ends_in_a_call();
}
