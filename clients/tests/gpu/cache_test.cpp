// The kernel cache. The simulator's compilers count their calls.
#include "gpu.h"

extern "C" {
#include "device/cache/cache.h"
}

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>

namespace
{

namespace fs = std::filesystem;

class Cache : public SimulatedTest
{
protected:
    void SetUp() override
    {
        SimulatedTest::SetUp();
        std::string pattern = testing::TempDir() + "brickfft-cache-XXXXXX";
        ASSERT_NE(mkdtemp(pattern.data()), nullptr);
        root = pattern;
        folder = root + "/made/on/demand";
        target = CurrentGpu(0).gpu.target;
    }

    void TearDown() override
    {
        fs::remove_all(root);
    }

    // Returns how many had to be compiled. The simulator's images end with their text.
    int64_t fetch(const std::vector<std::string> &texts)
    {
        std::vector<bfft_compile_job> jobs;
        jobs.reserve(texts.size());
        for (const std::string &text : texts)
            jobs.push_back({&target, text.c_str(), {}, nullptr});
        const int64_t before = sim_get_totals().compiles;
        require(bfft_compile_all(jobs.data(), static_cast<int>(jobs.size()), folder.c_str()),
                "compile");
        for (const bfft_compile_job &job : jobs) {
            const std::string image = static_cast<const char *>(job.binary->image.data);
            EXPECT_EQ(image.substr(image.find('\n') + 1), job.source);
            EXPECT_NE(image.find(target.architecture), std::string::npos);
            bfft_binary_release(job.binary);
        }
        return sim_get_totals().compiles - before;
    }

    // To the memory cache, another spelling is another folder.
    int64_t fetch_from_disk(const std::vector<std::string> &texts)
    {
        folder += "/";
        return fetch(texts);
    }

    std::vector<std::string> files() const
    {
        std::vector<std::string> paths;
        for (const fs::directory_entry &entry : fs::recursive_directory_iterator(root))
            if (entry.path().extension() == ".kernel" && entry.is_regular_file() &&
                entry.path().parent_path().filename() != "compilers")
                paths.push_back(entry.path());
        return paths;
    }

    std::string root;
    std::string folder;
    bfft_gpu_target target{};
};

void write_file(const std::string &path, const std::string &content)
{
    std::ofstream(path, std::ios::binary) << content;
}

} // namespace

TEST_F(Cache, CompilesEqualJobsOnceAndKeepsThemInMemory)
{
    EXPECT_EQ(fetch({"a", "b", "a", "c", "b"}), 3);
    EXPECT_EQ(files().size(), 3U);
    fs::remove_all(folder);
    EXPECT_EQ(fetch({"c", "d", "a"}), 1);
}

TEST_F(Cache, KeysBySourceAndArchitecture)
{
    EXPECT_EQ(fetch({"a"}), 1);
    EXPECT_EQ(fetch_from_disk({"a"}), 0);
    EXPECT_EQ(fetch_from_disk({"a "}), 1);
    require(bfft_gpu_target_find(&target, target.backend == BFFT_CUDA ? "SM_80" : "GFX942"),
            "find");
    EXPECT_EQ(fetch({"a"}), 1);
}

TEST_F(Cache, DamageCostsOneCompile)
{
    fetch({"a"});
    const std::string path = files().at(0);
    const std::string good = read_file(path);
    std::vector<std::string> damaged = {"", good.substr(0, 20), good.substr(0, good.size() - 1),
                                        good + "x"};
    for (size_t at = 0; at < good.size(); at++)
        damaged.emplace_back(good)[at] ^= 0x40;
    for (const std::string &content : damaged) {
        write_file(path, content);
        ASSERT_EQ(fetch_from_disk({"a"}), 1);
        ASSERT_EQ(read_file(path), good);
    }
}

TEST_F(Cache, AnotherKernelsFileIsNoHit)
{
    fetch({"a", "b"});
    const std::vector<std::string> paths = files();
    write_file(paths.at(0), read_file(paths.at(1)));
    EXPECT_EQ(fetch_from_disk({"a", "b"}), 1);
}

