/* The records that give a ledger's ids their meaning. */
#include "shared/ledger/records.h"

#include "shared/base/system.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
   ROWS_PER_RECORD = 1 << 14,
   MOST_FRAMES_IN_ROW = 64,
};

enum {
   MARK_NONE,
   MARK_ASKED_FOR,
   MARK_WRITTEN
};

typedef void item_writer(const struct ledger *ledger, uint32_t id);

static void
put_text(const struct ledger *ledger, const char *key, uint32_t id)
{
   json_text(key, ledger_get(ledger, texts, id));
}

static void
put_module(const struct ledger *ledger, uint32_t id)
{
   const struct ledger_module *module = ledger_get(ledger, modules, id);
   char build_id[2 * LEDGER_BUILD_ID_LIMIT + 1] = "";

   for (size_t i = 0; i < module->build_id_size && i < LEDGER_BUILD_ID_LIMIT; i++)
      sprintf(build_id + 2 * i, "%02x", module->build_id[i]);
   put_text(ledger, "path", module->path);
   json_text("build_id", build_id);
   json_number("base", (int64_t)module->base);
   json_number("start", (int64_t)module->start);
   json_number("end", (int64_t)module->end);
}

static void
put_region(const struct ledger *ledger, uint32_t id)
{
   const struct ledger_region *region = ledger_get(ledger, regions, id);

   json_number("parent", region->parent);
   put_text(ledger, "name", region->name);
   put_text(ledger, "file", region->file);
   json_number("line", region->line);
}

static void
put_thread(const struct ledger *ledger, uint32_t id)
{
   const struct ledger_thread *thread = ledger_get(ledger, threads, id);

   json_bytes("name", thread->name, strnlen(thread->name, sizeof(thread->name)));
}

static void
put_type(const struct ledger *ledger, uint32_t id)
{
   const struct ledger_type *type = ledger_get(ledger, types, id);

   put_text(ledger, "name", type->name);
   json_text("kind", type->kind == TYPE_OBJECT     ? "object"
                     : type->kind == TYPE_OVERHEAD ? "overhead"
                                                   : "untyped");
}

static void
put_frame(const struct ledger *ledger, uint32_t id)
{
   const struct ledger_frame *frame = ledger_get(ledger, frames, id);
   const struct ledger_module *module = ledger_get(ledger, modules, frame->module);

   JSON_ROW(frame->module, (frame->address - module->base) & INT64_MAX);
}

static void
write_each(const struct ledger *ledger, struct output *output, const char *kind, uint32_t count,
           uint32_t *written, item_writer *put_keys)
{
   while (*written < count) {
      json_begin_record(output, kind);
      json_number("id", ++*written);
      put_keys(ledger, *written);
      json_end_record();
   }
}

void
records_write_code(struct records *records)
{
   const struct ledger *ledger = records->ledger;
   uint32_t *written = &records->written.frames;

   write_each(ledger, records->output, "module", ledger->modules.count, &records->written.modules,
              put_module);
   while (*written < ledger->frames.count) {
      json_begin_record(records->output, "frames");
      json_number("first", *written + 1);
      json_open("rows", '[');
      for (int i = 0; i < ROWS_PER_RECORD && *written < ledger->frames.count; i++)
         put_frame(ledger, ++*written);
      json_close(']');
      json_end_record();
   }
}

static uint8_t
mark_of(const struct id_marks *marks, uint32_t id)
{
   return id < marks->size ? marks->marks[id] : MARK_NONE;
}

/* Returns whether the id is one of `count`, and had no mark. */
static bool
ask_for(struct records *records, struct id_marks *marks, uint32_t id, uint32_t count)
{
   if (id - 1 >= count || mark_of(marks, id) || records->output->error)
      return false;
   if (id >= marks->size) {
      const size_t size = 2 * (size_t)count + 1;
      uint8_t *grown =
         marks->size ? system_remap(marks->marks, marks->size, size) : system_map(size);
      if (!grown) {
         records->output->error = ENOMEM;
         return false;
      }
      *marks = (struct id_marks){grown, size};
   }
   marks->marks[id] = MARK_ASKED_FOR;
   return true;
}

void
records_free(struct records *records)
{
   if (records->sites.size)
      system_unmap(records->sites.marks, records->sites.size);
   if (records->stacks.size)
      system_unmap(records->stacks.marks, records->stacks.size);
   records->sites = records->stacks = (struct id_marks){0};
}

