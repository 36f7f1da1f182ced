/* massif-gen MEGABYTES > FILE: a Massif file of about that size, always the same, for timing.
 *
 * It looks like a large C++ program profiled with --detailed-freq=1 --threshold=0: every snapshot
 * has a tree of some thousand nodes, up to 30 deep, whose labels come from a pool of call sites.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_DEPTH 30
#define CALL_SITES 20000
#define STACKS_PER_TREE 500

static unsigned short random_state[3] = {0x330e, 1, 0};
static uint64_t written;

static unsigned
below(unsigned limit)
{
   return (unsigned)nrand48(random_state) % limit;
}

#define PRINT(...) (written += (uint64_t)printf(__VA_ARGS__))

static void
print_frame(void)
{
   unsigned site = below(CALL_SITES), function = site / 4;
   PRINT("0x%X: visitor_%u::visit(ir_node_%u*, exec_list*, bool) (pass_%u.cpp:%u)\n",
         0x4000000 + 16 * site, function / 8, function % 8, function / 32, 10 + site % 977);
}

/* A node with `stacks` leaves of `bytes` each below it. */
static void
print_node(int depth, unsigned stacks, uint64_t bytes)
{
   unsigned children = depth == MAX_DEPTH || (stacks == 1 && below(12) == 0) ? 0
                       : stacks >= 4 && below(2)                             ? 2 + below(3)
                                                                             : 1;
   PRINT("%*sn%u: %" PRIu64 " ", depth, "", children, stacks * bytes);
   if (depth == 0)
      PRINT("(heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n");
   else
      print_frame();

   for (unsigned i = 0; i < children; i++)
      print_node(depth + 1, (stacks + children - 1 - i) / children, bytes);
}

int
main(int argc, char **argv)
{
   char *end = NULL;
   uint64_t size = argc == 2 ? strtoull(argv[1], &end, 10) * 1000000 : 0;
   if (size == 0 || *end) {
      fputs("usage: massif-gen MEGABYTES > FILE\n", stderr);
      return 2;
   }

   PRINT("desc: --detailed-freq=1 --threshold=0\ncmd: ./generated\ntime_unit: i\n");
   for (uint64_t index = 0; written < size; index++) {
      uint64_t bytes = 4096 + 64 * index;
      PRINT("#-----------\nsnapshot=%" PRIu64 "\n#-----------\ntime=%" PRIu64 "\n", index,
            index * 1000000);
      PRINT("mem_heap_B=%" PRIu64 "\nmem_heap_extra_B=%" PRIu64 "\n", STACKS_PER_TREE * bytes,
            bytes);
      PRINT("mem_stacks_B=0\nheap_tree=detailed\n");
      print_node(0, STACKS_PER_TREE, bytes);
   }
   return fflush(stdout) == 0 && !ferror(stdout) ? 0 : 1;
}