// Permissions would not stop root, so things of the wrong kind stand in the way.
TEST_F(Cache, AFolderThatCannotBeWrittenCostsOnlyCompiles)
{
    fetch({"a"});
    const std::string path = files().at(0);
    fs::remove(path);
    fs::create_directory(path);
    EXPECT_EQ(fetch_from_disk({"a"}), 1);
    EXPECT_TRUE(files().empty());

    write_file(root + "/file", "x");
    folder = root + "/file/cache";
    EXPECT_EQ(fetch({"a"}), 1);
    EXPECT_EQ(fetch({"a"}), 0);
    EXPECT_EQ(fetch_from_disk({"a"}), 1);
}

TEST_F(Cache, DefaultsToTheXdgFolder)
{
    folder = "";
    const ScopedVariable home("HOME", root.c_str());
    for (const std::string &cache_home : {root + "/xdg", std::string("not/absolute")}) {
        const ScopedVariable variable("XDG_CACHE_HOME", cache_home.c_str());
        EXPECT_EQ(fetch({"a"}), 1);
    }
    EXPECT_FALSE(fs::is_empty(root + "/xdg/brickfft"));
    EXPECT_FALSE(fs::is_empty(root + "/.cache/brickfft"));
}

TEST_F(Cache, ManyProcessesShareAFolder)
{
    std::vector<std::string> texts(16);
    for (size_t i = 0; i < texts.size(); i++)
        texts[i].assign(50000, static_cast<char>('a' + i));
    std::vector<pid_t> children(12);
    auto *compiles = static_cast<std::atomic<int64_t> *>(
        mmap(nullptr, sizeof(int64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    for (pid_t &child : children) {
        child = fork();
        if (child == 0) {
            *compiles += fetch(texts);
            const bool all_found = fetch_from_disk(texts) == 0;
            _exit(all_found && !HasFailure() ? 0 : 1);
        }
    }
    for (const pid_t child : children) {
        int status = -1;
        waitpid(child, &status, 0);
        EXPECT_EQ(status, 0);
    }
    EXPECT_EQ(files().size(), texts.size());
    EXPECT_EQ(*compiles, texts.size());
    munmap(compiles, sizeof *compiles);
}

TEST_F(Cache, TheClaimOfAProcessThatDiedStopsNobody)
{
    const bfft_cache_key key = {{"a", 1}, 1, 0};
    EXPECT_TRUE(passes_in_child([&] { EXPECT_TRUE(bfft_claim_take(folder.c_str(), &key)); }));
    ASSERT_FALSE(fs::is_empty(folder));
    EXPECT_TRUE(bfft_claim_take(folder.c_str(), &key));
    EXPECT_TRUE(passes_in_child([&] { EXPECT_FALSE(bfft_claim_take(folder.c_str(), &key)); }));
    bfft_claim_drop(folder.c_str(), &key);
    EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(Cache, MemoryIsBounded)
{
    const auto large = [](int i) { return std::to_string(i).append(4 << 20, ' '); };
    folder = "/dev/null/none";
    for (int i = 0; i < 10; i++)
        EXPECT_EQ(fetch({large(i)}), 1);
    EXPECT_EQ(fetch({large(9)}), 0);
    EXPECT_EQ(fetch({large(0)}), 1);
}

TEST_F(Cache, AFailureLeavesNoBinaryAndNoFile)
{
    fetch({"a"});
    bfft_compile_job jobs[] = {{&target, "a", {}, nullptr},
                               {&target, "#line 7\nwrong", {}, nullptr}};
    EXPECT_TRUE(
        refused(bfft_compile_all(jobs, 2, folder.c_str()), BFFT_ERR_COMPILE, {"7", "wrong"}));
    EXPECT_EQ(jobs[0].binary, nullptr);
    EXPECT_EQ(jobs[1].binary, nullptr);
    EXPECT_EQ(files().size(), 1U);
}

TEST_F(Cache, PlanningWithNoGpuFillsItForLater)
{
    Problem problem = batch_problem(r2c32, 10, 120);
    make_plan(Problem(problem)
                  .with_option("cache_dir", folder)
                  .with_option("compile_for", target.architecture));
    EXPECT_FALSE(files().empty());
    const int64_t compiles = sim_get_totals().compiles;
    const ScopedVariable variable("BFFT_CACHE_DIR", (folder + "/").c_str());
    EXPECT_TRUE(solves(problem));
    EXPECT_EQ(sim_get_totals().compiles, compiles);
}
