/* holders-gl SCENE [threaded]: a GL game with one habit, in one context or on four threads.
 * With KEEP_SHADERS set, it does not delete its shaders. */
#include "gl_scene.h"
#include "scenes.h"

#include <irmem/irmem.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
   PROGRAMS = 24,
   RESOURCES = 40,
   FRAMES = 140, /* enough for growth to be judged */
   MOST_THREADS = 4,
};

static pthread_barrier_t frame_barrier;
static void (*scene)(void);

static GLuint
make_program(int variant)
{
   return build(variant, !getenv("KEEP_SHADERS"));
}

static void
end_frame(void)
{
   glFinish();
   if (pthread_barrier_wait(&frame_barrier))
      eglSwapBuffers(display, EGL_NO_SURFACE);
   pthread_barrier_wait(&frame_barrier);
}

/* Links all first, and takes one more into use every few frames. */
static void
scene_warm(void)
{
   GLuint programs[PROGRAMS];

   for (int i = 0; i < PROGRAMS; i++)
      programs[i] = make_program(i);
   for (int frame = 0; frame < FRAMES; frame++) {
      for (int i = 0; i <= frame * PROGRAMS / FRAMES; i++)
         draw(programs[i]);
      end_frame();
   }
}

static void
scene_edit(void)
{
   for (int i = 0; i <= PROGRAMS; i++) {
      draw(make_program(i));
      end_frame();
   }
}

/* Edits as above, and deletes each program some frames after it was replaced. */
static void
scene_queue(void)
{
   enum {
      FRAMES_IN_FLIGHT = 5
   };
   GLuint programs[PROGRAMS];

   for (int i = 0; i < PROGRAMS; i++) {
      draw(programs[i] = make_program(i));
      if (i >= FRAMES_IN_FLIGHT)
         glDeleteProgram(programs[i - FRAMES_IN_FLIGHT]);
      end_frame();
   }
}

/* Sets each program up while a loading screen is on show, and then needs only one. */
static void
scene_later(void)
{
   const GLuint first = make_program(PROGRAMS);

   for (int i = 0; i < PROGRAMS; i++) {
      glUseProgram(make_program(i));
      draw(first);
      end_frame();
   }
}

/* Draws once with each program on a loading screen, and then needs only the last few. */
static void
scene_warming(void)
{
   GLuint programs[PROGRAMS];

   for (int i = 0; i < PROGRAMS; i++) {
      draw(programs[i] = make_program(i));
      end_frame();
   }
   irmem_snapshot("loaded");
   for (int frame = 0; frame < PROGRAMS; frame++) {
      draw(programs[PROGRAMS - 1 - frame % 3]);
      end_frame();
   }
   for (int i = 0; i < PROGRAMS && getenv("DELETE_AT_END"); i++)
      glDeleteProgram(programs[i]);
}

/* Uses each program for a few frames before it is replaced, and goes on after the last edit. */
static void
scene_editing_ends(void)
{
   for (int i = 0; i <= PROGRAMS; i++) {
      const GLuint program = make_program(i);
      for (int frame = 0; frame < (i < PROGRAMS ? 2 : PROGRAMS); frame++) {
         draw(program);
         end_frame();
      }
   }
}

/* Makes each program when it is first seen, and keeps coming back to earlier ones. */
static void
scene_lazy(void)
{
   GLuint programs[PROGRAMS];

   for (int i = 0; i < PROGRAMS; i++) {
      draw(programs[i] = make_program(i));
      end_frame();
      draw(programs[i / 3]);
      end_frame();
   }
}

static GLuint
make_texture(void)
{
   GLuint texture;

   glGenTextures(1, &texture);
   glBindTexture(GL_TEXTURE_2D, texture);
   glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
   glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 64, 64, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
   return texture;
}

static GLuint
make_buffer(void)
{
   GLuint buffer;

   glGenBuffers(1, &buffer);
   glBindBuffer(GL_ARRAY_BUFFER, buffer);
   glBufferData(GL_ARRAY_BUFFER, 10000, NULL, GL_STATIC_DRAW);
   return buffer;
}

static void
scene_streaming(void)
{
   const GLuint program = make_program(0);

   for (int frame = 0; frame < FRAMES; frame++) {
      make_texture();
      make_buffer();
      draw(program);
      end_frame();
   }
}

static char *remarks[FRAMES];

static void
keep_remark(int index)
{
   remarks[index] = calloc(1, 2000);
}

static void
scene_hoarding(void)
{
   const GLuint program = make_program(0);

   for (int frame = 0; frame < FRAMES; frame++) {
      keep_remark(frame);
      draw(program);
      end_frame();
   }
}

/* Keeps as much, but for the programs that it loads. */
static void
scene_loading(void)
{
   for (int i = 0; i < FRAMES; i++) {
      keep_remark(i);
      if (i % 4 == 0)
         make_program(i);
   }
}

/* A driver keeps what it last drew with, so each snapshot follows a draw with something else. */
static void
settle(GLuint program, const char *label)
{
   glBindTexture(GL_TEXTURE_2D, 0);
   glBindBuffer(GL_ARRAY_BUFFER, 0);
   draw(program);
   glFinish();
   irmem_snapshot(label);
}

/* Each snapshot is named after the kind that is deleted next. */
static void
scene_deleting(void)
{
   GLuint shaders[PROGRAMS][2], programs[PROGRAMS], textures[RESOURCES], buffers[RESOURCES];
   const GLuint last = build(PROGRAMS, true);

   draw(last);
   for (int i = 0; i < PROGRAMS; i++) {
      shaders[i][0] = compile(GL_VERTEX_SHADER, vertex_source);
      shaders[i][1] = compile(GL_FRAGMENT_SHADER, fragment_source(i));
      programs[i] = link_shaders(shaders[i][0], shaders[i][1]);
      draw(programs[i]);
      glFinish();
   }
   for (int i = 0; i < RESOURCES; i++) {
      textures[i] = make_texture();
      buffers[i] = make_buffer();
   }

   settle(last, "shader");
   for (int i = 0; i < 2 * PROGRAMS; i++)
      glDeleteShader(shaders[i / 2][i % 2]);
   settle(last, "program");
   for (int i = 0; i < PROGRAMS; i++)
      glDeleteProgram(programs[i]);
   settle(last, "texture");
   glDeleteTextures(RESOURCES, textures);
   settle(last, "buffer");
   glDeleteBuffers(RESOURCES, buffers);
   settle(last, "end");
}

static void *
play(void *unused)
{
   open_context();
   scene();
   if (glGetError() != GL_NO_ERROR)
      errx(1, "there is a GL error");
   return unused;
}

int
main(int argc, char **argv)
{
   static const struct scene scenes[] = {
      {"warm", scene_warm},
      {"edit", scene_edit},
      {"later", scene_later},
      {"hoarding", scene_hoarding},
      {"loading", scene_loading},
      {"queue", scene_queue},
      {"lazy", scene_lazy},
      {"streaming", scene_streaming},
      {"deleting", scene_deleting},
      {"warming", scene_warming},
      {"editing-ends", scene_editing_ends},
      {0},
   };
   const int count = argc > 2 ? MOST_THREADS : 1;
   pthread_t threads[MOST_THREADS];

   scene = scenes_choose(scenes, argv, "threaded")->run;
   pthread_barrier_init(&frame_barrier, NULL, count);
   for (int i = 1; i < count; i++)
      pthread_create(&threads[i], NULL, play, NULL);
   play(NULL);
   for (int i = 1; i < count; i++)
      pthread_join(threads[i], NULL);
   return 0;
}
