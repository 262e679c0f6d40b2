#include "arguments.h"

#include "peers/peer.h"
#include "solver_arguments.h"
#include "suites.h"
#include "support/failure.h"
#include "support/words.h"
#include "team.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char usage[] =
    "Usage: brickfft-bench SIZE [options]\n"
    "       brickfft-bench --suite NAME [options]\n"
    "       brickfft-bench --info\n"
    "Times a transform, alone or under mpirun. SIZE has the lengths in C order, as\n"
    "256x256x128, 256,256,128 or 256 256 128.\n"
    "\n"
    "  --kind K             c2c (default), c2c-backward, r2c, c2r or r2r\n"
    "  --precision P        f32 or f64 (default)\n"
    "  --batch N            N transforms, along a new first axis\n"
    "  --in-place\n"
    "  --in-layout L        same (default), slabs, pencils, blocks, fastest,\n"
    "                       fastest-c-order, or a grid with the parts of each axis, as 2x4x1\n"
    "  --out-layout L       any of those, or replicated\n"
    "  --devices LIST       a brick on each, such as cuda:0,cuda:1,cpu or hip:0\n"
    "  --callbacks          multiply the input by a table, in a load callback\n"
    "  --halo N             N unused elements on each side of BrickFFT's bricks\n"
    "  --misalign BYTES     start BrickFFT's arrays this far past a cache line\n"
    "  --axes LIST          dft, batch, coupled, dct1 to dct4 or dst1 to dst4: one, or one each\n"
    "  --halved-axis N      of r2c and c2r, counted from 0\n"
    "  --convolve M         transform, multiply by a real or complex table, and back\n"
    "  --shared             one table for all entries of the batch axes\n"
    "  --sphere D           a spectrum lists only the modes in a sphere of diameter D\n"
    "  --ghosts LIST        ghost cells above each box in real space, such as 3,3,0\n"
    "  --in-extents SIZE    an input that is smaller than the transform; also --out-extents\n"
    "  --in-format F        f32, f16, bf16, planar, or such as f16,planar; also --out-format\n"
    "  --exchange-format F  f32, f16 or bf16\n"
    "  --option NAME=VALUE  an option of the library; may be repeated\n"
    "  --verify             check the result; the exit status is 1 if it is wrong\n"
    "  --compare LIST       time fftw, mkl, cufft, spfft or plain (BrickFFT, not fused);\n"
    "                       of several, such as fftw,mkl, the fastest gives the ratio\n"
    "  --wisdom FOLDER      keep FFTW's plans there, so that later runs start quickly\n"
    "  --sweep exchange     time every transport, with the phases side by side\n"
    "  --sweep NAME=A,B     the same for these values of any option\n"
    "  --trace FILE         write a timeline of all ranks, for Perfetto\n"
    "  --compile-for ARCH   only compile and list the kernels, for sm_90, gfx90a, ...\n"
    "  --suite NAME         gpu, gpu-callbacks, gpu-long, gpu-convolutions,\n"
    "                       distributed, distributed-small, sparse, mesh, nd, 1d,\n"
    "                       small, shapes, lengths or cubes; --kind and --precision narrow it\n"
    "  --only TEXT          only the cases of a suite that have TEXT in their name;\n"
    "                       'A|B' keeps those that have either\n"
    "  --rounds N           timed turns of each library (default 9)\n"
    "  --describe           print the plan\n"
    "  --json               print JSON\n"
    "  --info               only print what a bug report needs to say of this machine\n";

typedef struct parser {
    settings *settings;
    int64_t batch;
} parser;

static bool parse_layout(problem *p, bfft_side side, const char *text, const char *flag)
{
    int64_t parts[BFFT_MAX_DIMS] = {0};
    int count = 0, choice = BFFT_LAYOUT_BLOCKS;
    if (isdigit((unsigned char)text[strspn(text, " ")])
            ? !parse_extents(parts, &count, text, INT_MAX, "a grid's count of parts")
            : !parse_name(&choice, whole_word(text), layout_names, flag))
        return false;
    p->layouts[side] = (bfft_layout)choice;
    for (int axis = 0; axis < BFFT_MAX_DIMS; axis++)
        p->grids[side][axis] = (int)parts[axis];
    return true;
}

static bool copy_word(char *to, size_t size, word w)
{
    return w.length > 0 && snprintf(to, size, "%.*s", (int)w.length, w.text) < (int)size;
}

static bool parse_sweep(sweep *sw, const char *text)
{
    const char *list = text;
    bool ok = copy_word(sw->name, sizeof sw->name, next_word(&list, "="));
    if (!list && strcasecmp(sw->name, "exchange") == 0)
        list = "auto,p2p,alltoall,get,shared,nccl,ucc,ucc_onesided";
    for (sw->count = 0; ok && list; sw->count++)
        ok = sw->count < MAX_SWEEP &&
             copy_word(sw->values[sw->count], sizeof *sw->values, next_word(&list, ","));
    return (ok && sw->count > 0) ||
           FAIL("--sweep takes exchange, or NAME=A,B,... with up to %d values, not '%s'", MAX_SWEEP,
                text);
}

