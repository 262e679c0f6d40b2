// effort=measure, and the tuning file.
#include "harness/testing.h"

#include <filesystem>
#include <fstream>
#include <regex>
#include <sstream>
#include <unistd.h>

namespace
{

class Tuning : public testing::Test
{
protected:
    void SetUp() override
    {
        path_ =
            testing::TempDir() + "brickfft-tuning-" + world().gather(std::to_string(getpid()))[0];
    }

    void TearDown() override
    {
        if (world().rank() == 0)
            std::filesystem::remove(path_);
    }

    const std::string &path() const
    {
        return path_;
    }

    Problem with_file(const char *effort, const Shape &lengths = {12, 10, 8}) const
    {
        return Problem(r2c64, lengths)
            .with_option("effort", effort)
            .with_option("tuning_file", path_);
    }

    // Only rank 0 uses the file.
    std::string read() const
    {
        std::stringstream text;
        if (world().rank() == 0)
            text << std::ifstream(path_, std::ios::binary).rdbuf();
        return world().gather(text.str())[0];
    }

    void write(const std::string &text) const
    {
        if (world().rank() == 0)
            std::ofstream(path_, std::ios::binary) << text;
    }

    // A file whose entry has choices that no estimate makes.
    std::string edited_file() const
    {
        make_plan(with_file("measure").with_option("tuning_ms", "1"));
        return std::regex_replace(read(), std::regex("exchange=.* middle=\\w+"),
                                  "exchange=alltoall chunks=3 middle=pencils");
    }

private:
    std::string path_;
};

std::string transport_of(const Plan &plan)
{
    std::cmatch found;
    std::regex_search(bfft_plan_describe(plan.get()), found,
                      std::regex("transport: .*\n  chunks: \\d+"));
    return found.str();
}

} // namespace

TEST_F(Tuning, AllRanksTakeOneWinnerWhichIsRight)
{
    const unsigned user_work = BFFT_USER_WORK;
    for (Problem problem :
         {Problem(forward32, {16, 12, 10}),
          Problem(c2r64, {16, 12, 10}).in_place().with_flags(user_work),
          Problem(r2c64, {2, 16, 16})
              .with_coupled(0)
              .convolving(BFFT_MULTIPLIER_REAL, Callbacks::stored),
          Problem(forward64, {1031}).with_callbacks(Callbacks::mirrored, Callbacks::detached)}) {
        problem.with_option("effort", "measure");
        const Plan plan = make_plan(problem);
        for (const std::string &theirs : world().gather(transport_of(plan)))
            EXPECT_EQ(theirs, transport_of(plan));
        EXPECT_NE(transport_of(plan).find("measured"), std::string::npos);
        EXPECT_TRUE(solves(problem, plan));
    }
}

TEST_F(Tuning, KeepsToWhatTheUserFixed)
{
    const Plan plan = make_plan(
        with_file("measure").with_option("exchange", "alltoall").with_option("chunks", "5"));
    EXPECT_TRUE(
        std::regex_match(transport_of(plan), std::regex("transport: alltoall .*\n  chunks: 5")));
}

TEST_F(Tuning, AnEditedEntryDoesNotOverrideTheOptions)
{
    const Problem problem =
        with_file("measure").with_option("exchange", "p2p").with_option("chunks", "2");
    make_plan(problem);
    const std::string saved = read();
    for (const char *choices : {"exchange=alltoall chunks=2", "exchange=p2p chunks=3"}) {
        write(std::regex_replace(saved, std::regex("exchange=p2p chunks=2"), choices));
        const Plan plan = make_plan(Problem(problem).with_option("effort", "estimate"));
        EXPECT_TRUE(std::regex_match(transport_of(plan),
                                     std::regex("transport: p2p .*rule it out.*\n  chunks: 2")))
            << transport_of(plan);
    }
}

TEST_F(Tuning, SavedChoicesServeOnlyTheirOwnProblem)
{
    EXPECT_NE(transport_of(make_plan(with_file("estimate"))).find("has nothing"),
              std::string::npos);
    EXPECT_EQ(read(), "");
    const std::string measured = transport_of(make_plan(with_file("measure")));
    const std::string saved = read();
    for (const char *effort : {"estimate", "measure"})
        EXPECT_EQ(transport_of(make_plan(with_file(effort))),
                  std::regex_replace(measured, std::regex("\\(.*\\)"), "(from the tuning file)"));
    EXPECT_EQ(read(), saved);
    EXPECT_NE(transport_of(make_plan(with_file("estimate", {12, 10, 9}))).find("has nothing"),
              std::string::npos);
}

TEST_F(Tuning, OrdinarySpellingsMeanTheSame)
{
    const std::string plain = edited_file();
    const auto with = [&](const char *from, const char *to) {
        return std::regex_replace(plain, std::regex(from), to);
    };
    for (const std::string &text :
         {plain, "\xef\xbb\xbf" + plain, with("\n", "\r\n"), with("\n", "\r"),
          with("\n", "\n\n \t\n"), "# notes\n" + plain, with(" #.*\n$", ""), with(" ", "\t "),
          with("=", " = "), with("exchange=alltoall", "Exchange=AllToAll"),
          with("chunks=3", "chunks=2") + plain}) {
        write(text);
        const Plan plan = make_plan(with_file("estimate"));
        EXPECT_EQ(transport_of(plan), "transport: alltoall (from the tuning file)\n  chunks: 3")
            << text;
    }
    EXPECT_TRUE(solves(with_file("estimate")));
}

TEST_F(Tuning, DamageIsNamedAndTheFileIsLeftAlone)
{
    const std::string plain = edited_file();
    const auto with = [&](const char *from, const char *to) {
        return std::regex_replace(plain, std::regex(from), to);
    };
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"(fftw-3.3.10 fftw_wisdom)\n", "not a tuning file"},
        {with("tuning 1", "tuning 3"), "format"},
        {plain.substr(0, plain.find(" middle")) + "\n", "middle is missing"},
        {plain.substr(0, plain.find("cils")) + "\n", "middle"},
        {with("chunks=3", "chunks=0"), "chunks"},
        {with("chunks=3", "chunks=3 chunks=4"), "twice"},
        {with("alltoall", "pigeon"), "pigeon"},
        {with("problem=.", "problem="), "hexadecimal"},
        {plain + std::string(1, '\0'), "zero bytes"}};
    for (const auto &[text, word] : cases) {
        write(text);
        EXPECT_TRUE(refused(try_planning(with_file("measure")), BFFT_ERR_IO, {path(), word}));
        EXPECT_EQ(read(), text);
    }
}

TEST_F(Tuning, EntriesOfOtherReleasesAreKept)
{
    const std::string stored =
        "brickfft-tuning 1\nproblem=290dec9274894977 hardware=33102c43f38aaba4 "
        "library=0.0.1 exchange=retired chunks=99 middle=slabs";
    write(stored);
    make_plan(with_file("measure").with_option("tuning_ms", "1"));
    EXPECT_EQ(read().substr(0, stored.size() + 9), stored + "\nproblem=");
    EXPECT_NE(transport_of(make_plan(with_file("estimate"))).find("from the tuning file"),
              std::string::npos);
}

TEST_F(Tuning, AFileThatCannotBeWrittenIsReported)
{
    const std::string missing = path() + "/no/such/folder";
    EXPECT_TRUE(refused(
        try_planning(
            with_file("measure").with_option("tuning_ms", "1").with_option("tuning_file", missing)),
        BFFT_ERR_IO, {"cannot write", missing}));
}
