#include "pass_case.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>

namespace
{

// So small that every pass prefetches, streams and uses its threads.
constexpr bfft_cpu_caches tiny_caches = {64, 256, 256, 256};
// Many blocks in a tile.
constexpr bfft_cpu_caches wide_caches = {1 << 18, 1 << 19, 64, 64};
// Planes fit, and the whole of a pass does not.
constexpr bfft_cpu_caches small_caches = {512, 1024, 1 << 14, 1 << 12};

struct Free {
    void operator()(char *pointer) const
    {
        std::free(pointer);
    }
};
using Bytes = std::unique_ptr<char, Free>;

// Filled with NaN.
Bytes allocate(size_t bytes)
{
    void *pointer = nullptr;
    if (posix_memalign(&pointer, 64, bytes + (bytes == 0)) != 0)
        throw std::bad_alloc();
    std::memset(pointer, 0xff, bytes);
    return Bytes(static_cast<char *>(pointer));
}

// Does a view's accesses as its callback, and checks the index of each element.
class SpanChecker
{
public:
    SpanChecker(const PassCase &given, bfft_side side)
        : view_(given.pass.views[side]), store_(side == BFFT_OUTPUT),
          element_bytes_(bfft_element_bytes(given.pass.precision, view_.real))
    {
        if (!view_.callbacks)
            return;
        indices_.resize(given.buffers[view_.segments[0].buffer].size());
        visits_left_.resize(indices_.size());
        for_each_element(given, side, [&](const Element &element) {
            indices_[element.offset] = index_of(view_, element);
            visits_left_[element.offset] = 1;
        });
    }

    void access(const bfft_span &span, char *values)
    {
        std::lock_guard<std::mutex> lock(mutex_);
        Index index{};
        std::copy(span.index, span.index + BFFT_MAX_DIMS, index.begin());
        for (int64_t k = 0; k < span.count; k++, index[span.axis]++, values += element_bytes_) {
            int64_t offset = span.offset + k * span.stride;
            wrong_indices_ += index != indices_.at(offset);
            visits_left_.at(offset)--;
            char *element = static_cast<char *>(span.buffer) + offset * element_bytes_;
            std::memcpy(store_ ? element : values, store_ ? values : element, element_bytes_);
        }
    }