static bool parse_devices(settings *s, const char *list)
{
    for (s->device_count = 0; list; s->device_count++) {
        if (s->device_count == MAX_DEVICES)
            return FAIL("--devices takes at most %d", MAX_DEVICES);
        if (!parse_device(&s->devices[s->device_count], next_word(&list, ",")))
            return false;
    }
    return true;
}

static bool parse_option(settings *s, const char *text)
{
    const char *value = text;
    const word name = next_word(&value, "=");
    if (!value || name.length == 0 || name.length >= sizeof s->options->name)
        return FAIL("--option takes NAME=VALUE, not '%s'", text);
    if (s->option_count == MAX_OPTIONS)
        return FAIL("--option may be given at most %d times", MAX_OPTIONS);
    option *o = &s->options[s->option_count++];
    memcpy(o->name, name.text, name.length);
    o->value = value;
    return true;
}

static bool parse_peers(settings *s, const char *list)
{
    const peer *const peers[] = {&fftw_peer, &mkl_peer, &cufft_peer, &spfft_peer, &plain_peer};
    const char *const names[] = {fftw_peer.name,  mkl_peer.name,   cufft_peer.name,
                                 spfft_peer.name, plain_peer.name, NULL};
    for (s->peer_count = 0; list;) {
        int choice;
        if (!parse_name(&choice, next_word(&list, ","), names, "--compare"))
            return false;
        for (int i = 0; i < s->peer_count; i++)
            if (s->peers[i] == peers[choice] || s->peers[i]->backend != peers[choice]->backend)
                return FAIL("--compare takes different peers that run on one kind of device");
        if (s->peer_count == MAX_PEERS)
            return FAIL("--compare takes at most %d peers", MAX_PEERS);
        s->peers[s->peer_count++] = peers[choice];
    }
    return true;
}

typedef enum valued {
    KIND,
    PRECISION,
    BATCH,
    IN_LAYOUT,
    OUT_LAYOUT,
    DEVICES,
    OPTION,
    COMPARE,
    COMPILE_FOR,
    SUITE,
    ONLY,
    ROUNDS,
    SWEEP,
    TRACE,
    HALO,
    MISALIGN,
    WISDOM
} valued;

static const char *const valued_names[] = {
    "--kind",   "--precision", "--batch",       "--in-layout", "--out-layout", "--devices",
    "--option", "--compare",   "--compile-for", "--suite",     "--only",       "--rounds",
    "--sweep",  "--trace",     "--halo",        "--misalign",  "--wisdom",     NULL};

static bool parse_value(parser *in, valued which, const char *value)
{
    settings *s = in->settings;
    const char *name = valued_names[which];
    const word w = whole_word(value);
    int choice = 0;
    int64_t number = 0;
    bool ok = true;
    switch (which) {
    case KIND:
        ok = s->kind_given = parse_name(&choice, w, kind_names, name);
        s->problem.kind = (bfft_kind)choice;
        break;
    case PRECISION:
        ok = s->precision_given = parse_name(&choice, w, precision_names, name);
        s->problem.precision = (bfft_precision)choice;
        break;
    case IN_LAYOUT:
    case OUT_LAYOUT:
        return parse_layout(&s->problem, which == IN_LAYOUT ? BFFT_INPUT : BFFT_OUTPUT, value,
                            name);
    case SUITE:
        ok = parse_name(&choice, w, suite_names, name);
        s->suite = suite_names[choice];
        break;
    case ROUNDS:
        ok = parse_integer(&number, w, 1, MAX_ROUNDS, name);
        s->rounds = (int)number;
        break;
    case COMPILE_FOR:
        s->compile_for = value;
        break;
    case ONLY:
        s->only = value;
        break;
    case TRACE:
        s->trace = value;
        break;
    case WISDOM:
        s->wisdom = value;
        break;
    case SWEEP:
        return parse_sweep(&s->sweep, value);
    case HALO:
        return parse_integer(&s->problem.halo, w, 0, 1024, name);
    case MISALIGN:
        return parse_integer(&s->problem.misalignment, w, 0, 63, name);
    case BATCH:
        return parse_integer(&in->batch, w, 1, LONGEST, name);
    case DEVICES:
        return parse_devices(s, value);
    case OPTION:
        return parse_option(s, value);
    case COMPARE:
        return parse_peers(s, value);
    }
    return ok;
}

static bool *find_switch(settings *s, const char *name)
{
    const struct {
        const char *name;
        bool *value;
    } switches[] = {{"--in-place", &s->problem.in_place},
                    {"--callbacks", &s->problem.callbacks},
                    {"--shared", &s->problem.solver.shared},
                    {"--verify", &s->verify},
                    {"--describe", &s->describe},
                    {"--json", &s->json},
                    {"--info", &s->info},
                    {"--help", &s->help},
                    {"-h", &s->help}};
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++)
        if (strcmp(name, switches[i].name) == 0)
            return switches[i].value;
    return NULL;
}

