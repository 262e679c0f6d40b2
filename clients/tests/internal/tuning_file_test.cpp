// Tuning files whose writing was cut short.
#include "harness/testing.h"

extern "C" {
#include "setup/tuning_file.h"
}

#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>

namespace
{

// The bytes that are left on the disk, or -1 for plenty.
int64_t room_on_disk = -1;

bfft_passes passes_of(int number)
{
    return static_cast<bfft_passes>((number + 1) % BFFT_PASSES_COUNT);
}

class CutTuningFile : public testing::Test
{
protected:
    void TearDown() override
    {
        std::filesystem::remove(path_);
    }

    // The number is the key and the chunks, and gives the passes.
    bfft_status add(int number) const
    {
        return bfft_tuning_file_add(path_.c_str(), {static_cast<uint64_t>(number), 1},
                                    {1, number, true, passes_of(number)}, "a comment");
    }

    bool has(int number) const
    {
        bfft_choices choices{};
        bool found = false;
        require(bfft_tuning_file_find(path_.c_str(), {static_cast<uint64_t>(number), 1}, &choices,
                                      &found),
                "find");
        EXPECT_TRUE(!found || (choices.chunks == number && choices.pencils &&
                               choices.passes == passes_of(number)));
        return found;
    }

    const std::string path_ = testing::TempDir() + "cut-tuning-" + std::to_string(getpid());
};

} // namespace

extern "C" {

ssize_t __real_write(int file, const void *data, size_t bytes);

ssize_t __wrap_write(int file, const void *data, size_t bytes)
{
    if (room_on_disk == 0) {
        errno = ENOSPC;
        return -1;
    }
    if (room_on_disk > 0) {
        bytes = std::min<size_t>(bytes, room_on_disk);
        room_on_disk -= static_cast<int64_t>(bytes);
    }
    return __real_write(file, data, bytes);
}

} // extern "C"

TEST_F(CutTuningFile, AFullDiskIsNamedAndTheFileStaysAsItWas)
{
    ASSERT_EQ(add(11), BFFT_OK);
    const uintmax_t size = std::filesystem::file_size(path_);
    room_on_disk = 40;
    const bfft_status status = add(12);
    room_on_disk = -1;
    EXPECT_TRUE(refused(status, BFFT_ERR_IO, {"No space left"}));
    EXPECT_EQ(std::filesystem::file_size(path_), size);
    EXPECT_TRUE(has(11));
}

TEST_F(CutTuningFile, ALimitOnFilesIsNamedAndRaisesNoSignal)
{
    ASSERT_EQ(add(11), BFFT_OK);
    const uintmax_t size = std::filesystem::file_size(path_);
    EXPECT_TRUE(passes_in_child([&] {
        rlimit usual{};
        getrlimit(RLIMIT_FSIZE, &usual);
        const rlimit tight = {size + 40, usual.rlim_max};
        setrlimit(RLIMIT_FSIZE, &tight);
        const bfft_status status = add(12);
        setrlimit(RLIMIT_FSIZE, &usual);
        EXPECT_TRUE(refused(status, BFFT_ERR_IO, {"File too large"}));
    }));
    EXPECT_EQ(std::filesystem::file_size(path_), size);
    EXPECT_TRUE(has(11));
}

TEST_F(CutTuningFile, EntriesBeforeAndAfterACutAtAnyByteServe)
{
    ASSERT_EQ(add(11), BFFT_OK);
    const uintmax_t first = std::filesystem::file_size(path_);
    ASSERT_EQ(add(12), BFFT_OK);
    for (uintmax_t size = std::filesystem::file_size(path_); size > 0; size--) {
        std::filesystem::remove(path_);
        ASSERT_EQ(add(11), BFFT_OK);
        ASSERT_EQ(add(12), BFFT_OK);
        std::filesystem::resize_file(path_, size);
        EXPECT_TRUE(has(11) || size < first) << size;
        ASSERT_EQ(add(13), BFFT_OK) << size << ": " << bfft_last_error();
        ASSERT_EQ(add(14), BFFT_OK) << size << ": " << bfft_last_error();
        EXPECT_TRUE(has(13) && has(14) && (has(11) || size < first)) << size;
        (void)has(12);
    }
}

TEST_F(CutTuningFile, AFileStaysInFormatOneUntilAnEntryNamesItsPasses)
{
    const auto headers = [&] {
        std::string all;
        std::ifstream file(path_);
        for (std::string line; std::getline(file, line);)
            all += line.rfind("brickfft-tuning", 0) == 0 ? line.substr(15) : "";
        return all;
    };
    ASSERT_EQ(add(11), BFFT_OK);
    EXPECT_EQ(headers(), " 1");
    for (const int number : {12, 13, 14})
        ASSERT_EQ(add(number), BFFT_OK);
    EXPECT_EQ(headers(), " 1 2");
    EXPECT_TRUE(has(11) && has(12) && has(13) && has(14));
}
