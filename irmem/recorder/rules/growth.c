/* The census that finds the most speaks for the run, since a later one may come after the program
 * has freed everything. */
#include "recorder/rules/growth.h"

#include "recorder/census/rows.h"
#include "recorder/heap/threads.h"
#include "recorder/rules/holdings.h"
#include "recorder/rules/mapped_suspects.h"
#include "recorder/rules/rising.h"
#include "recorder/rules/rule.h"
#include "recorder/rules/units.h"

enum {
   SMALLEST_GROWTH = 128 << 10 /* from one site group, to be worth a finding */
};

/* The blocks of one rising site group that one root holds, each with its tree. */
struct heap_part {
   uint32_t site;
   uint64_t own_bytes, bytes;
};

struct growth_search {
   const struct holders *holders;
   VECTOR(uint8_t) cycles; /* by site: a bit for each that it rises with */
   unsigned cycles_of_objects;
   VECTOR(struct heap_part) parts;
   struct map part_ids;
   id_list tops;
   VECTOR(bool) is_under_way; /* by object */
};

PER_RUN static unsigned samples_at_census, groups_ended_at_finding;

static unsigned
count_ended_groups(void)
{
   return handles_made[HANDLE_CONTEXT] - handles_alive[HANDLE_CONTEXT] +
          handles_made[HANDLE_DEVICE] - handles_alive[HANDLE_DEVICE];
}

static const struct group *
largest_group(const struct rule_finding *finding)
{
   const struct group *largest = finding->groups.items;

   vector_foreach(&finding->groups, group)
      largest = group->tally.bytes > largest->tally.bytes ? group : largest;
   return largest;
}

/* What an earlier census saw can turn out to be a cache that has since filled. Or the driver has
 * freed it while its context lived on, and so it did go with the application's objects. */
static void
review(struct rule_finding *run)
{
   const struct group *largest = run->groups.count ? largest_group(run) : NULL;
   uint64_t before;

   if (largest &&
       (!rising_cycles_of(largest->site, &before) ||
        (holders_get(largest->holder)->class == HELD_BY_DRIVER &&
         groups_ended_at_finding == count_ended_groups() &&
         2 * (tables_account(largest->site)->blocks + mapped_of_site(largest->site)->ranges) <
            largest->tally.count))) {
      check_free_finding(run);
      run->checked = true;
   }
}

bool
growth_wants_census(void)
{
   uint64_t bytes = 0, before;

   threads_stop();
   review(&units_findings.rules[RULE_GROWTH]);
   for (uint32_t site = 1; samples_at_census != rising_samples && site <= ledger.accounts.count;
        site++)
      bytes += tables_account(site)->bytes && rising_cycles_of(site, &before)
                  ? tables_account(site)->bytes
                  : 0;
   for (uint32_t id = 1; samples_at_census != rising_samples && id <= ledger.mapped.count; id++)
      bytes += rising_cycles_of(mapped_account(id)->site, &before) ? mapped_account(id)->bytes : 0;
   samples_at_census = rising_samples;
   threads_resume();
   return bytes >= SMALLEST_GROWTH;
}

/* The cycles with which the node's holder has no reason to grow. The program itself knows its
 * objects by names that irmem cannot follow, so whatever it keeps while it makes more may be
 * theirs. */
static unsigned
cycles_without_excuse(const struct growth_search *search, const struct node *node)
{
   const struct root *root = &search->holders->roots.items[holders_root_of(node)];

   switch (holders_get(node->holder)->class) {
   case HELD_BY_OBJECTS:
      return root->kind >= FIRST_VULKAN_RESOURCE && root->kind <= LAST_STORE ? ~0u : 0;
   case HELD_BY_DRIVER:
      return ~0u;
   case HELD_BY_GLOBALS:
      return root->module == holders_program_module() ? ~search->cycles_of_objects : ~0u;
   case HELD_BY_THREADS:
   case HELD_BY_UNKNOWN:
      return ~search->cycles_of_objects;
   default:
      return 0;
   }
}

/* A block that points to several live objects is a table of them. One that points to one, and that
 * is replaced again and again, is work on it that is under way. */
static bool
serves_objects(const struct growth_search *search, const struct object *block)
{
   const struct account *account = tables_account(block->site);
   const bool is_replaced = account->allocations - account->blocks > account->blocks;

   return holders_count_targets(search->holders, block) + is_replaced >= 2;
}

/* A threaded context frees a deleted shader only when it runs its batch of calls, which it does as
 * soon as that is full. */
static bool
awaits_its_delete(const struct growth_search *search, const struct node *node, uint32_t site)
{
   return node->is_batched && !node->kinds && search->cycles.items[site] >> CYCLE_COMPILE & 1;
}