    void check() const
    {
        EXPECT_EQ(wrong_indices_, 0);
        EXPECT_TRUE(visits_left_ == std::vector<int>(visits_left_.size()));
    }

private:
    const bfft_view &view_;
    bool store_;
    int64_t element_bytes_;
    std::mutex mutex_;
    std::vector<Index> indices_;
    std::vector<int> visits_left_;
    int64_t wrong_indices_ = 0;
};

template <typename Real> void mix_in_middle(const bfft_span *span, void *values, void *user)
{
    const PassCase &given = *static_cast<const PassCase *>(user);
    const int64_t parts = given.middle.real_values ? 1 : 2;
    const int64_t stored_parts = given.pass.views[BFFT_MULTIPLIER].real ? 1 : 2;
    std::vector<Value> entries(given.middle.kind == BFFT_OP_MEET ? given.middle.line.length : 1);
    Index index{};
    std::copy(span->index, span->index + BFFT_MAX_DIMS, index.begin());
    for (int64_t i = 0; i < span->count; i++, index[span->axis]++) {
        const auto entry = [&](size_t e) {
            return static_cast<Real *>(values) +
                   (static_cast<int64_t>(e) * span->count + i) * parts;
        };
        const Real stored = static_cast<const Real *>(
            span->buffer)[(span->offset + i * span->stride) * stored_parts];
        for (size_t e = 0; e < entries.size(); e++)
            entries[e] = {entry(e)[0], parts == 2 ? entry(e)[1] : 0};
        for (size_t e = 0; e < entries.size(); e++) {
            const Value mixed = mix_entries(entries, e, index, stored);
            entry(e)[parts - 1] = static_cast<Real>(mixed.imag());
            entry(e)[0] = static_cast<Real>(mixed.real());
        }
    }
}

struct Setting {
    bfft_isa isa;
    int threads;
    bfft_cpu_caches caches;
    int64_t misalignment; // in reals
};

void run_on_pointers(const PassCase &given, const Setting &setting, void *const *pointers)
{
    const bfft_pass &pass = given.pass;
    SpanChecker loads(given, BFFT_INPUT);
    SpanChecker stores(given, BFFT_OUTPUT);
    bfft_cpu_callbacks callbacks = {};
    callbacks.views[BFFT_INPUT].user = &loads;
    callbacks.views[BFFT_OUTPUT].user = &stores;
    if (pass.views[BFFT_INPUT].callbacks)
        callbacks.views[BFFT_INPUT].fill = [](const bfft_span *span, void *values, void *user) {
            static_cast<SpanChecker *>(user)->access(*span, static_cast<char *>(values));
        };
    if (pass.views[BFFT_OUTPUT].callbacks)
        callbacks.views[BFFT_OUTPUT].take = [](const bfft_span *span, const void *values,
                                               void *user) {
            static_cast<SpanChecker *>(user)->access(
                *span, static_cast<char *>(const_cast<void *>(values)));
        };
    callbacks.views[BFFT_MULTIPLIER].user = const_cast<PassCase *>(&given);
    if (pass.views[BFFT_MULTIPLIER].callbacks)
        callbacks.views[BFFT_MULTIPLIER].fill =
            pass.precision == BFFT_F64 ? mix_in_middle<double> : mix_in_middle<float>;
    const bfft_pass whole = given.whole();
    bfft_pass_validate(&whole);
    bfft_cpu_pass *prepared = nullptr;
    ASSERT_EQ(bfft_cpu_pass_create_for(&prepared, &whole, nullptr, setting.isa, setting.threads,
                                       setting.caches),
              BFFT_OK);
    const std::string canary(4096, '\xff');
    int64_t scratch_bytes = bfft_cpu_pass_scratch_bytes(prepared);
    Bytes scratch = allocate(scratch_bytes + canary.size());
    bfft_cpu_pass_run(prepared, pointers, &callbacks, scratch.get());
    bfft_cpu_pass_destroy(prepared);
    EXPECT_EQ(std::memcmp(scratch.get() + scratch_bytes, canary.data(), canary.size()), 0);
    loads.check();
    stores.check();
}

template <typename Real> Buffers run_as(const PassCase &given, const Setting &setting)
{
    std::vector<Bytes> memory;
    std::vector<void *> pointers;
    for (const std::vector<double> &buffer : given.buffers) {
        memory.push_back(allocate((buffer.size() + setting.misalignment) * sizeof(Real)));
        Real *reals = reinterpret_cast<Real *>(memory.back().get()) + setting.misalignment;
        std::copy(buffer.begin(), buffer.end(), reals);
        pointers.push_back(reals);
    }
    for (const std::vector<int32_t> &lookup : given.lookups)
        pointers.push_back(const_cast<int32_t *>(lookup.data()));
    run_on_pointers(given, setting, pointers.data());
    Buffers after;
    for (size_t b = 0; b < given.buffers.size(); b++) {
        const Real *reals = static_cast<Real *>(pointers[b]);
        after.emplace_back(reals, reals + given.buffers[b].size());
    }
    return after;
}

Buffers run(const PassCase &given, const Setting &setting)
{
    return given.pass.precision == BFFT_F64 ? run_as<double>(given, setting)
                                            : run_as<float>(given, setting);
}

// Under an emulator, the reference's sums in long double are too slow for all cases.
int64_t thinning()
{
    const char *every = std::getenv("BRICKFFT_TEST_EVERY");
    return every != nullptr ? std::max(1LL, std::stoll(every)) : 1;
}

class CpuKernels : public testing::TestWithParam<bfft_isa>
{
protected:
    void SetUp() override
    {
        if (GetParam() > bfft_cpu_best_isa())
            GTEST_SKIP() << "skipped: this processor or build lacks the instruction set";
    }

    int64_t between(int64_t low, int64_t high)
    {
        return pick(random, low, high);
    }

    bfft_line_kind any_transform()
    {
        return static_cast<bfft_line_kind>(between(BFFT_LINE_FORWARD, BFFT_LINE_C2R));
    }

    bfft_line_kind complex_transform()
    {
        return between(0, 1) ? BFFT_LINE_FORWARD : BFFT_LINE_BACKWARD;
    }

