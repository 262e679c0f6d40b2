/* Writes the loads and stores of segments that are narrow or planar. The conversions work on the
 * bits, so that they need no vendor's header, and round just as the CPU's do. */
#include "kernels/gpu/writer.h"

#define FORM_COUNT (2 * (BFFT_STORAGE_BF16 + 1))
#define PLANAR_FORMS 0xaaU /* a bit for each odd form */

static const char *const types[] = {"bfft_real", "float", "unsigned short", "unsigned short"};

/* Each format has two function bodies. The first widens x, and the second narrows it. */
static const char *const conversions[][2] = {
    {"    return x;\n", "    return x;\n"},
    {"    return x;\n", "    return (float)x;\n"},
    {"    const unsigned m = x & 0x7fffu;\n"
     "    unsigned bits = (m << 13) + (112u << 23);\n"
     "    bits = m >= 0x7c00u ? bits | 0x7f800000u : bits;\n"
     "    bits = m < 0x400u ? bfft_bits((float)m * (1.0f / 16777216)) : bits;\n"
     "    return bfft_float(bits | (x & 0x8000u) << 16);\n",
     "    const unsigned m = bfft_bits(x) & 0x7fffffffu;\n"
     "    unsigned half = (m - (112u << 23) + 0xfffu + (m >> 13 & 1)) >> 13;\n"
     "    half = m < 113u << 23 ? bfft_bits(bfft_float(m) + 0.5f) - 0x3f000000u : half;\n"
     "    half = m > 0x7f800000u ? 0x7e00u : m >= 143u << 23 ? 0x7c00u : half;\n"
     "    return (unsigned short)(half | (bfft_bits(x) >> 16 & 0x8000u));\n"},
    {"    return bfft_float((unsigned)x << 16);\n",
     "    const unsigned bits = bfft_bits(x);\n"
     "    return (unsigned short)((bits & 0x7fffffffu) > 0x7f800000u ? bits >> 16 | 0x40u\n"
     "                            : (bits + 0x7fffu + (bits >> 16 & 1)) >> 16);\n"}};

/* Gives a bit for each form that a view's segments have, in any pass of the launch. */
static unsigned forms_in(const bfft_launch *launch, int side)
{
    unsigned forms = 0;
    for (int k = 0; k < launch->count; k++) {
        const bfft_view *view = &launch->passes[k]->views[side];
        for (int i = 0; i < view->segment_count; i++)
            forms |= 1U << bfft_form_of(&view->segments[i]);
    }
    return forms;
}

void bfft_forms_write_functions(bfft_writer *w)
{
    unsigned forms = forms_in(w->launch, BFFT_INPUT) | forms_in(w->launch, BFFT_OUTPUT);
    if (forms == 1)
        return;
    BFFT_FUNCTIONS(w, "typedef union bfft_both {\n"
                      "    float value;\n"
                      "    unsigned bits;\n"
                      "} bfft_both;\n"
                      "BFFT_INLINE unsigned bfft_bits(float x)\n"
                      "{\n"
                      "    bfft_both u;\n"
                      "    u.value = x;\n"
                      "    return u.bits;\n"
                      "}\n"
                      "BFFT_INLINE float bfft_float(unsigned x)\n"
                      "{\n"
                      "    bfft_both u;\n"
                      "    u.bits = x;\n"
                      "    return u.value;\n"
                      "}\n");
    for (int format = 0; format <= BFFT_STORAGE_BF16; format++) {
        if (!(forms >> 2 * format & 3))
            continue;
        const char *type = types[format];
        BFFT_FUNCTIONS(w,
                       "typedef %s bfft_part%d;\n"
                       "typedef struct __attribute__((aligned(2 * sizeof(%s)))) bfft_parts%d {\n"
                       "    %s re, im;\n"
                       "} bfft_parts%d;\n",
                       type, format, type, format, type, format);
        BFFT_FUNCTIONS(w,
                       "BFFT_INLINE bfft_real bfft_widen%d(%s x)\n"
                       "{\n"
                       "%s}\n"
                       "BFFT_INLINE %s bfft_narrow%d(bfft_real x)\n"
                       "{\n"
                       "%s}\n",
                       format, type, conversions[format][0], type, format, conversions[format][1]);
    }
}

static void write_part_move(bfft_writer *w, bool stores, int format, const char *buffer,
                            const char *part)
{
    if (stores)
        BFFT_FUNCTIONS(
            w, "            BFFT_STORE((bfft_part%d *)%s + at.offset, bfft_narrow%d(v.%s));\n",
            format, buffer, format, part);
    else
        BFFT_FUNCTIONS(
            w, "            v.%s = bfft_widen%d(BFFT_LOAD((const bfft_part%d *)%s + at.offset));\n",
            part, format, format, buffer);
}

static void write_interleaved_move(bfft_writer *w, bool stores, int format)
{
    if (stores)
        BFFT_FUNCTIONS(
            w,
            "            const bfft_parts%d z = {bfft_narrow%d(v.re), bfft_narrow%d(v.im)};\n"
            "            BFFT_STORE((bfft_parts%d *)at.address + at.offset, z);\n",
            format, format, format, format);
    else
        BFFT_FUNCTIONS(
            w,
            "            const bfft_parts%d z = BFFT_LOAD((const bfft_parts%d *)at.address + at.offset);\n"
            "            v = bfft_make(bfft_widen%d(z.re), bfft_widen%d(z.im));\n",
            format, format, format, format);
}

void bfft_forms_add_arguments(bfft_writer *w, int side)
{
    const bfft_view *view = &w->pass->views[side];
    if (!(forms_in(w->launch, side) & PLANAR_FORMS))
        return;
    int i = 0;
    while (i + 1 < view->segment_count && !view->segments[i].imaginary)
        i++;
    bfft_text_add(&w->members, "    void *imaginary%d;\n", side);
    bfft_writer_add_word(
        w, (bfft_word){.kind = BFFT_WORD_BUFFER, .buffer = view->segments[i].imaginary});
}

void bfft_forms_write_move(bfft_writer *w, int side, bool stores)
{
    const bfft_view *view = &w->pass->views[side];
    unsigned forms = forms_in(w->launch, side);
    for (int form = 0; form < FORM_COUNT; form++) {
        if (!(forms >> form & 1))
            continue;
        if (forms == 1U << form)
            BFFT_FUNCTIONS(w, "        {\n");
        else
            BFFT_FUNCTIONS(w, "        if (at.form == %d) {\n", form);
        if (view->real || form % 2)
            write_part_move(w, stores, form / 2, "at.address", "re");
        else
            write_interleaved_move(w, stores, form / 2);
        if (form % 2)
            write_part_move(w, stores, form / 2, side ? "a->imaginary1" : "a->imaginary0", "im");
        BFFT_FUNCTIONS(w, "        }\n");
    }
}