static bool
is_in_a_call(struct thread *thread)
{
   return thread == threads_self ? !!thread->spans.current
                                 : thread->spans.turn & 1 && threads_is_alive(thread);
}

/* A census finds other threads in the middle of their calls. What such a call has allocated has not
 * outlived it yet, and neither has what was made for an object that it is deleting. */
static void
mark_work_under_way(struct growth_search *search)
{
   const struct graph *graph = search->holders->graph;

   must(vector_reserve(&search->is_under_way, graph->objects.count));
   threads_foreach(thread) {
      const size_t count = is_in_a_call(thread) ? thread->costs.log.count : 0;
      for (size_t i = 0; i < count; i++) {
         const uint64_t entry = thread->costs.log.items[i];
         const struct object *block = graph_find_block(graph, spans_entry_start(entry));
         if (block && block->start == spans_entry_start(entry))
            search->is_under_way.items[graph_id(graph, block)] = true;
      }
   }
}

static bool
is_under_way(const struct growth_search *search, const struct object *block)
{
   const uint32_t origin = holders_node_of(search->holders, block)->origin;
   const struct handle *handle = origin ? handles_get(origins.all.items[origin - 1].handle) : NULL;

   return search->is_under_way.items[graph_id(search->holders->graph, block)] ||
          (handle && handle->gone_on && handle->gone_in_turn & 1 &&
           handle->gone_in_turn == handle->gone_on->spans.turn && is_in_a_call(handle->gone_on));
}

static bool
is_top_of_growth(const struct growth_search *search, const struct object *block)
{
   const struct graph *graph = search->holders->graph;
   const struct node *node = holders_node_of(search->holders, block);

   if (!search->cycles.items[block->site] || !node->holder || block->marks & OBJECT_CLAIMED ||
       block->roles & IRMEM_SHARED || awaits_its_delete(search, node, block->site) ||
       is_under_way(search, block) ||
       !(search->cycles.items[block->site] & cycles_without_excuse(search, node)))
      return false;
   for (const struct object *above = block; above->parent;) {
      above = graph_parent(graph, above);
      if (search->cycles.items[above->site])
         return false;
   }
   return node->kinds || !serves_objects(search, block);
}

static struct heap_part *
part_of(struct growth_search *search, const struct object *block)
{
   const uint32_t root = holders_root_of(holders_node_of(search->holders, block));
   uint32_t *id = must(
      map_at(&search->part_ids, (uint64_t)root << 32 | tables_account(block->site)->site_group));

   if (!*id) {
      must(vector_push(&search->parts))->site = block->site;
      *id = search->parts.count;
   }
   return &search->parts.items[*id - 1];
}

/* A site group can also serve objects, or many contexts, and rise for that reason. Only a holder
 * that has more from it than all had early on has surely grown. */
static bool
has_grown(const struct heap_part *part)
{
   uint64_t before;

   return rising_cycles_of(part->site, &before) && part->own_bytes > before;
}

static void
claim_tree(struct check *check, struct object *top)
{
   const struct claim claim = rule_take_tree(check->graph, top, 0);
   struct group group = {.type = rows_type_of(check->graph, top), .site = top->site};
   const uint64_t key = hash_add((uint64_t)group.site << 16 | group.type,
                                 holders_node_of(check->holders, top)->holder);

   group.tally = (struct tally){1, claim.bytes};
   group.resident_bytes = claim.resident_bytes;
   if (!map_get(&rule_finding(check)->group_ids, key))
      holdings_describe(&group, check->holders, top);
   check_add_group(rule_finding(check), key, &group);
}

static void
claim_growth(struct check *check, struct growth_search *search)
{
   struct graph *graph = check->graph;
   VECTOR(uint64_t) site_group_bytes = {0};

   graph_foreach_block(graph, block) {
      if (!is_top_of_growth(search, block))
         continue;
      struct heap_part *part = part_of(search, block);
      *must(vector_push(&search->tops)) = graph_id(graph, block);
      part->own_bytes += block->size;
      graph_foreach_below(graph, block, object)
         part->bytes += graph_own_bytes(graph, object);
   }

   must(vector_reserve(&site_group_bytes, ledger.site_groups.count + 1));
   vector_foreach(&search->parts, part)
      site_group_bytes.items[tables_account(part->site)->site_group] +=
         has_grown(part) ? part->bytes : 0;
   vector_foreach(&search->tops, id) {
      struct object *top = graph_object(graph, *id);
      if (site_group_bytes.items[tables_account(top->site)->site_group] >= SMALLEST_GROWTH &&
          has_grown(part_of(search, top)))
         claim_tree(check, top);
   }
   vector_free(&site_group_bytes);
}

