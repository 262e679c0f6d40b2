// What the tests of the planner share.
#ifndef BFFT_TESTS_PLANNING_H
#define BFFT_TESTS_PLANNING_H

#include "harness/testing.h"
#include "internal/job.h"

// The graphs keep the design's rules and the bound on memory, and give the right values.
testing::AssertionResult plans_fit(const Problem &problem, int ranks, const Machine &machine,
                                   bool with_values = true);
// Spreads each rank's bricks, and entries of its devices, over three make-believe GPUs.
Problem on_gpus(Problem problem);
// Each seed also picks a number of ranks and a machine. They get a share of the count of problems.
void expect_random_jobs_fit(const ProblemMaker &make, Size size, int64_t divisor);
bool has_choice(const Job &job, const char *words);
// Job::exchange_count, of graphs that keep the design's rules.
int exchanges(const Problem &problem, int ranks);

#endif