/* Consumes argv[*at], and its value if that is the next argument. */
static bool parse_argument(parser *in, char **argv, int *at)
{
    const char *text = argv[*at], *value = text;
    bool *on = find_switch(in->settings, text);
    if (on) {
        *on = true;
        return true;
    }
    if (text[0] != '-' || isdigit((unsigned char)text[1]))
        return parse_extents(in->settings->problem.lengths, &in->settings->problem.ndim, text,
                             LONGEST, "a length");
    int which;
    const word name = next_word(&value, "=");
    const bool for_solvers = parse_name(&which, name, solver_flags, "an argument");
    if (!for_solvers && !parse_name(&which, name, valued_names, "an argument"))
        return FAIL("unknown argument '%s'", text);
    if (!value)
        value = argv[++*at];
    if (!value)
        return FAIL("%s needs a value", text);
    return for_solvers ? parse_solver_flag(&in->settings->problem.solver, which, value)
                       : parse_value(in, (valued)which, value);
}

int given_threads(const settings *s)
{
    const char *value = getenv("BFFT_THREADS");
    for (int i = 0; i < s->option_count; i++)
        if (strcasecmp(s->options[i].name, "threads") == 0)
            value = s->options[i].value;
    if (!value)
        return 0;
    char *end;
    const long threads = strtol(value, &end, 10);
    return end[strspn(end, " \t")] == '\0' && threads > 0 && threads < 1 << 16 ? (int)threads : 0;
}

static bfft_backend default_backend(const settings *s)
{
    if (s->compile_for)
        return strncasecmp(s->compile_for, "gfx", 3) == 0 ? BFFT_HIP : BFFT_CUDA;
    if (s->peer_count)
        return s->peers[0]->backend;
    return s->suite && suite_is_for_gpus(s->suite) ? BFFT_CUDA : BFFT_CPU;
}

static bool check_layouts(const settings *s, int axes)
{
    const problem *p = &s->problem;
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++) {
        int count = 0;
        while (count < BFFT_MAX_DIMS && p->grids[side][count])
            count++;
        if (count && count != axes)
            return FAIL("a grid needs %d counts, one for each axis and first for a batch, not %d",
                        axes, count);
    }
    if (p->halo &&
        (p->layouts[BFFT_INPUT] || p->layouts[BFFT_OUTPUT] || s->device_count * team_size() > 1))
        return FAIL("--halo is for one brick, with no layout");
    if (s->peer_count && p->layouts[BFFT_OUTPUT] == BFFT_LAYOUT_REPLICATED)
        return FAIL("no peer replicates its output, so --compare cannot go with that layout");
    return true;
}

static bool compares_with(const settings *s, const peer *wanted)
{
    for (int i = 0; i < s->peer_count; i++)
        if (s->peers[i] == wanted)
            return true;
    return false;
}

static bool check_combination(const settings *s, int64_t batch)
{
    const problem *p = &s->problem;
    if (s->suite && (p->ndim || batch > 1 || p->layouts[BFFT_INPUT] || p->layouts[BFFT_OUTPUT]))
        return FAIL("a suite has its own sizes, batches and layouts");
    if (!s->suite && !p->ndim)
        return FAIL("give a size, such as 256x256x256, or a suite");
    if (!s->suite && s->only)
        return FAIL("--only needs --suite");
    if (s->wisdom && !compares_with(s, &fftw_peer))
        return FAIL("--wisdom needs --compare fftw");
    if (batch > 1 && p->ndim == BFFT_MAX_DIMS)
        return FAIL("with --batch, a size has at most %d lengths", BFFT_MAX_DIMS - 1);
    if ((s->sweep.count || s->trace) && (s->suite || s->compile_for))
        return FAIL("--sweep and --trace run one size, with no --suite or --compile-for");
    if (s->sweep.count && (s->trace || s->peer_count))
        return FAIL("--sweep cannot go with --trace or --compare");
    if (s->sweep.count && s->option_count == MAX_OPTIONS)
        return FAIL("with --sweep, --option may be given at most %d times", MAX_OPTIONS - 1);
    if (s->compile_for && (s->verify || s->peer_count))
        return FAIL("--compile-for runs nothing, so it cannot go with --verify or --compare");
    if (s->peer_count && s->peers[0]->backend != s->devices[0].backend)
        return FAIL("--compare %s needs %s as the first of --devices", s->peers[0]->name,
                    backend_names[s->peers[0]->backend]);
    return check_layouts(s, p->ndim + (batch > 1)) && check_solver_flags(s);
}

bool parse_arguments(settings *s, int argc, char **argv)
{
    *s = (settings){.problem = {.kind = BFFT_C2C_FORWARD, .precision = BFFT_F64}, .rounds = 9};
    parser in = {s, 1};
    for (int at = 1; at < argc; at++)
        if (!parse_argument(&in, argv, &at))
            return false;
    if (s->info && s->json)
        return FAIL("--info prints only text");
    if (s->help || s->info)
        return true;
    if (s->device_count == 0)
        s->devices[s->device_count++] = (bfft_device){default_backend(s), 0};
    if (!check_combination(s, in.batch))
        return false;
    problem_add_batch(&s->problem, in.batch);
    s->problem.threads = given_threads(s);
    return true;
}
