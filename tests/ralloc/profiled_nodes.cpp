// The C++ part of profiled_subject.c. As in Mesa, only a base without a vtable has the operators.
#include <ralloc.h>

struct list_node {
   DECLARE_RZALLOC_CXX_OPERATORS(list_node)
   list_node *next;
};

struct tree_node : list_node {
   virtual int arity() const { return 0; }
};

struct sum_node : tree_node {
   int arity() const override { return 2; }
};

struct leaf_node : tree_node {
   int arity() const override { return 0; }
};

struct syntax {
   DECLARE_LINEAR_ZALLOC_CXX_OPERATORS(syntax)
   virtual bool is_name() const { return false; }
};

struct name_syntax : syntax {
   bool is_name() const override { return true; }
};

extern "C" void
make_cxx_nodes(void *ctx)
{
   for (int i = 0; i < 3; i++)
      new (ctx) sum_node; // line: new
   new (ctx) leaf_node;
   new (linear_context(ctx)) name_syntax;
   new (ctx) list_node;
}
