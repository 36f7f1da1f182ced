/* spare-room CASE: 400 blocks from one line of code.
 *
 *    rgb, alpha   Planes of images, of which three in four are filled, or one.
 *    reserved     Arrays of all sizes, which have room for four times their items.
 *    sparse       Tables of all sizes, with an entry at each end.
 */
#include <stdlib.h>
#include <string.h>

enum {
   BLOCKS = 400,
   PLANE_BYTES = 64 << 10,
   ITEM_BYTES = 256,
};

static char *volatile blocks[BLOCKS];

int
main(int argc, char **argv)
{
   const char *chosen = argc > 1 ? argv[1] : "";
   const int is_alpha = strstr(chosen, "alpha") != NULL;

   for (size_t i = 0; i < BLOCKS; i++) {
      const size_t used = (i + 1) * ITEM_BYTES;
      char *block = blocks[i] = malloc(is_alpha || strstr(chosen, "rgb") ? PLANE_BYTES : 4 * used);
      if (strstr(chosen, "reserved"))
         memset(block, 1, used);
      else if (strstr(chosen, "sparse"))
         block[0] = block[4 * used - 1] = 1;
      else if ((i % 4 == 3) == is_alpha)
         memset(block, 1, PLANE_BYTES);
   }
   for (size_t i = 0; strstr(chosen, "freed") && i < BLOCKS; i++)
      free(blocks[i]);
   return 0;
}
