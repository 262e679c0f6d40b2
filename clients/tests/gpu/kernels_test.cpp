// The generator alone, on the random passes of the CPU's kernel tests. Those have layouts and mixes
// of features that plans give only rarely.
#include "../kernels/pass_case.h"
#include "harness/driver.h"
#include "harness/settings.h"

extern "C" {
#include "device/registry.h"
#include "exec/gpu_pass.h"
}

#include <gtest/gtest.h>

#include <cstring>
#include <memory>

namespace
{

// Each access also adds a mark of its index to the element's place in `user`.
const char *const access_source = R"(
    void NAME(const bfft_span *s, QUALIFIER void *values, void *user)
    {
        bfft_real *element = (bfft_real *)s->buffer + s->offset * PARTS;
        for (int part = 0; part < PARTS; part++)
            MOVE;
        int64_t mark = 1 << 30;
        for (int axis = 0; axis < 8; axis++)
            mark += s->index[axis] * (axis + 1);
        ((int64_t *)user)[s->offset] += mark;
    }
#undef PARTS
#undef NAME
#undef QUALIFIER
#undef MOVE
)";

// This is mix_entries.
const char *const middle_source = R"(
    void bfft_multiply(const bfft_span *s, void *values, void *)
    {
        int64_t sum = 0;
        for (int axis = 0; axis < 8; axis++)
            sum += s->index[axis] * (axis + 1);
        const bfft_real factor = 1 + (bfft_real)(sum % 7) / 8;
        const bfft_real stored = ((const bfft_real *)s->buffer)[s->offset * STORED_PARTS] / 4;
        for (int part = 0; part < PARTS; part++) {
            bfft_real *v = (bfft_real *)values + part, first = *v;
            for (int e = 0; e < ENTRIES; e++, v += PARTS)
                *v = *v * factor + (e + 1 < ENTRIES ? v[PARTS] : first) * stored;
        }
    })";

std::string define(const std::string &name, const std::string &value)
{
    return "#define " + name + " " + value + "\n";
}

std::string callback_source(const PassCase &given, bfft_side side)
{
    const char *const parts = given.pass.views[side].real ? "1" : "2";
    const bool meets = given.middle.kind == BFFT_OP_MEET;
    if (side == BFFT_MULTIPLIER)
        return define("STORED_PARTS", parts) +
               define("PARTS", given.middle.real_values ? "1" : "2") +
               define("ENTRIES", std::to_string(meets ? given.middle.line.length : 1)) +
               middle_source;
    const bool stores = side == BFFT_OUTPUT;
    return define("PARTS", parts) + define("NAME", stores ? "bfft_store" : "bfft_load") +
           define("QUALIFIER", stores ? "const" : "") +
           define("MOVE", stores ? "element[part] = ((const bfft_real *)values)[part]"
                                 : "((bfft_real *)values)[part] = element[part]") +
           access_source;
}

// Arrays on GPU 0, which last as long as this does.
class Arrays
{
public:
    Arrays() = default;
    Arrays(const Arrays &) = delete;
    Arrays &operator=(const Arrays &) = delete;

    ~Arrays()
    {
        for (void *pointer : pointers)
            driver().release(0, pointer);
    }

    template <class T> void add(const std::vector<T> &values)
    {
        const size_t bytes = values.size() * sizeof(T);
        pointers.push_back(driver().allocate(0, std::max<size_t>(bytes, 1)));
        if (bytes > 0)
            driver().upload(0, pointers.back(), values.data(), bytes, nullptr);
        driver().synchronize(0, nullptr);
    }

    template <class T> std::vector<T> get(size_t number, size_t count) const
    {
        std::vector<T> values(count);
        if (count > 0)
            driver().download(0, values.data(), pointers[number], count * sizeof(T), nullptr);
        driver().synchronize(0, nullptr);
        return values;
    }

    std::vector<void *> pointers;
};

// What the callback of a load or a store should leave in its `user`.
std::vector<int64_t> expected_marks(const PassCase &given, bfft_side side)
{
    const bfft_view &view = given.pass.views[side];
    if (!view.callbacks)
        return {};
    std::vector<int64_t> marks(given.buffers[view.segments[0].buffer].size());
    for_each_element(given, side, [&](const Element &element) {
        const Index index = index_of(view, element);
        marks[element.offset] = 1 << 30;
        for (int axis = 0; axis < BFFT_MAX_DIMS; axis++)
            marks[element.offset] += index[axis] * (axis + 1);
    });
    return marks;
}

