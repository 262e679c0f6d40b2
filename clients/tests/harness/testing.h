// What the test files share.
#ifndef BFFT_TESTS_TESTING_H
#define BFFT_TESTS_TESTING_H

#include "harness/handles.h"
#include "harness/random_problem.h"
#include "harness/settings.h"

#include <gtest/gtest.h>

#include <functional>

constexpr Transform forward64 = {BFFT_C2C_FORWARD, BFFT_F64};
constexpr Transform forward32 = {BFFT_C2C_FORWARD, BFFT_F32};
constexpr Transform backward64 = {BFFT_C2C_BACKWARD, BFFT_F64};
constexpr Transform backward32 = {BFFT_C2C_BACKWARD, BFFT_F32};
constexpr Transform r2c64 = {BFFT_R2C, BFFT_F64};
constexpr Transform r2c32 = {BFFT_R2C, BFFT_F32};
constexpr Transform c2r64 = {BFFT_C2R, BFFT_F64};
constexpr Transform c2r32 = {BFFT_C2R, BFFT_F32};

constexpr std::array<Transform, 8> all_transforms = {forward64, forward32, backward64, backward32,
                                                     r2c64,     r2c32,     c2r64,      c2r32};

// On the CPU, all kinds and precisions. On GPUs, where each new kernel takes time to compile, one
// of them, picked by `turn`.
std::vector<Transform> transforms(int64_t turn);
// Those that this processor has.
std::vector<std::string> instruction_sets();
int ranks();

// These are collective, and give every rank the same result.

testing::AssertionResult solves(const Problem &problem, const Group &group = world());
testing::AssertionResult solves(const Problem &problem, const Plan &plan,
                                const Group &group = world());
// Problems from the seed `first` on. It stops at the third that fails.
testing::AssertionResult solves_random(int64_t first, int64_t count, Size size,
                                       const Group &group = world(),
                                       const ProblemMaker &make = random_problem);
// Every rank has this status and one message, which holds all the words. A word that is a number
// matches only a whole number.
testing::AssertionResult refused(const Outcome &outcome, bfft_status status,
                                 const std::vector<std::string> &words,
                                 const Group &group = world());

// The same for a local call that has just returned `got`.
testing::AssertionResult refused(bfft_status got, bfft_status status,
                                 const std::vector<std::string> &words = {});

// The node lines of bfft_plan_describe.
std::vector<std::string> node_lines(const Plan &plan);
int64_t count_containing(const std::vector<std::string> &lines, const std::string &words);

// Runs checks in a child of fork, which has a minute for them. Its failures are printed there.
testing::AssertionResult passes_in_child(const std::function<void()> &checks);

// Sets an environment variable while it lives.
class ScopedVariable
{
public:
    ScopedVariable(const char *name, const char *value);
    ScopedVariable(const ScopedVariable &) = delete;
    ScopedVariable &operator=(const ScopedVariable &) = delete;
    ~ScopedVariable();

private:
    const char *name_;
    std::optional<std::string> earlier_;
};

#endif
