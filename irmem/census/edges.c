#include "census/edges.h"

#include "census/fetch.h"
#include "census/selection.h"
#include "record/modules.h"

typedef VECTOR(uint32_t) id_queue;

void
irmem_ref(irmem_walk *walk, enum irmem_edge edge, const void *to)
{
   if (to && (unsigned)edge <= IRMEM_NAME && edges_wanted(walk, edge))
      walk->visit(walk, edge, graph_find(walk->graph, (uintptr_t)to), (uintptr_t)to);
}

void
edges_report_broken(irmem_walk *walk)
{
   struct owner *owner = graph_owner(walk->graph, walk->from);

   if (owner->state == OWNER_AT_REST) {
      owner->state = OWNER_UNREADABLE;
      owner->why = "an IR has links that do not match";
   }
}

void
edges_set_tracer(struct graph *graph, uint16_t type, graph_tracer *tracer)
{
   must(vector_reserve(&graph->tracers, type + 1u));
   graph->tracers.items[type] = tracer;
   if (graph->tracers.count <= type)
      graph->tracers.count = type + 1u;
}

void
edges_trace(irmem_walk *walk, const struct object *object)
{
   struct graph *graph = walk->graph;
   /* Once, since a helper may be typing the object. */
   const uint16_t type = __atomic_load_n(&object->type, __ATOMIC_RELAXED);

   walk->from = object;
   if (object->is_described) {
      /* The program's own code is trusted only with IR that nothing is changing. */
      const struct tag *tag = tables_tag(tables_site(object->site)->tag);
      if (graph_owner(graph, object)->state != OWNER_AT_REST)
         return;
      if (tag->trace && tag->trace_module && !modules_get(tag->trace_module)->loaded)
         edges_report_broken(walk);
      else if (tag->trace)
         tag->trace((const void *)object_address(object), walk);
   } else if (type < graph->tracers.count && graph->tracers.items[type]) {
      graph->tracers.items[type](graph, object, walk);
   }
}

static void
keep_address(irmem_walk *walk, enum irmem_edge edge, struct object *to, uintptr_t address)
{
   (void)edge, (void)to;
   *(uintptr_t *)walk->data = address;
}

void
edges_read_name(struct graph *graph, const struct object *object, char *name, size_t room)
{
   uintptr_t address = 0;
   irmem_walk walk = {graph, object, 1 << IRMEM_NAME, keep_address, &address};

   edges_trace(&walk, object);
   graph_read_text(graph, address, name, room);
}

static void
mark_name(irmem_walk *walk, enum irmem_edge edge, struct object *to, uintptr_t address)
{
   (void)edge;
   if (!to || to == walk->from || object_address(to) != address || to->roles || to->is_container)
      return;
   /* A name that several objects share goes with the one that owns it. */
   if (!to->is_name || graph_parent(walk->graph, to) == walk->from) {
      to->is_name = true;
      to->link = graph_id(walk->graph, walk->from);
   }
}

static bool
could_have_name(const struct graph *graph, const struct object *object)
{
   const size_t type = object->type < graph->tracers.count ? object->type : 0;
   return (graph->tracers.items[type] != NULL) & !(object->marks & OBJECT_NAMED);
}

void
edges_find_names(struct graph *graph)
{
   irmem_walk walk = {.graph = graph, .wanted = 1 << IRMEM_NAME, .visit = mark_name};

   must(vector_reserve(&graph->tracers, 1));
   for (struct selection named = {0}; selection_next(&named, graph, could_have_name);) {
      for (uint32_t i = 0; i < named.count; i++) {
         fetch_queue(graph, named.ids, i, named.count);
         edges_trace(&walk, graph_object(graph, named.ids[i]));
      }
   }
}

static void
mark_contents(irmem_walk *walk, enum irmem_edge edge, struct object *to, uintptr_t address)
{
   (void)address;
   if (to && edge == IRMEM_USES) {
      to->marks |= OBJECT_USED;
   } else if (to && !(to->marks & OBJECT_CONTAINED)) {
      to->marks |= OBJECT_CONTAINED;
      *must(vector_push((id_queue *)walk->data)) = graph_id(walk->graph, to);
   }
}

static void
mark_holder(irmem_walk *walk, enum irmem_edge edge, struct object *to, uintptr_t address)
{
   (void)edge, (void)address;
   if (to && !to->link && !to->is_container && !(to->roles & (IRMEM_SYMTAB | IRMEM_IR_ROOT))) {
      to->link = graph_id(walk->graph, walk->from);
      *must(vector_push((id_queue *)walk->data)) = graph_id(walk->graph, to);
   }
}

/* Breadth first, so that each holder is on a shortest path. */
static void
spread(irmem_walk *walk, uint32_t from)
{
   id_queue *queue = walk->data;

   queue->count = 0;
   *must(vector_push(queue)) = from;
   for (size_t i = 0; i < queue->count; i++)
      edges_trace(walk, graph_object(walk->graph, queue->items[i]));
}

void
edges_follow(struct graph *graph)
{
   id_queue queue = {0}, roots = {0};
   irmem_walk contents = {graph, NULL, 1 << IRMEM_CONTAINS | 1 << IRMEM_USES, mark_contents,
                          &queue};
   irmem_walk holders = {graph, NULL, 1 << IRMEM_HOLDS, mark_holder, &queue};
   irmem_walk names = {graph, NULL, 1 << IRMEM_NAME, mark_name, NULL};

   /* Symbol tables go first: of two paths, the one through a table says more. */
   graph_foreach(graph, object) {
      if (object->is_described)
         edges_trace(&names, object);
      if (!(object->roles & (IRMEM_SYMTAB | IRMEM_IR_ROOT)) ||
          graph_owner(graph, object)->state != OWNER_AT_REST)
         continue;
      if (object->roles & IRMEM_SYMTAB)
         spread(&holders, graph_id(graph, object));
      if (object->roles & IRMEM_IR_ROOT)
         *must(vector_push(&roots)) = graph_id(graph, object);
   }
   for (size_t i = 0; i < roots.count; i++) {
      struct object *root = graph_object(graph, roots.items[i]);
      if (!graph_owner(graph, root)->is_nir)
         fetch_tree_contents(graph, graph_object(graph, graph_owner(graph, root)->root));
      root->marks |= OBJECT_CONTAINED;
      spread(&contents, roots.items[i]);
      spread(&holders, roots.items[i]);
   }
   vector_free(&queue);
   vector_free(&roots);
}
