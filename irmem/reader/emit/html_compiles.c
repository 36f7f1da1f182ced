/* The points of a diff's plot of compiles, which page/compiles.js describes. */
#include "reader/emit/html.h"
#include "reader/model/compiles.h"
#include "reader/model/names.h"
#include "reader/verdict/compile_diff.h"

/* Of more compiles, the plot has each figure's largest changes and an even sample of the rest. */
#define MOST_CHANGES 600
#define MOST_OTHERS 1200

static json_t *
pack_compile(const void *context, const struct html_heaps *heaps, const struct compile *compile)
{
   const struct profile *profile = heaps->items[0].report->profile;
   const struct html_heap *heap =
      html_heap_named(heaps, FORMAT(context, "compile-%td", compile - profile->compiles + 1));
   return json_pack("{so ss* s[]}", "name", html_text(compile_phrase(context, profile, compile)),
                    "heap", heap ? heap->id : NULL, "figures");
}

json_t *
html_compiles(const void *context, const struct html_heaps *heaps)
{
   static const char *const effects[EFFECT_COUNT] = {"same", "noise", "helped", "hurt"};
   const struct profile *profile = heaps->items[0].report->profile;
   const struct compile_diff *diff = heaps->items[0].report->compiles;
   if (!diff || !diff->count)
      return NULL;

   json_t *points = json_array(), *figures = json_array();
   json_t **point_of = NEW_ARRAY(context, json_t *, profile->compile_count);
   const uint32_t stride = diff->count / MOST_OTHERS + 1;
   for (enum compile_figure id = 0; id < FIGURE_COUNT; id++) {
      for (uint32_t i = 0; i < diff->count; i++) {
         const struct compile_pair *pair = &diff->figures[id].pairs[i];
         json_t **point = &point_of[pair->after - profile->compiles];
         if (!*point &&
             ((i < MOST_CHANGES && pair->change) || (id == FIGURE_PEAK && i % stride == 0)))
            json_array_append_new(points, *point = pack_compile(context, heaps, pair->after));
      }
   }
   for (enum compile_figure id = 0; id < FIGURE_COUNT; id++) {
      const struct figure_diff *figure = &diff->figures[id];
      json_array_append_new(figures, json_pack("{ss sb si si}", "title", compile_figures[id].noun,
                                               "is_bytes", id < BYTE_FIGURES, "helped",
                                               figure->effects[EFFECT_HELPED], "hurt",
                                               figure->effects[EFFECT_HURT]));
      for (const struct compile_pair *pair = figure->pairs; pair < figure->pairs + diff->count;
           pair++) {
         json_t *point = point_of[pair->after - profile->compiles];
         if (point)
            json_array_append_new(json_object_get(point, "figures"),
                                  json_pack("[IIs]", (json_int_t)compile_figure(pair->before, id),
                                            (json_int_t)compile_figure(pair->after, id),
                                            effects[pair->effect]));
      }
   }
   return json_pack("{si si si so so}", "count", diff->count, "lost", diff->lost.count, "gained",
                    diff->gained.count, "figures", figures, "points", points);
}
