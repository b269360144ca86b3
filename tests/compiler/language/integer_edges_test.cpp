// The integer built-ins on every combination of extreme operands, against exact arithmetic on the host.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

constexpr std::array edge_calls{
    "add_sat(a, b)",
    "sub_sat(a, b)",
    "mad_sat(a, b, c)",
    "abs(a)",
    "abs_diff(a, b)",
    "hadd(a, b)",
    "rhadd(a, b)",
    "mul_hi(a, b)",
    "mad_hi(a, b, c)",
    "rotate(a, b)",
    "clz(a)",
    "popcount(a)",
    "(abs(a) >> (8 * sizeof(x) - 1))",
};

/// In the order of edge_calls.
template <typename T>
std::array<T, edge_calls.size()> exact_results(T x, T y, T z) {
    using Unsigned = std::make_unsigned_t<T>;
    using Product = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
    constexpr int bits = 8 * sizeof(T);
    const auto saturated = []<typename Wide>(Wide value) {
        return static_cast<T>(std::clamp<Wide>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    };
    const auto cut = [](auto value) { return static_cast<T>(value); };
    const __int128_t a{x};
    const __int128_t b{y};
    const Product product = Product{x} * y;
    const auto pattern = static_cast<Unsigned>(x);
    return {saturated(a + b),
            saturated(a - b),
            saturated(product + z),
            cut(std::max(a, -a)),
            cut(std::max(a - b, b - a)),
            cut((a + b) >> 1),
            cut((a + b + 1) >> 1),
            cut(product >> bits),
            cut((product >> bits) + z),
            cut(std::rotl(pattern, y & (bits - 1))),
            cut(std::countl_zero(pattern)),
            cut(std::popcount(pattern)),
            cut(std::max(a, -a) >> (bits - 1))};
}

/// Each result is computed on scalars, and again on vectors.
KernelText edges_kernel(std::string_view type, const std::vector<std::uint64_t>& edges) {
    std::string table;
    for (const std::uint64_t edge : edges) table += fmt::format("{}ul, ", edge);
    std::string scalars;
    std::string vectors;
    for (const char* call : edge_calls) {
        scalars += fmt::format("*out++ = {};\n", call);
        vectors += fmt::format("*out++ = {}.y;\n", call);
    }
    const std::size_t n = edges.size();
    return {fmt::format(R"(constant ulong edges[] = {{{1}}};
                           kernel void k(global {0}* out) {{
                               const uint i = get_global_id(0);
                               const {0} x = edges[i / {2} / {2}], y = edges[i / {2} % {2}], z = edges[i % {2}];
                               out += i * {3};
                               {{ const {0} a = x, b = y, c = z; {4} }}
                               {{ const {0}2 a = ({0}2)(z, x), b = y, c = z; {5} }}
                           }})",
                        type, table, n, 2 * edge_calls.size(), scalars, vectors),
            fmt::format("global = [{}]\nargs.out = {{ count = {} }}", n * n * n, n * n * n * 2 * edge_calls.size())};
}

template <typename T>
void expect_exact_at_edges(std::string_view type) {
    constexpr int bits = 8 * sizeof(T);
    constexpr std::uint64_t top = std::uint64_t{1} << (bits - 1);
    constexpr std::uint64_t root = std::uint64_t{1} << bits / 2;
    const std::vector<std::uint64_t> edges{0, 1, 2, ~0ULL, ~1ULL, top, top - 1, top + 1, root, root - 1, -root};
    const std::size_t n = edges.size();
    const auto results = values_of(expect_runs_clean(edges_kernel(type, edges)), "out");

    std::vector<std::string> faults(edge_calls.size());
    for (std::size_t at = 0; at < results.size(); ++at) {
        const std::size_t item = at / (2 * edge_calls.size());
        const std::size_t call = at % edge_calls.size();
        const std::array in{static_cast<T>(edges[item / n / n]), static_cast<T>(edges[item / n % n]),
                            static_cast<T>(edges[item % n])};
        if (results[at] == exact_results(in[0], in[1], in[2])[call]) continue;
        faults[call] =
            fmt::format("{} {} of {}, {}, {} is {:.0f}", type, edge_calls[call], in[0], in[1], in[2], results[at]);
    }
    for (const std::string& fault : faults) EXPECT_EQ(fault, "");
}

TEST(IntegerBuiltIns, AreExactAtTheExtremes) {
    expect_exact_at_edges<std::int8_t>("char");
    expect_exact_at_edges<std::uint8_t>("uchar");
    expect_exact_at_edges<std::int16_t>("short");
    expect_exact_at_edges<std::uint16_t>("ushort");
    expect_exact_at_edges<std::int32_t>("int");
    expect_exact_at_edges<std::uint32_t>("uint");
    expect_exact_at_edges<std::int64_t>("long");
    expect_exact_at_edges<std::uint64_t>("ulong");
}

TEST(SignedProducts, AreRightAtTheLimitsOfTheShortForm) {
    expect_matches_pocl(KernelText{R"(
        kernel void k(global const short* in, global int4* out) {
            const short a = in[get_global_id(0)], b = in[get_global_id(1)];
            const char top = b >> 8;
            out[get_global_id(1) * 5 + get_global_id(0)] = (int4)(a * top, a * (b >> 7), (uchar)a * -77, (a >> 4) * (b >> 4));
        })",
                                   R"(global = [5, 5]
                args = { in = { values = [-32768, -1, 0, 12345, 32767] }, out = { count = 25 } })"});
}

}  // namespace
}  // namespace qpulab::testing
