// Options, by call and from the environment, and what a plan tells of itself.
#include "harness/testing.h"

#include <algorithm>

namespace
{

Problem cube()
{
    return {forward64, {24, 24, 24}};
}

std::string printed_by_planning(const Problem &problem)
{
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const Outcome outcome = try_planning(problem);
    std::string errors = testing::internal::GetCapturedStderr();
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
    EXPECT_EQ(outcome.status, BFFT_OK) << outcome.message;
    return errors;
}

std::vector<std::string> description_of(const Problem &problem)
{
    return {bfft_plan_describe(make_plan(problem).get())};
}

double seconds_in_phases(const Plan &plan)
{
    double total = 0;
    EXPECT_GT(bfft_plan_phase_count(plan.get()), 0);
    for (int phase = 0; phase < bfft_plan_phase_count(plan.get()); phase++) {
        const char *name = nullptr;
        double seconds = -1;
        EXPECT_EQ(bfft_plan_get_phase(plan.get(), phase, &name, &seconds), BFFT_OK);
        EXPECT_TRUE(name != nullptr && name[0] != '\0' && seconds >= 0);
        total += seconds;
    }
    return total;
}

} // namespace

TEST(Options, EveryValueIsAcceptedInAnyCase)
{
    const std::pair<const char *, const char *> options[] = {
        {"threads", "auto"},   {"THREADS", " 2 "},     {"isa", "Auto"},
        {" Isa ", "BASELINE"}, {"check", "all"},       {"check", "LOCAL"},
        {"exchange", "auto"},  {"exchange", "P2p"},    {"exchange", " Shared, GET,p2p"},
        {"chunks", "16"},      {"memory", "LOW"},      {"share_ranks", "2"},
        {"gpu_aware", "off"},  {"effort", "Estimate"}, {"log", "none"},
        {"timing", "off"},     {"timing", "ON"},       {"peer", "auto"},
        {"peer", "copy"},      {"peer", "staged"},     {"compile_for", "none"}};
    for (const auto &[name, value] : options)
        EXPECT_TRUE(solves(cube().with_option(name, value).with_executions(1)));
}

TEST(Options, UnknownNamesAndValuesAreRefused)
{
    const Desc desc = make_desc(cube());
    EXPECT_TRUE(refused(bfft_desc_set_option(desc.get(), "thread", "2"), BFFT_ERR_ARGUMENT,
                        {"thread", "threads"}));
    EXPECT_TRUE(refused(bfft_desc_set_option(desc.get(), "isa", "mmx"), BFFT_ERR_ARGUMENT,
                        {"isa", "mmx", "baseline"}));
    for (const char *value : {"0", "-1", "2x", "1.5", "", "99999999999999999999", "2 2"})
        EXPECT_TRUE(refused(bfft_desc_set_option(desc.get(), "threads", value), BFFT_ERR_ARGUMENT,
                            {"threads"}))
            << value;
    EXPECT_TRUE(refused(bfft_desc_set_option(desc.get(), "compile_for", "sm_9"), BFFT_ERR_ARGUMENT,
                        {"compile_for", "sm_9"}));
    for (const char *value : {"p2p,pigeon", ",", "p2pget"})
        EXPECT_TRUE(refused(bfft_desc_set_option(desc.get(), "exchange", value), BFFT_ERR_ARGUMENT,
                            {value, "alltoall"}));
    EXPECT_TRUE(
        refused(bfft_desc_set_option(desc.get(), "chunks", "1000"), BFFT_ERR_ARGUMENT, {"1000"}));
    EXPECT_TRUE(refused(bfft_desc_set_option(desc.get(), nullptr, "1"), BFFT_ERR_ARGUMENT));
    EXPECT_TRUE(refused(bfft_desc_set_option(desc.get(), "log", nullptr), BFFT_ERR_ARGUMENT));
    EXPECT_TRUE(solves(cube(), make_plan(desc)));
}

TEST(Options, EveryOptionIsReadFromTheEnvironment)
{
    for (const char *name :
         {"BFFT_THREADS", "BFFT_ISA", "BFFT_CHECK", "BFFT_EXCHANGE", "BFFT_CHUNKS", "BFFT_MEMORY",
          "BFFT_SHARE_RANKS", "BFFT_GPU_AWARE", "BFFT_EFFORT", "BFFT_LOG", "BFFT_TIMING",
          "BFFT_PEER", "BFFT_VIRTUAL_DEVICES", "BFFT_COMPILE_FOR"}) {
        const ScopedVariable variable(name, "nonsense");
        EXPECT_TRUE(refused(try_planning(cube()), BFFT_ERR_ARGUMENT, {name, "nonsense"}));
    }
}

TEST(Options, LogPrintsThePlanAndTheCallWins)
{
    EXPECT_EQ(printed_by_planning(cube()), "");
    const std::string description = description_of(cube())[0];
    EXPECT_NE(printed_by_planning(cube().with_option("log", "plan")).find(description),
              std::string::npos);
    const ScopedVariable log("BFFT_LOG", " Plan ");
    EXPECT_NE(printed_by_planning(cube()).find(description), std::string::npos);
    EXPECT_EQ(printed_by_planning(cube().with_option("log", "none")), "");
}

TEST(Options, InstructionSetIsTheWidestUnlessForced)
{
    const std::vector<std::string> present = instruction_sets();
    EXPECT_EQ(count_containing(description_of(cube().with_option("isa", "auto")), present.back()),
              1);
    for (const std::string isa : {"baseline", "avx2", "avx512"}) {
        const Problem problem = cube().with_option("isa", isa);
        if (std::find(present.begin(), present.end(), isa) != present.end())
            EXPECT_EQ(count_containing(description_of(problem), isa), 1);
        else
            EXPECT_TRUE(refused(try_planning(problem), BFFT_ERR_UNSUPPORTED, {isa}));
    }
}

TEST(Options, InverseKeepsThem)
{
    bfft_desc *desc = nullptr;
    const Plan plan = make_plan(cube().with_option("isa", "baseline"));
    ASSERT_EQ(bfft_desc_create_inverse(&desc, plan.get()), BFFT_OK);
    EXPECT_EQ(count_containing({bfft_plan_describe(make_plan(Desc(desc)).get())}, "baseline"), 1);
}

TEST(Options, PhasesAreTimedOnlyOnRequest)
{
    for (const bool timed : {false, true}) {
        const Problem problem = cube().on_devices(2, 1).with_option("timing", timed ? "on" : "off");
        const Plan plan = make_plan(problem);
        EXPECT_EQ(seconds_in_phases(plan), 0);
        EXPECT_TRUE(solves(problem, plan));
        EXPECT_EQ(seconds_in_phases(plan) > 0, timed);
    }
}

TEST(Options, DescriptionMarksTheFirstLoadAndTheLastStore)
{
    const std::vector<std::string> nodes =
        node_lines(make_plan(Problem(forward64, {5, 6, 7, 8, 9})));
    ASSERT_GE(nodes.size(), 3U);
    EXPECT_EQ(count_containing(nodes, "load op"), 1);
    EXPECT_EQ(count_containing(nodes, "store op"), 1);
    EXPECT_EQ(count_containing({nodes.front()}, "load op"), 1);
    EXPECT_EQ(count_containing({nodes.back()}, "store op"), 1);
    EXPECT_EQ(count_containing(nodes, "exchange"), 0);
}