static bool
is_rising(const struct mapped_range *mapped, const void *data)
{
   const struct growth_search *search = data;
   return search->cycles.items[mapped_account(mapped->account)->site];
}

/* A mapping is held as the blocks that point to it are. */
static bool
gives_excuse(const struct object *block, uint32_t site, const void *data)
{
   const struct growth_search *search = data;
   const struct node *node = holders_node_of(search->holders, block);

   return !node->holder || awaits_its_delete(search, node, site) || is_under_way(search, block) ||
          !(search->cycles.items[site] & cycles_without_excuse(search, node)) ||
          (!node->kinds && holders_count_targets(search->holders, block));
}

static void
claim_mapped_growth(struct check *check, const struct growth_search *search)
{
   struct mapped_search mapped = {.suspects = is_rising, .clears = gives_excuse, .data = search};
   VECTOR(uint64_t) site_group_bytes = {0};
   uint64_t before;

   mapped_suspects_find(&mapped, check->graph);
   must(vector_reserve(&site_group_bytes, ledger.site_groups.count + 1));
   vector_foreach(&mapped.all, suspect) {
      suspect->is_cleared |=
         !suspect->block && !(search->cycles.items[suspect->site] & ~search->cycles_of_objects);
      site_group_bytes.items[tables_account(suspect->site)->site_group] +=
         suspect->is_cleared ? 0 : suspect->range.end - suspect->range.start;
   }
   vector_foreach(&mapped.all, suspect) {
      const uint64_t bytes = site_group_bytes.items[tables_account(suspect->site)->site_group];
      if (!suspect->is_cleared && bytes >= SMALLEST_GROWTH &&
          rising_cycles_of(suspect->site, &before) && bytes > before)
         mapped_suspects_claim(check, suspect);
   }
   vector_free(&site_group_bytes);
   vector_free(&mapped.all);
}

/* That of the largest group. If it rises with several, the one whose count is nearest its own. */
static void
name_cycle(const struct growth_search *search, struct rule_finding *finding)
{
   const struct group *largest = largest_group(finding);
   double nearest = 0;

   for (enum cycle cycle = 0; finding->groups.count && cycle < CYCLE_KINDS; cycle++) {
      const uint64_t count = rising_cycle_count(cycle);
      const double ratio = (double)count / (double)(tables_account(largest->site)->allocations +
                                                    mapped_of_site(largest->site)->ranges);
      const double nearness = ratio < 1 ? ratio : 1 / ratio;
      if (search->cycles.items[largest->site] >> cycle & 1 && nearness >= nearest) {
         nearest = nearness;
         finding->cycle = rising_cycle_name(cycle);
         finding->cycles = count;
      }
   }
}

static void
find_growth(struct check *check)
{
   struct growth_search search = {.holders = check->holders};
   uint64_t before;

   must(vector_reserve(&search.cycles, ledger.sites.count + 1));
   for (uint32_t site = 1; site <= ledger.accounts.count; site++)
      search.cycles.items[site] = tables_account(site)->bytes ? rising_cycles_of(site, &before) : 0;
   for (uint32_t id = 1; id <= ledger.mapped.count; id++)
      search.cycles.items[mapped_account(id)->site] =
         rising_cycles_of(mapped_account(id)->site, &before);
   search.cycles_of_objects = rising_cycles_of(RISING_OBJECTS, &before);

   mark_work_under_way(&search);
   claim_growth(check, &search);
   claim_mapped_growth(check, &search);
   name_cycle(&search, rule_finding(check));
   vector_free(&search.cycles);
   vector_free(&search.parts);
   vector_free(&search.tops);
   vector_free(&search.is_under_way);
   map_free(&search.part_ids);
}

void
rule_growth(struct check *check)
{
   if (!check->run_findings || !check->graph->whole) {
      rule_outside_census(check);
      return;
   }

   struct rule_finding *finding = rule_finding(check),
                       *run = &check->run_findings->rules[check->rule];
   samples_at_census = rising_samples;
   finding->checked = rising_is_known() && check->holders;
   if (finding->checked) {
      review(run);
      find_growth(check);
   } else {
      finding->unchecked_reason = rising_is_known()
                                     ? "some calls to the allocator went past irmem"
                                     : "it takes 64 compiles, 8 contexts or 128 frames";
   }
   if (finding->tally.bytes >= run->tally.bytes) {
      check_free_finding(run);
      *run = *finding;
      *finding = (struct rule_finding){0};
      groups_ended_at_finding = count_ended_groups();
   }
}
