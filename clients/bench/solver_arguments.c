#include "solver_arguments.h"

#include "axis_weights.h"
#include "support/failure.h"
#include "support/words.h"
#include "verify.h"

#include <string.h>

enum {
    AXES,
    HALVED_AXIS,
    CONVOLVE,
    IN_EXTENTS,
    OUT_EXTENTS,
    IN_FORMAT,
    OUT_FORMAT,
    EXCHANGE_FORMAT,
    SPHERE,
    GHOSTS
};

const char *const solver_flags[] = {
    "--axes",      "--halved-axis", "--convolve",        "--in-extents", "--out-extents",
    "--in-format", "--out-format",  "--exchange-format", "--sphere",     "--ghosts",
    NULL};

static bool parse_axes(solver *s, const char *list)
{
    memset(s->axes, 0, sizeof s->axes);
    for (int axis = 0, choice; list; axis++) {
        if (axis == BFFT_MAX_DIMS)
            return FAIL("--axes takes at most %d", BFFT_MAX_DIMS);
        if (!parse_name(&choice, next_word(&list, ","), axis_names, "--axes"))
            return false;
        s->axes[axis] = (bfft_axis)(BFFT_AXIS_DFT + choice);
    }
    return true;
}

static bool parse_ghosts(solver *s, const char *list)
{
    memset(s->ghosts, 0, sizeof s->ghosts);
    for (int axis = 0; list; axis++) {
        if (axis == BFFT_MAX_DIMS)
            return FAIL("--ghosts takes at most %d", BFFT_MAX_DIMS);
        if (!parse_integer(&s->ghosts[axis], next_word(&list, ",x"), 0, LONGEST, "--ghosts"))
            return false;
    }
    return true;
}

static bool parse_format(solver *s, bfft_side side, const char *list, const char *flag)
{
    const char *const names[] = {format_names[0], format_names[1], format_names[2],
                                 format_names[3], "planar",        NULL};
    for (int choice; list;) {
        if (!parse_name(&choice, next_word(&list, ","), names, flag))
            return false;
        if (choice > STORED_BF16)
            s->planar[side] = true;
        else
            s->formats[side] = (storage)choice;
    }
    return true;
}

bool parse_solver_flag(solver *s, int position, const char *value)
{
    const char *flag = solver_flags[position];
    const bfft_side side =
        position == OUT_EXTENTS || position == OUT_FORMAT ? BFFT_OUTPUT : BFFT_INPUT;
    int choice = 0;
    int64_t number = 0;
    bool ok;
    switch (position) {
    case AXES:
        return parse_axes(s, value);
    case GHOSTS:
        return parse_ghosts(s, value);
    case SPHERE:
        return parse_integer(&s->sphere, whole_word(value), 1, LONGEST_WEIGHED_AXIS, flag);
    case HALVED_AXIS:
        ok = parse_integer(&number, whole_word(value), 0, BFFT_MAX_DIMS - 1, flag);
        s->halved = (int)number + 1;
        return ok;
    case CONVOLVE:
        ok = parse_name(&choice, whole_word(value), multiplier_names, flag);
        s->convolve = (bfft_multiplier)(BFFT_MULTIPLIER_REAL + choice);
        return ok;
    case IN_EXTENTS:
    case OUT_EXTENTS:
        memset(s->extents[side], 0, sizeof s->extents[side]);
        return parse_extents(s->extents[side], &choice, value, LONGEST, "an extent");
    case IN_FORMAT:
    case OUT_FORMAT:
        return parse_format(s, side, value, flag);
    default:
        ok = parse_name(&choice, whole_word(value), format_names, flag);
        s->exchange_format = (storage)choice;
        return ok;
    }
}

static bool check_sphere(const problem *p)
{
    if (p->kind == BFFT_R2R ||
        !(problem_is_listed(p, BFFT_INPUT) || problem_is_listed(p, BFFT_OUTPUT)))
        return FAIL("--sphere needs a side that is a complex spectrum");
    int dfts = 0;
    for (int axis = 0; axis < p->ndim; axis++) {
        if (!problem_transforms(p, axis))
            continue;
        if (problem_axis(p, axis) != BFFT_AXIS_DFT || p->lengths[axis] <= p->solver.sphere)
            return FAIL("--sphere needs DFT axes that are longer than its diameter");
        dfts++;
    }
    for (bfft_side side = BFFT_INPUT; side <= BFFT_OUTPUT; side++)
        if (problem_is_listed(p, side) && p->layouts[side])
            return FAIL("a side that lists the modes of --sphere takes no layout");
    return dfts > 0 || FAIL("--sphere needs a DFT axis");
}

static bool check_round_trip(const problem *p)
{
    if (p->solver.shared && !p->solver.convolve)
        return FAIL("--shared needs --convolve");
    if (problem_coupled_axis(p) >= 0 && p->solver.convolve != BFFT_MULTIPLIER_REAL)
        return FAIL("a coupled axis needs --convolve real");
    for (int axis = p->ndim; axis < BFFT_MAX_DIMS; axis++)
        if (p->solver.ghosts[axis])
            return FAIL("--ghosts takes at most %d numbers, one for each length", p->ndim);
    if (problem_has_ghosts(p) && p->solver.convolve && problem_starts_from_modes(p))
        return FAIL("--ghosts needs a side in real space");
    if (p->halo && (p->solver.sphere || problem_has_ghosts(p)))
        return FAIL("--halo cannot go with --sphere or --ghosts");
    return !p->solver.sphere || check_sphere(p);
}

bool check_solver_flags(const settings *s)
{
    const problem *p = &s->problem;
    if (s->suite && problem_has_solver_flags(p))
        return FAIL(
            "a suite has its own cases, and takes no flags that describe one, such as --axes");
    int counts[3] = {0};
    for (int axis = 0; axis < BFFT_MAX_DIMS; axis++) {
        counts[0] += p->solver.extents[BFFT_INPUT][axis] != 0;
        counts[1] += p->solver.extents[BFFT_OUTPUT][axis] != 0;
        counts[2] += p->solver.axes[axis] != 0;
    }
    for (int side = 0; side < 2; side++)
        if (counts[side] && counts[side] != p->ndim)
            return FAIL("%s needs %d numbers, one for each length, not %d",
                        solver_flags[IN_EXTENTS + side], p->ndim, counts[side]);
    if (counts[2] > 1 && counts[2] != p->ndim)
        return FAIL("--axes needs one kind for all lengths, or %d, not %d", p->ndim, counts[2]);
    if (s->verify && !verify_can_check(p))
        return false;
    if (p->callbacks && (p->solver.formats[BFFT_INPUT] || p->solver.planar[BFFT_INPUT]))
        return FAIL(
            "the callback of --callbacks reads no other format, so it cannot go with --in-format");
    if (s->peer_count && p->solver.convolve == BFFT_MULTIPLIER_COMPLEX)
        return FAIL("peers multiply by reals, so --compare needs --convolve real");
    return check_round_trip(p);
}
