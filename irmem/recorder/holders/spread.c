/* The four steps of holders.h. Each is a search in breadth from all of its roots at once, so that
 * the nearest root comes first. */
#include "recorder/holders/nodes.h"

struct flood {
   struct holders *holders;
   id_list queue;
};

/* Returns whether `to` has changed, and is to be followed. */
typedef bool edge_rule(const struct holders *holders, const struct node *from, struct node *to,
                       bool is_to_start);

static void
enqueue(struct flood *flood, const struct node *node)
{
   *must(vector_push(&flood->queue)) = node - flood->holders->nodes.items;
}

static void
follow(struct flood *flood, edge_rule *rule, uint32_t id, bool to_starts)
{
   struct holders *holders = flood->holders;
   const struct node *from = nodes_get(holders, id);

   nodes_read_edges(holders, id, false);
   for (uint32_t i = 0; i < from->edge_count; i++) {
      const uint32_t edge = holders->edges.items[from->first_edge + i];
      struct node *to = nodes_get(holders, edge / 2);
      const bool had_object = to->object, had_keeper = to->keeper;
      if ((edge & EDGE_TO_START) != to_starts || !rule(holders, from, to, to_starts))
         continue;
      if (!had_object && (to->object || !had_keeper))
         to->via = id;
      enqueue(flood, to);
   }
}

/* A pointer into the middle of a block is followed only when no other is left, since it is often a
 * link to a neighbour in a list, or points to what was there before. */
static void
run(struct flood *flood, edge_rule *rule)
{
   for (size_t next = 0, next_inward = 0; next_inward < flood->queue.count;) {
      const bool to_starts = next < flood->queue.count;
      follow(flood, rule, flood->queue.items[to_starts ? next++ : next_inward++], to_starts);
   }
   flood->queue.count = 0;
}

/* A draw with a program pipeline compiles for any of its programs. */
static bool
take_own(const struct holders *holders, const struct node *from, struct node *to, bool is_to_start)
{
   (void)is_to_start;
   if (to->is_own || !to->origin)
      return false;

   const struct root *root = &holders->roots.items[from->object];
   if (nodes_made_for(to) != nodes_made_for(from) &&
       !(root->kind == KIND_PROGRAM &&
         (nodes_made_for(to) == root->handle->id ||
          handles_get(nodes_made_for(to))->kind == HANDLE_PROGRAM_PIPELINE)))
      return false;
   to->is_own = true;
   to->object = from->object;
   to->kinds = from->kinds;
   return true;
}

static bool
keep(const struct holders *holders, const struct node *from, struct node *to, bool is_to_start)
{
   (void)holders;
   if (to->keeper || to->is_own)
      return false;
   to->keeper = from->keeper;
   to->is_firmly_kept = from->is_firmly_kept && is_to_start;
   to->is_batched = from->is_batched;
   return true;
}

/* Whether an object can hold a node that a keeper reaches too. */
static bool
may_take(const struct holders *holders, const struct node *from, const struct node *to,
         bool is_to_start)
{
   /* A keeper's entries for other objects are not reached through the entry for this one. */
   if (to->origin)
      return is_to_start && (!from->keeper || nodes_made_for(from) == nodes_made_for(to));

   /* A resource gets its storage in calls that irmem does not follow, and may be bound. Of what is
    * compiled, only a variant from a driver's own thread has no origin, and that is on a list. */
   return graph_object(holders->graph, to->top)->site > origins.last_early_site &&
          (holders->roots.items[from->object].handle ? !to->is_firmly_kept : is_to_start);
}

/* A pipeline cache points to a header that can lie anywhere in what it keeps. */
static bool
share(const struct holders *holders, const struct node *from, struct node *to, bool is_to_start)
{
   is_to_start |= from->kinds == 1u << KIND_VkPipelineCache;
   if (!(from->kinds & ~to->kinds) || to->is_start || (to->kinds ? !is_to_start : to->is_own) ||
       (to->keeper && !may_take(holders, from, to, is_to_start)))
      return false;
   to->kinds |= from->kinds;
   to->object = to->object ? to->object : from->object;
   return true;
}

/* A table or list that only points at an object's block lets go of it when the object goes. A cache
 * that has made an entry of its own for the block, in the same call, keeps it. */
static bool
keep_by_entry(const struct holders *holders, const struct node *from, struct node *to,
              bool is_to_start)
{
   (void)holders;
   if (!is_to_start || !to->kinds || to->is_start || to->is_shared_with_keeper ||
       nodes_made_for(from) != nodes_made_for(to))
      return false;
   to->keeper = from->keeper;
   to->is_shared_with_keeper = true;
   return true;
}

static bool
keep_the_rest(const struct holders *holders, const struct node *from, struct node *to,
              bool is_to_start)
{
   return !to->kinds && keep(holders, from, to, is_to_start);
}