    bfft_line any_trig_line(int64_t length)
    {
        const auto kind = static_cast<bfft_line_kind>(between(BFFT_LINE_DCT1, BFFT_LINE_DST4));
        return {kind, 0, std::max<int64_t>(length, kind == BFFT_LINE_DCT1 ? 2 : 1)};
    }

    int64_t any_length()
    {
        return between(0, 1) ? between(1, 80) : between(1, 6) << between(1, 4);
    }

    Features any_features()
    {
        return {between(0, 1) == 0, between(0, 2) == 0, between(0, 3) == 0, between(0, 4) == 0};
    }

    Features any_features_with(bool lookups)
    {
        Features features = any_features();
        features.planar = between(0, 5) == 0;
        features.lookups = lookups;
        return features;
    }

    bfft_line any_line()
    {
        const int64_t length = between(0, 30) ? any_length() : 131 * between(1, 2);
        return between(0, 3) ? bfft_line{any_transform(), 0, length} : any_trig_line(length);
    }

    // Adds up to `count` other dimensions, with up to `lines` elements in all.
    Shape shape_around(std::vector<bfft_line> transforms, int64_t count, int64_t lines)
    {
        Shape shape;
        for (count = between(0, count); count > 0; count--) {
            shape.extent.push_back(between(1, lines));
            lines /= shape.extent.back();
        }
        for (size_t k = 0; k < transforms.size(); k++) {
            transforms[k].dim = static_cast<int>(between(0, static_cast<int>(shape.extent.size())));
            shape.extent.insert(shape.extent.begin() + transforms[k].dim, transforms[k].length);
            transforms[0].dim += k == 1 && transforms[1].dim <= transforms[0].dim;
        }
        shape.lines = transforms;
        return shape;
    }

    void check(const Shape &shape, Features features)
    {
        if (HasFailure() || cases_++ % thinning() != 0)
            return;
        PassCase made;
        make_random_pass(made, random, between(0, 1) ? BFFT_F64 : BFFT_F32, shape, features);
        SCOPED_TRACE(describe(made));
        std::vector<StoredReal> expected = reference_results(made);
        for (bfft_cpu_caches caches :
             {bfft_cpu_cache_sizes(), tiny_caches, wide_caches, small_caches}) {
            Setting setting = {GetParam(), 1, caches, between(0, 1) * between(1, 15)};
            Buffers alone = run(made, setting);
            check_results(made, expected, alone);
            setting.threads = static_cast<int>(between(2, 3));
            EXPECT_TRUE(run(made, setting) == alone) << "results depend on the thread count";
        }
    }

