/* The actions for contexts, frames and draws. */
#include "recorder/preload/gl/functions.h"

#include "recorder/hooks/api.h"

enum {
   /* With mesa_glthread, this many of a program's first draws are made to run in their spans. The
    * first few, since immediate mode draws only when something else changes. */
   AWAITED_DRAWS = 4
};

/* The argument that is the context to share with, to make current or to destroy, or 0. */
static uintptr_t
context_argument(const struct gl_call *call)
{
   switch (call->id) {
   case ID_OSMesaMakeCurrent:
   case ID_OSMesaDestroyContext:
      return call->arguments[0];
   case ID_OSMesaCreateContext:
   case ID_OSMesaCreateContextAttribs:
   case ID_eglDestroyContext:
   case ID_glXDestroyContext:
      return call->arguments[1];
   case ID_eglCreateContext:
   case ID_glXCreateContext:
   case ID_glXCreateContextAttribsARB:
   case ID_glXMakeCurrent:
      return call->arguments[2];
   case ID_glXCreateNewContext:
   case ID_eglMakeCurrent:
   case ID_glXMakeContextCurrent:
   case ID_glXMakeCurrentReadSGI:
      return call->arguments[3];
   case ID_OSMesaCreateContextExt:
      return call->arguments[4];
   default:
      return 0;
   }
}

static struct handle *
find_context(const struct gl_call *call)
{
   return irmem_api_find(HANDLE_CONTEXT, NULL, context_argument(call));
}

static void
end_span(const struct gl_call *call)
{
   if (call->has_span)
      irmem_api_end(true);
}

void
gl_before_create_context(struct gl_call *call)
{
   call->subject = irmem_api_create(HANDLE_CONTEXT, find_context(call), STAGE_UNKNOWN);
   if (call->subject && call->id == ID_eglCreateContext)
      call->subject->display = call->arguments[0];
   call->has_span = irmem_api_begin(gl_function_names[call->id], SPAN_CREATE, call->subject);
}

void
gl_after_create_context(struct gl_call *call)
{
   end_span(call);
   if (call->result)
      irmem_api_identify(call->subject, call->result, 0);
   else
      irmem_api_delete(call->subject);
}

void
gl_before_make_current(struct gl_call *call)
{
   (void)call;
}

void
gl_after_make_current(struct gl_call *call)
{
   /* OSMesa's result is one byte, and the others' are 0 or 1. */
   if (!(uint8_t)call->result)
      return;

   struct handle *context = find_context(call);
   if (!context && context_argument(call)) {
      context = irmem_api_create(HANDLE_CONTEXT, NULL, STAGE_UNKNOWN);
      irmem_api_identify(context, context_argument(call), 0);
   }
   irmem_api_make_current(context);
}

void
gl_before_destroy_context(struct gl_call *call)
{
   struct handle *context = find_context(call);

   if (call->id == ID_eglTerminate)
      irmem_api_close_display(call->arguments[0]);
   irmem_api_delete(context);
   /* OSMesa alone does not wait until the context is no longer current. */
   if (call->id == ID_OSMesaDestroyContext && context == irmem_api_current_context())
      irmem_api_make_current(NULL);
   call->has_span = irmem_api_begin(gl_function_names[call->id], SPAN_DELETE, NULL);
}

void
gl_after_destroy_context(struct gl_call *call)
{
   end_span(call);
}

static void
begin_draw(struct gl_call *call, enum draw_kind kind)
{
   struct handle *program = handles_drawing(irmem_api_current_context());

   call->must_wait = program && program->draws < AWAITED_DRAWS;
   if (call->must_wait) {
      program->draws++;
      gl_query(call, QUERY_IS_SHADER, 0, 0, NULL);
   }
   call->has_span = irmem_api_begin_draw(gl_function_names[call->id], kind);
}

void
gl_before_draw(struct gl_call *call)
{
   begin_draw(call, DRAW_NEW);
}

void
gl_after_draw(struct gl_call *call)
{
   if (call->must_wait)
      gl_query(call, QUERY_IS_SHADER, 0, 0, NULL);
   end_span(call);
}

/* Between glBegin and glEnd, a query would be an error. */
void
gl_before_draw_inside(struct gl_call *call)
{
   call->has_span = irmem_api_begin_draw(gl_function_names[call->id], DRAW_NEW);
}

void
gl_after_draw_inside(struct gl_call *call)
{
   end_span(call);
}

void
gl_before_flush(struct gl_call *call)
{
   begin_draw(call, call->id == ID_glFlush || call->id == ID_glFinish ? DRAW_FLUSH : DRAW_CHANGE);
}

void
gl_after_flush(struct gl_call *call)
{
   gl_after_draw(call);
}

void
gl_before_swap(struct gl_call *call)
{
   call->has_span = irmem_api_begin_draw(gl_function_names[call->id], DRAW_FLUSH);
}

void
gl_after_swap(struct gl_call *call)
{
   end_span(call);
   irmem_api_present();
}

/* This first sends off what was drawn with the program before. */
void
gl_before_use(struct gl_call *call)
{
   const uint32_t name = call->arguments[0];
   struct handle *program = irmem_api_find(HANDLE_PROGRAM, irmem_api_current_context(), name);

   begin_draw(call, DRAW_CHANGE);
   if (!name || (program && program->sources && !program->has_failed))
      irmem_api_use_program(program);
}

void
gl_after_use(struct gl_call *call)
{
   gl_after_draw(call);
}