void
records_ask_for_stack(struct records *records, uint32_t id)
{
   while (ask_for(records, &records->stacks, id, records->ledger->stacks.count))
      id = ((const struct ledger_stack *)ledger_get(records->ledger, stacks, id))->caller;
}

void
records_ask_for_site(struct records *records, uint32_t id)
{
   if (ask_for(records, &records->sites, id, records->ledger->sites.count))
      records_ask_for_stack(records,
                            ((const struct site *)ledger_get(records->ledger, sites, id))->stack);
}

bool
records_have_site(const struct records *records, uint32_t site)
{
   return mark_of(&records->sites, site);
}

/* What the row before has left for the next to refer to. */
union last_row {
   struct {
      uint32_t frames[MOST_FRAMES_IN_ROW], count;
   } path;
   struct {
      uint32_t stack, region, thread;
   } site;
};

/* Each of these writes a row that starts at an id, and returns how many it has defined. A stack is
 * mostly the caller of the next, and such a path is one row. It mostly ends as the last one did. */
static uint32_t
put_stacks(const struct records *records, uint32_t id, union last_row *last)
{
   const struct ledger_stack *stack = ledger_get(records->ledger, stacks, id);
   int64_t cells[1 + MOST_FRAMES_IN_ROW] = {(int64_t)id - stack->caller};
   uint32_t count = 0, shared = 0;

   do {
      cells[++count] = stack->frame;
      stack = ledger_get(records->ledger, stacks, id + count);
   } while (count < MOST_FRAMES_IN_ROW && stack->caller == id + count - 1 &&
            mark_of(&records->stacks, id + count) == MARK_ASKED_FOR);

   while (shared < count && shared < last->path.count &&
          cells[count - shared] == last->path.frames[last->path.count - 1 - shared])
      shared++;
   for (last->path.count = 0; last->path.count < count; last->path.count++)
      last->path.frames[last->path.count] = (uint32_t)cells[1 + last->path.count];
   if (shared)
      cells[1 + count - shared] = -(int64_t)shared;
   json_numbers(cells, 1 + count - shared + !!shared);
   return count;
}

static uint32_t
put_site(const struct records *records, uint32_t id, union last_row *last)
{
   const struct site *site = ledger_get(records->ledger, sites, id);
   const int64_t cells[] = {records_step(&last->site.stack, site->stack), site->region,
                            site->thread};

   json_numbers(cells,
                site->region == last->site.region && site->thread == last->site.thread ? 1 : 3);
   last->site.region = site->region;
   last->site.thread = site->thread;
   return 1;
}

static uint32_t
next_asked_for(const struct id_marks *marks, uint32_t from)
{
   const uint8_t *next =
      from < marks->size ? memchr(marks->marks + from, MARK_ASKED_FOR, marks->size - from) : NULL;
   return next ? next - marks->marks : 0;
}

static void
write_asked_for(struct records *records, const char *kind, struct id_marks *marks,
                uint32_t (*put_row)(const struct records *records, uint32_t id,
                                    union last_row *last))
{
   for (uint32_t id = next_asked_for(marks, 1); id;) {
      union last_row last = {0};
      records_begin_relative(records->output, kind);
      json_number("first", id);
      json_open("rows", '[');
      for (uint32_t i = 0, end = id; i < ROWS_PER_RECORD && id;
           i++, id = next_asked_for(marks, end)) {
         if (id > end)
            json_number(NULL, id - end);
         end = id + put_row(records, id, &last);
         memset(marks->marks + id, MARK_WRITTEN, end - id);
      }
      json_close(']');
      json_end_record();
   }
}

void
records_write_definitions(struct records *records)
{
   const struct ledger *ledger = records->ledger;
   struct ledger_written *written = &records->written;
   struct output *output = records->output;

   records_write_code(records);
   write_asked_for(records, "stacks", &records->stacks, put_stacks);
   write_each(ledger, output, "region", ledger->regions.count, &written->regions, put_region);
   write_each(ledger, output, "thread", ledger->threads.count, &written->threads, put_thread);
   write_asked_for(records, "sites", &records->sites, put_site);
   write_each(ledger, output, "type", ledger->types.count, &written->types, put_type);
}
