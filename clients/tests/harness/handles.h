// Owners of the library's objects.
#ifndef BFFT_TESTS_HANDLES_H
#define BFFT_TESTS_HANDLES_H

#include "harness/group.h"
#include "harness/problem.h"

#include <memory>

struct Destroy {
    void operator()(bfft_desc *desc) const;
    void operator()(bfft_plan *plan) const;
    void operator()(bfft_exec *exec) const;
};

using Desc = std::unique_ptr<bfft_desc, Destroy>;
using Plan = std::unique_ptr<bfft_plan, Destroy>;
using Exec = std::unique_ptr<bfft_exec, Destroy>;

// A status, with its message.
struct Outcome {
    bfft_status status;
    std::string message;
};

Outcome outcome_of(bfft_status status);
std::string to_string(const Outcome &outcome);
// Throws, unless the status is BFFT_OK. So do the functions below that return a handle.
void require(bfft_status status, const char *call);

// One of all ranks' lists. It points into the problem.
bfft_list list_for(const Problem &problem, bfft_side side, size_t number);
// This rank's description of the problem.
Desc make_desc(const Problem &problem, const Group &group = world());
Plan make_plan(const Desc &desc);
Plan make_plan(const Problem &problem, const Group &group = world());
Exec make_exec(const Plan &plan);
// The first failure on the way from the problem to a plan.
Outcome try_planning(const Problem &problem, const Group &group = world());

std::vector<bfft_brick> local_bricks(const Plan &plan, bfft_side side);
// Collective.
Tiling all_bricks(const Plan &plan, bfft_side side, const Group &group = world());

#endif