/* Queues the nodes that memory outside the heap points to. If `is_first`, only those whose start a
 * library has: the program has handles for much that is the driver's, and a library's list of
 * queues leads into the screen. */
static void
keep_from_outside(struct flood *flood, const outside_pointers *pointers, bool is_first)
{
   struct holders *holders = flood->holders;
   const uint32_t program = holders_program_module();
   uint32_t root = 0;

   vector_foreach(pointers, pointer) {
      struct node *node = nodes_get(holders, pointer->edge / 2);
      if (node->keeper || node->kinds ||
          (is_first && (pointer->module == program || !(pointer->edge & EDGE_TO_START))))
         continue;
      if (!root || holders->roots.items[root].module != pointer->module)
         root = starts_add_root(holders, (struct root){.module = pointer->module});
      node->keeper = root;
      node->is_firmly_kept = true;
      enqueue(flood, node);
   }
}

/* The live objects' nodes that have IR which was not read, as lists by the object's handle. */
struct unread {
   id_list first, next;
};

static void
read_ir_of(struct flood *flood, struct unread *unread, uint32_t handle)
{
   for (uint32_t id = unread->first.items[handle]; id; id = unread->next.items[id]) {
      nodes_read_edges(flood->holders, id, true);
      enqueue(flood, nodes_get(flood->holders, id));
   }
   run(flood, take_own);
}

/* A node that nothing seems to hold can hang on the inside of its object's IR, as a symbol does.
 * One object's IR is read for each site group of such nodes, and answers for the others. */
static void
look_inside_ir(struct flood *flood)
{
   enum {
      NOT_TRIED,
      HELD,
      NOT_HELD
   };
   struct holders *holders = flood->holders;
   struct unread unread = {0};
   VECTOR(uint8_t) answers = {0};

   must(vector_reserve(&unread.first, (size_t)handles_all.count + 1));
   must(vector_reserve(&unread.next, holders->nodes.count));
   must(vector_reserve(&answers, (size_t)ledger.site_groups.count + 1));
   for (uint32_t id = 1; id < holders->nodes.count; id++) {
      const struct node *node = nodes_get(holders, id);
      if (node->is_own && node->kinds && node->has_unread_ir && node->origin) {
         unread.next.items[id] = unread.first.items[nodes_made_for(node)];
         unread.first.items[nodes_made_for(node)] = id;
      }
   }

   vector_foreach(&holders->nodes, node) {
      const uint32_t ir = unread.first.items[nodes_made_for(node)];
      const uint32_t site = graph_object(holders->graph, node->top)->site;
      if (!ir || !site || node->kinds || node->keeper || node->is_lost)
         continue;
      uint8_t *answer = &answers.items[tables_account(site)->site_group];
      if (*answer == NOT_TRIED) {
         read_ir_of(flood, &unread, nodes_made_for(node));
         *answer = node->kinds ? HELD : NOT_HELD;
      } else if (*answer == HELD) {
         take_own(holders, nodes_get(holders, ir), node, false);
      }
   }
   vector_free(&unread.first);
   vector_free(&unread.next);
   vector_free(&answers);
}

/* The same question for a keeper's IR has few cases, so all of that is read. */
static void
look_inside_kept_ir(struct flood *flood)
{
   vector_foreach(&flood->holders->nodes, node) {
      if (node->has_unread_ir && node->keeper && !node->kinds) {
         nodes_read_edges(flood->holders, node - flood->holders->nodes.items, true);
         enqueue(flood, node);
      }
   }
   run(flood, keep_the_rest);
}

void
spread_from_roots(struct holders *holders)
{
   struct flood flood = {.holders = holders};
   outside_pointers pointers = {0};

   vector_foreach(&holders->nodes, node) {
      if (node->is_start && node->origin)
         enqueue(&flood, node);
   }
   run(&flood, take_own);

   vector_foreach(&holders->nodes, node) {
      if (node->keeper)
         enqueue(&flood, node);
   }
   nodes_read_outside(holders, &pointers, true);
   keep_from_outside(&flood, &pointers, true);
   run(&flood, keep);
   keep_from_outside(&flood, &pointers, false);
   run(&flood, keep);

   vector_foreach(&holders->nodes, node) {
      if (node->kinds)
         enqueue(&flood, node);
   }
   run(&flood, share);
   look_inside_ir(&flood);
   look_inside_kept_ir(&flood);

   vector_foreach(&holders->nodes, node) {
      if (node->keeper && node->origin && !node->kinds)
         enqueue(&flood, node);
   }
   run(&flood, keep_by_entry);

   if (!holders->knows_leaks) {
      nodes_read_outside(holders, &pointers, false);
      keep_from_outside(&flood, &pointers, false);
      run(&flood, keep_the_rest);
   }
   vector_free(&pointers);
   vector_free(&flood.queue);
}
