/* A program that the build runs. It writes the butterflies, and lists of their radices. */
#include "kernels/butterfly.h"
#include "kernels/pass.h"

#include <stdio.h>

#define MAX_SMALL_RADIX 16

static bool has_butterfly(int radix)
{
    for (int factor = 2; radix > MAX_SMALL_RADIX && factor < radix; factor++)
        if (radix % factor == 0)
            return false;
    return true;
}

static void write_radices(bfft_text *text, const char *list, int first, int last)
{
    for (int radix = first; radix <= last; radix++)
        if (has_butterfly(radix))
            bfft_butterfly_write(text, radix);
    bfft_text_add(text, "#define %s(f)", list);
    for (int radix = first; radix <= last; radix++)
        if (has_butterfly(radix))
            bfft_text_add(text, " f(%d)", radix);
    bfft_text_add(text, "\n\n");
}

int main(int argc, char **argv)
{
    bfft_text text = {0};
    write_radices(&text, "BFFT_EACH_SMALL_RADIX", 2, MAX_SMALL_RADIX);
    write_radices(&text, "BFFT_EACH_LARGE_RADIX", MAX_SMALL_RADIX + 1, BFFT_MAX_PRIME_RADIX);
    FILE *file = argc == 2 && !text.failed ? fopen(argv[1], "w") : NULL;
    bool written = file && fwrite(text.data, 1, text.length, file) == text.length;
    if (file && fclose(file) != 0)
        written = false;
    bfft_text_free(&text);
    if (!written)
        (void)fputs("could not write the butterflies; the one argument names the file\n", stderr);
    return written ? 0 : 1;
}