class RandomPasses : public testing::Test
{
protected:
    void SetUp() override
    {
        const bfft_device_settings wanted = {BFFT_F64, BFFT_ISA_BASELINE, "", 0};
        ASSERT_EQ(bfft_device_open(&device_, test_device(0), &wanted), BFFT_OK)
            << bfft_last_error();
    }

    void TearDown() override
    {
        bfft_device_close(&device_);
        bfft_pool_free(&pool_);
    }

    int64_t between(int64_t low, int64_t high)
    {
        return pick(random_, low, high);
    }

    bfft_line any_line()
    {
        const int64_t length = between(0, 7) == 0 ? between(4, 70) << between(0, 2)
                               : between(0, 1)    ? between(1, 50)
                                                  : between(1, 6) << between(1, 4);
        const auto kind =
            static_cast<bfft_line_kind>(between(0, 3) ? between(BFFT_LINE_FORWARD, BFFT_LINE_C2R)
                                                      : between(BFFT_LINE_DCT1, BFFT_LINE_DST4));
        return {kind, 0, std::max<int64_t>(length, kind == BFFT_LINE_DCT1 ? 2 : 1)};
    }

    // The lines get dimensions among up to two others, which have at most `units` elements.
    Shape shape_around(const std::vector<bfft_line> &lines, int64_t units)
    {
        Shape shape{{}, lines};
        units = lines[0].kind == BFFT_LINE_COPY ? units : units / (1 + lines[0].length / 50) + 1;
        for (int64_t count = between(0, 2); count > 0; count--) {
            shape.extent.push_back(between(1, units));
            units /= shape.extent.back();
        }
        for (size_t k = 0; k < lines.size(); k++) {
            const int dim = static_cast<int>(between(0, static_cast<int>(shape.extent.size())));
            shape.extent.insert(shape.extent.begin() + dim, lines[k].length);
            shape.lines[0].dim += dim <= shape.lines[0].dim;
            shape.lines[k].dim = dim;
        }
        return shape;
    }

    Features any_features(bool lookups)
    {
        return {between(0, 1) == 0, between(0, 2) == 0, between(0, 2) == 0,
                between(0, 4) == 0, between(0, 5) == 0, lookups};
    }

    // Each case costs a compile, so there are few unless BRICKFFT_TEST_RANDOM asks for more.
    static int64_t rounds(int64_t share)
    {
        return (settings().random * share + 1) / 2;
    }

    // The longest coupled dimension that the rules accept around a line, in either precision.
    int64_t most_entries(const bfft_line &line) const
    {
        const bfft_line_query around = {line, false, true, true, false, 1};
        bfft_meeting_query query = {{BFFT_LINE_COUPLED, 0, 1}, 16, &around};
        while (bfft_gpu_rules.takes_meeting(&device_.limits, &query))
            query.coupled.length++;
        return query.coupled.length - 1;
    }

    void check(const Shape &shape, Features features)
    {
        PassCase made;
        make_random_pass(made, random_, between(0, 1) ? BFFT_F64 : BFFT_F32, shape, features);
        SCOPED_TRACE(describe(made));
        if (made.pass.precision == BFFT_F64)
            check_as<double>(made);
        else
            check_as<float>(made);
    }

private:
    const bfft_code *make_code(const std::string &source)
    {
        codes_.emplace_back(sizeof(bfft_code) / sizeof(int64_t) + source.size());
        auto *code = reinterpret_cast<bfft_code *>(codes_.back().data());
        code->bytes = source.size() + 1;
        std::memcpy(code->data, source.c_str(), code->bytes);
        return code;
    }

    void launch(const PassCase &given, const Arrays &buffers, const Arrays &marks)
    {
        const bfft_pass whole = given.whole();
        bfft_pass_validate(&whole);
        const bfft_launch launch = {1, {&whole}, between(0, 1) == 0, {}};
        bfft_variant_request request{};
        ASSERT_EQ(bfft_gpu_pass_create(&request.pass, &launch, &device_, &pool_), BFFT_OK)
            << bfft_last_error();
        const std::unique_ptr<bfft_gpu_pass, void (*)(bfft_gpu_pass *)> owner(
            request.pass, bfft_gpu_pass_destroy);
        for (const bfft_side side : {BFFT_INPUT, BFFT_OUTPUT, BFFT_MULTIPLIER})
            if (whole.views[side].callbacks)
                request.codes[side] = make_code(callback_source(given, side));
        ASSERT_EQ(bfft_variants_find(&request, 1, getenv("BFFT_CACHE_DIR")), BFFT_OK)
            << bfft_last_error();
        ASSERT_EQ(bfft_gpu_pass_upload_table(request.pass), BFFT_OK);
        const std::array<void *, BFFT_OPERAND_COUNT> users = {marks.pointers[0], marks.pointers[1]};
        ASSERT_EQ(bfft_gpu_pass_launch(request.pass, request.variant, buffers.pointers.data(),
                                       users.data(), nullptr),
                  BFFT_OK);
        driver().synchronize(0, nullptr);
    }

