// Objects with vtables: by themselves, as members, and in the slabs of a bump allocator.
#include <irmem/irmem.h>

#include <cstdlib>
#include <new>

struct Node {
   virtual ~Node() = default;
};

struct Parameter : Node {
   char fields[56] = {};
};

struct Function : Node {
   char fields[120] = {};
};

struct Stream {
   virtual ~Stream() = default;
};

struct Target : Node {
   Stream log;
   char fields[3000] = {};
};

void *volatile kept[4];

int
main()
{
   // One slab has objects of one family, and the other a single object among plain data.
   char *family = static_cast<char *>(calloc(1, 3000));
   new (family) Parameter;
   new (family + sizeof(Parameter)) Function;
   kept[0] = family;
   kept[1] = new (calloc(1, 4096)) Parameter;
   kept[2] = new Parameter;
   kept[3] = new Target;
   irmem_snapshot("classes");
}
