// Runs a problem, and holds the library to the header's promises. All of it is collective, and
// gives every rank the same answer: what is wrong, or nothing.
#ifndef BFFT_TESTS_CHECK_H
#define BFFT_TESTS_CHECK_H

#include "harness/handles.h"

std::string fault_in(const Problem &problem, const Group &group);
// With a plan that the caller made for the problem.
std::string fault_in(const Problem &problem, const Plan &plan, const Group &group);
// The first rank's fault that is not empty.
std::string first_fault(const std::string &mine, const Group &group);

// Makes a crash, or being killed for a hang, print the problem that was running.
void report_problem_on_signals();

#endif