    template <class Real> void check_as(const PassCase &given)
    {
        Arrays buffers;
        Arrays marks;
        for (const std::vector<double> &buffer : given.buffers)
            buffers.add(std::vector<Real>(buffer.begin(), buffer.end()));
        for (const bfft_side side : {BFFT_INPUT, BFFT_OUTPUT}) {
            buffers.add(given.lookups[side]);
            marks.add(std::vector<int64_t>(expected_marks(given, side).size()));
        }
        ASSERT_NO_FATAL_FAILURE(launch(given, buffers, marks));

        for (const bfft_side side : {BFFT_INPUT, BFFT_OUTPUT}) {
            const std::vector<int64_t> expected = expected_marks(given, side);
            EXPECT_TRUE(marks.get<int64_t>(side, expected.size()) == expected) << "side " << side;
        }
        Buffers after;
        for (size_t b = 0; b < given.buffers.size(); b++) {
            const std::vector<Real> reals = buffers.get<Real>(b, given.buffers[b].size());
            after.emplace_back(reals.begin(), reals.end());
        }
        check_results(given, reference_results(given), after);
    }

    std::mt19937_64 random_{static_cast<uint64_t>(settings().seed * 3 + settings().backend)};
    bfft_open_device device_{};
    bfft_pool pool_{};
    std::vector<std::vector<int64_t>> codes_;
};

} // namespace

TEST_F(RandomPasses, RoundTrips)
{
    for (int64_t round = 0; round < rounds(2); round++) {
        bfft_line line = any_line();
        line.kind = round % 2 ? line.kind : BFFT_LINE_C2R;
        Shape shape = shape_around({line}, 40);
        shape.middle = BFFT_OP_MULTIPLY;
        check(shape, any_features(round % 3 == 0));
    }
}

TEST_F(RandomPasses, MeetingsBetweenTransforms)
{
    for (int64_t round = 0; round < rounds(4); round++) {
        const bfft_line line = any_line();
        const int64_t most = most_entries(line);
        // Some fill a block.
        const int64_t entries = round % 5 == 4 ? most : std::min(between(1, 7), most);
        Shape shape = shape_around({line, {BFFT_LINE_COUPLED, 0, entries}}, 100 / entries + 1);
        shape.middle = BFFT_OP_MEET;
        shape.coupled_dim = shape.lines[1].dim;
        shape.lines.pop_back();
        check(shape, any_features(round % 3 == 0));
    }
}

TEST_F(RandomPasses, MeetingsAlone)
{
    for (int64_t round = 0; round < rounds(2); round++) {
        const int64_t entries = round % 2 ? between(1, 12) : between(100, 1500);
        Shape shape = shape_around({{BFFT_LINE_COPY, 0, entries}}, 6000 / (entries + 8));
        shape.middle = BFFT_OP_MEET;
        shape.coupled_dim = shape.lines[0].dim;
        shape.omits_transforms = true;
        check(shape, any_features(false));
    }
}

TEST_F(RandomPasses, Lookups)
{
    for (int64_t round = 0; round < rounds(2); round++) {
        const bool pointwise = round % 2 == 1;
        Shape shape =
            shape_around({pointwise ? bfft_line{BFFT_LINE_FORWARD, 0, 1} : any_line()}, 80);
        shape.middle = round % 4 == 3 ? BFFT_OP_MULTIPLY : BFFT_OP_NONE;
        shape.omits_transforms = pointwise;
        check(shape, any_features(true));
    }
}

TEST_F(RandomPasses, CopiesThatAdd)
{
    for (int64_t round = 0; round < rounds(1); round++) {
        Features features = any_features(false);
        features.adds = true;
        check(shape_around({{BFFT_LINE_COPY, 0, between(1, 80)}}, 60), features);
    }
}