    std::mt19937_64 random{20240};

private:
    int64_t cases_ = 0;
};

TEST_P(CpuKernels, EveryShortLength)
{
    for (int64_t length = 1; length <= 132; length++)
        for (bfft_line_kind kind :
             {BFFT_LINE_FORWARD, BFFT_LINE_BACKWARD, BFFT_LINE_R2C, BFFT_LINE_C2R})
            check(shape_around({{kind, 0, length}}, 1, 24), {});
}

TEST_P(CpuKernels, LongLines)
{
    for (int64_t length : {169, 256, 289, 360, 512, 961, 1000, 1009, 1024, 1369, 1430, 2032, 2048})
        for (int round = 0; round < 4; round++)
            check(shape_around({{any_transform(), 0, length}}, 1, 4096 / length), any_features());
}

TEST_P(CpuKernels, RandomLines)
{
    for (int round = 0; round < 700; round++)
        check(shape_around({{any_transform(), 0, any_length()}}, 3, 100), any_features());
}

TEST_P(CpuKernels, RandomPlanes)
{
    for (int round = 0; round < 200; round++) {
        bfft_line_kind real = any_transform();
        bfft_line first = {real == BFFT_LINE_R2C ? real : complex_transform(), 0, any_length()};
        bfft_line second = {real == BFFT_LINE_C2R ? real : complex_transform(), 0, any_length()};
        check(shape_around({first, second}, 2, 8192 / (first.length * second.length + 512) + 1),
              any_features());
    }
}

// With few lines they are dense, and with many they mostly form blocks.
TEST_P(CpuKernels, CosinesAndSines)
{
    for (int kind = BFFT_LINE_DCT1; kind <= BFFT_LINE_DST4; kind++)
        for (int64_t length : {2, 3, 4, 15, 34, 45, 63, 65, 128, 131, 225, 262, 360, 511, 512, 513})
            for (int64_t lines : {1, 19})
                check(shape_around({{static_cast<bfft_line_kind>(kind), 0, length}}, 1, lines), {});
}

TEST_P(CpuKernels, RandomCosinesAndSines)
{
    for (int round = 0; round < 300; round++) {
        const int64_t length = round % 4 ? any_length() : between(1, 40) << between(2, 4);
        check(shape_around({any_trig_line(length)}, 3, 4096 / (length + 40)), any_features());
    }
    for (int round = 0; round < 60; round++)
        check(shape_around({any_trig_line(any_length()), any_trig_line(any_length())}, 1, 3),
              any_features());
}

// Each odd radix comes first and later, and a large prime does too.
TEST_P(CpuKernels, OddRealLines)
{
    for (int64_t length : {135, 169, 187, 225, 243, 323, 343, 363, 405, 625, 1001, 1125})
        for (bfft_line_kind kind : {BFFT_LINE_R2C, BFFT_LINE_C2R})
            for (int64_t lines : {1, 20})
                check({{length, lines}, {{kind, 0, length}}}, any_features());
}

// An even real line of twice a prime takes Rader's algorithm too.
TEST_P(CpuKernels, PrimesAfterASmoothLength)
{
    for (int64_t length : {17, 19, 37, 97, 151, 194, 257, 514, 641, 1009, 1201})
        for (bfft_line_kind kind :
             {BFFT_LINE_FORWARD, BFFT_LINE_BACKWARD, BFFT_LINE_R2C, BFFT_LINE_C2R})
            for (int64_t lines : {1, 3})
                check({{lines, length}, {{kind, 1, length}}}, {});
}

// The lanes must then come from another dimension, and the last tile is partial.
TEST_P(CpuKernels, ShortAxes)
{
    for (int round = 0; round < 150; round++) {
        const int64_t few = between(2, 5), length = any_length(), many = between(20, 300);
        check({{many, few}, {{any_transform(), 1, few}}}, any_features());
        check({{many / 8, length, few}, {{any_transform(), 1, length}}}, any_features());
        const bfft_line first = {round % 2 ? BFFT_LINE_R2C : complex_transform(), 2, few};
        check({{many / 8, length, few}, {first, {complex_transform(), 1, length}}}, {});
    }
}

TEST_P(CpuKernels, ImaginaryPartsThatC2rIgnoresMayHoldNan)
{
    for (int64_t length = 2; length <= 300; length += length < 70 ? 1 : 7) {
        PassCase made;
        make_random_pass(made, random, between(0, 1) ? BFFT_F64 : BFFT_F32,
                         {{length, between(1, 20)}, {{BFFT_LINE_C2R, 0, length}}}, {});
        SCOPED_TRACE(describe(made));
        const Setting setting = {GetParam(), 1, bfft_cpu_cache_sizes(), 0};
        const Buffers clean = run(made, setting);
        for_each_element(made, BFFT_INPUT, [&](const Element &element) {
            if (2 * element.at[0] % length == 0)
                made.buffers[element.segment.buffer][2 * element.offset + 1] = NAN;
        });
        const int output = made.pass.views[BFFT_OUTPUT].segments[0].buffer;
        ASSERT_TRUE(run(made, setting)[output] == clean[output]);
    }
}

TEST_P(CpuKernels, RandomCopies)
{
    for (int round = 0; round < 300; round++) {
        int64_t length = round % 10 ? any_length() : between(1000, 9000);
        check(shape_around({{BFFT_LINE_COPY, 0, length}}, 3, round % 10 ? 150 : 3), any_features());
    }
}

TEST_P(CpuKernels, CopiesThatAdd)
{
    for (int round = 0; round < 60; round++) {
        Features features = any_features_with(false);
        features.adds = true;
        check(shape_around({{BFFT_LINE_COPY, 0, round % 10 ? any_length() : 700}}, 3, 20),
              features);
    }
}

TEST_P(CpuKernels, RoundTrips)
{
    for (int round = 0; round < 200; round++) {
        Shape shape = shape_around({any_line()}, 2, 40);
        shape.middle = BFFT_OP_MULTIPLY;
        check(shape, any_features_with(round % 3 == 0));
    }
}

TEST_P(CpuKernels, MeetingsBetweenTransforms)
{
    for (int round = 0; round < 150; round++) {
        const int64_t entries = round % 10 ? between(1, 6) : between(7, 70);
        Shape shape = shape_around({any_line(), {BFFT_LINE_COUPLED, 0, entries}}, 2, 80 / entries);
        shape.middle = BFFT_OP_MEET;
        shape.coupled_dim = shape.lines[1].dim;
        shape.lines.pop_back();
        check(shape, any_features_with(round % 3 == 0));
    }
}

TEST_P(CpuKernels, MeetingsAlone)
{
    for (int round = 0; round < 80; round++) {
        const int64_t entries = round % 10 ? between(1, 12) : between(100, 1500);
        Shape shape = shape_around({{BFFT_LINE_COPY, 0, entries}}, 3, 3000 / (entries + 8));
        shape.middle = BFFT_OP_MEET;
        shape.coupled_dim = shape.lines[0].dim;
        shape.omits_transforms = true;
        check(shape, any_features_with(false));
    }
}

TEST_P(CpuKernels, Lookups)
{
    for (int round = 0; round < 200; round++)
        check(shape_around({any_line()}, 3, 80), any_features_with(true));
    // These rows are longer than the one that stands in for those that are absent.
    for (int round = 0; round < 12; round++)
        check({{2, 20, 600}, {{complex_transform(), 1, 20}}}, any_features_with(true));
    for (int round = 0; round < 60; round++) {
        Shape shape = shape_around({{BFFT_LINE_FORWARD, 0, 1}}, 3, 300);
        shape.middle = round % 2 ? BFFT_OP_MULTIPLY : BFFT_OP_NONE;
        shape.omits_transforms = true;
        check(shape, any_features_with(true));
    }
}

TEST_P(CpuKernels, NanStaysInItsLine)
{
    for (int round = 0; round < 100; round++) {
        bfft_line line = {any_transform(), 0, any_length()};
        PassCase made;
        make_random_pass(made, random, round % 2 ? BFFT_F64 : BFFT_F32,
                         {{line.length, between(2, 40)}, {line}}, {});
        SCOPED_TRACE(describe(made));
        int64_t poisoned = between(0, made.pass.extent[1] - 1);
        const bfft_segment &from = made.pass.views[BFFT_INPUT].segments[0];
        int64_t first = from.offset + poisoned * from.stride[1];
        made.buffers[from.buffer][first * (made.pass.views[BFFT_INPUT].real ? 1 : 2)] = NAN;
        Buffers after = run(made, {GetParam(), 1, bfft_cpu_cache_sizes(), 0});
        int64_t wrong = 0;
        for_each_element(made, BFFT_OUTPUT, [&](const Element &element) {
            const Coordinates &at = element.at;
            int64_t parts = made.pass.views[BFFT_OUTPUT].real ? 1 : 2;
            const double *value = &after[element.segment.buffer][element.offset * parts];
            wrong += std::isnan(value[0] + value[parts - 1]) && at[1] != poisoned;
            wrong += !std::isnan(value[0]) && at[1] == poisoned && at[0] == 0;
        });
        ASSERT_EQ(wrong, 0);
    }
}

TEST_P(CpuKernels, LimitsKeepTheirPromises)
{
    for (bfft_precision precision : {BFFT_F32, BFFT_F64}) {
        bfft_limits limits = bfft_cpu_limits(GetParam(), precision);
        EXPECT_GE(limits.max_length, limits.max_strided_length);
        EXPECT_GE(limits.max_strided_length, 64);
        EXPECT_GE(limits.max_rough_length, 64);
    }
}

std::string isa_name(const testing::TestParamInfo<bfft_isa> &info)
{
    return std::array{"baseline", "avx2", "avx512"}[info.param];
}

INSTANTIATE_TEST_SUITE_P(Isa, CpuKernels,
                         testing::Values(BFFT_ISA_BASELINE, BFFT_ISA_AVX2, BFFT_ISA_AVX512),
                         isa_name);

} // namespace
