#include "recorder/census/edges.h"

#include "recorder/stacks/modules.h"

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
   const uint16_t type = object->type;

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

void
edges_mark_name(const struct graph *graph, struct object *name, const struct object *named)
{
   /* A name that several objects share goes with the one that owns it. */
   if (!name->roles && (name->form == FORM_SINGLE ||
                        (name->form == FORM_NAME && graph_parent(graph, name) == named))) {
      name->form = FORM_NAME;
      name->named = graph_id(graph, named);
   }
}

static void
mark_name(irmem_walk *walk, enum irmem_edge edge, struct object *to, uintptr_t address)
{
   (void)edge;
   if (to && to != walk->from && object_address(to) == address)
      edges_mark_name(walk->graph, to, walk->from);
}

void
edges_find_names(struct graph *graph)
{
   irmem_walk walk = {.graph = graph, .wanted = 1 << IRMEM_NAME, .visit = mark_name};

   graph_foreach(graph, object) {
      if (!(object->marks & OBJECT_NAME_FOUND) && !object->is_described &&
          object->form != FORM_BUNDLE)
         edges_trace(&walk, object);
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
      *must(vector_push((id_list *)walk->data)) = graph_id(walk->graph, to);
   }
}

static void
mark_holder(irmem_walk *walk, enum irmem_edge edge, struct object *to, uintptr_t address)
{
   (void)edge, (void)address;
   if (to && to->form == FORM_SINGLE && !to->holder &&
       !(to->roles & (IRMEM_SYMTAB | IRMEM_IR_ROOT))) {
      to->holder = graph_id(walk->graph, walk->from);
      *must(vector_push((id_list *)walk->data)) = graph_id(walk->graph, to);
   }
}

/* Breadth first, so that each holder is on a shortest path. */
static void
spread(irmem_walk *walk, uint32_t from)
{
   id_list *queue = walk->data;

   queue->count = 0;
   *must(vector_push(queue)) = from;
   for (size_t i = 0; i < queue->count; i++) {
      graph_prefetch_list(walk->graph, queue, i);
      edges_trace(walk, graph_object(walk->graph, queue->items[i]));
   }
}

void
edges_follow(struct graph *graph)
{
   id_list queue = {0}, roots = {0};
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
      root->marks |= OBJECT_CONTAINED;
      spread(&contents, roots.items[i]);
      spread(&holders, roots.items[i]);
   }
   vector_free(&queue);
   vector_free(&roots);
}
