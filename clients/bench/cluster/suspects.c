#include "cluster/suspects.h"

#include "projection.h"
#include "subject.h"
#include "support/failure.h"
#include "support/text.h"
#include "team.h"
#include "verify.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 24 };

static bool project_output(projection *own, const contender *c)
{
    bool ok = true;
    for (int i = 0; ok && i < c->count[BFFT_OUTPUT]; i++) {
        const array *a = &c->arrays[BFFT_OUTPUT][i];
        void *host = allocate((size_t)a->bytes, 1);
        ok = device_download(a->device, host, a->data, a->bytes);
        projection_add(own, c->problem, BFFT_OUTPUT, a, NULL, host);
        free(host);
    }
    return team_agree(ok);
}

static bool have_same_boxes(const contender *a, const contender *b)
{
    bool same = a->count[BFFT_OUTPUT] == b->count[BFFT_OUTPUT];
    for (int i = 0; same && i < a->count[BFFT_OUTPUT]; i++) {
        const bfft_brick *x = &a->arrays[BFFT_OUTPUT][i].brick,
                         *y = &b->arrays[BFFT_OUTPUT][i].brick;
        same = memcmp(x->lower, y->lower, sizeof x->lower) == 0 &&
               memcmp(x->upper, y->upper, sizeof x->upper) == 0;
    }
    return team_agree(same);
}

/* The reference counts only if it passes the verification itself. */
static bool project_reference(projection *own, const contender *c, const char *transport)
{
    static settings plain;
    plain = *c->settings;
    for (int i = 0; i < plain.device_count; i++)
        plain.devices[i] = (bfft_device){BFFT_CPU, 0};
    plain.user_work = false;
    plain.options[0] = (option){"exchange", transport};
    plain.options[1] = (option){"effort", "estimate"};
    plain.option_count = 2;

    contender *reference = allocate(1, sizeof *reference);
    *reference = (contender){.settings = &plain, .problem = c->problem, .threads = 1};
    double error;
    const bool ok = subject_create(reference, &plain, NULL) && have_same_boxes(c, reference) &&
                    verify(&error, reference) && error <= verify_tolerance(c->problem) &&
                    project_output(own, reference);
    contender_destroy(reference);
    free(reference);
    return ok;
}

suspects find_suspects(const contender *c)
{
    suspects found = {""};
    projection own = {0}, right = {0};
    /* The fault may lie in the first transport itself. */
    if (team_size() == 1 || !project_output(&own, c) ||
        !(project_reference(&right, c, "p2p") || project_reference(&right, c, "alltoall")))
        return found;
    memcpy(right.sums[BFFT_INPUT], own.sums[BFFT_OUTPUT], sizeof own.sums[BFFT_OUTPUT]);
    const bool is_wrong =
        right.output_energy > 0 && !(projection_error(&right) <= 2 * verify_tolerance(c->problem));

    long double *wrong = allocate((size_t)team_size(), sizeof *wrong);
    wrong[team_rank()] = is_wrong;
    team_sum(wrong, team_size());
    char list[sizeof found.text - 32] = "";
    int count = 0;
    for (int rank = 0; rank < team_size(); rank++)
        if (wrong[rank] > 0 && count++ < MOST_NAMED)
            APPEND(list, "%s %d", count > 1 ? "," : "", rank);
    free(wrong);
    if (count)
        APPEND(found.text, " on rank%s%s%s", count > 1 ? "s" : "", list,
               count > MOST_NAMED ? " and more" : "");
    return found;
}
