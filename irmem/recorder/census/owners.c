#include "recorder/census/owners.h"

#include "recorder/census/attribution.h"
#include "recorder/census/edges.h"
#include "recorder/census/not_understood.h"
#include "recorder/census/validate.h"

static const char described_kind[] = "IR trees";

struct owner *
owners_add(struct graph *graph, struct object *root, const char *kind, enum owner_state state)
{
   struct owner *owner = must(vector_push(&graph->owners));

   *owner = (struct owner){
      .root = graph_id(graph, root), .kind = types_intern_owner_kind(kind), .state = state};
   root->owner = graph->owners.count - 1;
   return owner;
}

uint32_t
owners_above(const struct graph *graph, const struct object *object)
{
   while (!object->owner && object->parent)
      object = graph_parent(graph, object);
   return object->owner;
}

static bool
is_described_ir(const struct object *object)
{
   return object->roles &&
          (object->is_described || (object->site && tables_site(object->site)->roles));
}

/* Gives the object and those above it the owner of the nearest that has one. */
static void
inherit_owner(struct graph *graph, struct object *object, uint32_t plain_block, uint32_t plain_tree)
{
   struct object *top = object;

   while (!top->owner && !(top->roles & IRMEM_SHARED) && top->parent)
      top = graph_parent(graph, top);
   if (!top->owner && top->roles & IRMEM_SHARED)
      owners_add(graph, top, "shared by design", OWNER_PLAIN);
   else if (!top->owner)
      top->owner = top->is_ralloc ? plain_tree : plain_block;
   for (; object != top; object = graph_parent(graph, object))
      object->owner = top->owner;
}

static void
reassign(struct graph *graph, struct object *root)
{
   uint32_t old = root->owner;

   owners_add(graph, root, described_kind, OWNER_UNSURE);
   for (struct object *at = graph_first_child(graph, root); at;) {
      const bool is_its_own = at->owner ? at->owner == old : !(at->roles & IRMEM_SHARED);
      if (is_its_own)
         at->owner = root->owner;
      at = graph_next_below(graph, root, at, is_its_own);
   }
}

void
owners_spread(struct graph *graph)
{
   struct object *nobody = graph_object(graph, 0);
   owners_add(graph, nobody, "not ralloc", OWNER_PLAIN);
   owners_add(graph, nobody, "other ralloc trees", OWNER_PLAIN);
   const uint32_t plain_tree = nobody->owner, plain_block = plain_tree - 1;
   nobody->owner = 0;

   graph_foreach(graph, object) {
      if (!object->owner)
         inherit_owner(graph, object, plain_block, plain_tree);
      if ((object->owner == plain_block || object->owner == plain_tree) && is_described_ir(object))
         reassign(graph, graph_root(graph, object));
   }
}

/* A compiler that marks its parse state tells us which trees other threads are working on. A tree
 * with no IR root is scratch space for some compile, so it waits for all of them. */
static void
settle_described(struct graph *graph, struct idleness idle)
{
   const uint32_t kind = types_intern_owner_kind(described_kind);
   VECTOR(uint8_t) roles = {0};
   bool any_in_flight = false, marks_flight = false;

   must(vector_reserve(&roles, graph->owners.count));
   for (uint32_t tag = 1; tag <= tables_tags.count; tag++)
      marks_flight |= tables_tag(tag)->roles & IRMEM_IN_FLIGHT;
   graph_foreach(graph, object) {
      roles.items[object->owner] |= object->roles;
      any_in_flight |=
         object->roles & IRMEM_IN_FLIGHT && graph_owner(graph, object)->state != OWNER_PLAIN;
   }

   for (size_t i = 1; i < graph->owners.count; i++) {
      if (graph->owners.items[i].kind != kind || graph->owners.items[i].state != OWNER_UNSURE)
         continue;
      bool at_rest = roles.items[i] & IRMEM_IR_ROOT ? !(roles.items[i] & IRMEM_IN_FLIGHT) &&
                                                         (idle.other_threads || marks_flight)
                                                    : !any_in_flight && idle.other_threads;
      graph->owners.items[i].state = at_rest && idle.this_thread ? OWNER_AT_REST : OWNER_IN_FLIGHT;
   }
   vector_free(&roles);
}

void
owners_settle(struct graph *graph, struct idleness idle)
{
   if (map_get(&types_owner_kinds.ids, hash_text(described_kind)))
      settle_described(graph, idle);

   for (size_t i = 1; i < graph->owners.count; i++) {
      struct owner *owner = &graph->owners.items[i];
      if (owner->state != OWNER_UNSURE)
         continue;
      const bool is_busy = owner->handle ? attribution_is_busy(graph, handles_get(owner->handle))
                                         : !(idle.this_thread && idle.other_threads);
      owner->state = is_busy ? OWNER_IN_FLIGHT : owner->why ? OWNER_UNREADABLE : OWNER_AT_REST;
   }
   edges_follow(graph);
   vector_foreach(&graph->owners, owner) {
      if (owner->state == OWNER_UNREADABLE)
         not_understood_add(owner->why);
   }

   const char *fault = IRMEM_CHECKED ? validate_graph(graph) : NULL;
   if (fault)
      assert_fail(fault, __FILE__, __LINE__);
}
