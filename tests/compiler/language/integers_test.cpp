#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

/// The body sees `a`, `b` and `c` of the type `T`, whose unsigned form is `U`, and calls PUT for each result.
/// Operands are of every magnitude, with the extremes among them.
KernelText integer_kernel(const std::string& type, const std::string& body) {
    const std::string unsigned_type = type.starts_with('u') ? type : "u" + type;
    return {fmt::format("#define T {}\n#define U {}\n", type, unsigned_type) + R"(
        #define BITS (8 * (int)sizeof(T))
        #define PUT(value) (*out = (value), out += get_global_size(0))
        T operand(global const uint* words) {
            const U top = (U)1 << (BITS - 1);
            const U extremes[] = {0, 1, -1, top, top - 1, top + 1};
            const U any = (U)upsample(words[0], words[1]) >> words[2] % BITS;
            return words[3] % 4 == 0 ? extremes[words[2] % 6] : words[3] % 4 == 1 ? -any : any;
        }
        kernel void integers(global const uint* in, global long* out) {
            in += 12 * get_global_id(0);
            out += get_global_id(0);
            const T a = operand(in), b = operand(in + 4), c = operand(in + 8);)" +
                body + "}",
            R"(global = [512]
               args.in = { count = 6144, fill = "random", min = 0, max = 4294967295 }
               args.out = { count = 32768 })"};
}

class EveryInteger : public ::testing::TestWithParam<std::string> {};

TEST_P(EveryInteger, OperatorsAndBuiltInsMatchPocl) {
    expect_matches_pocl(integer_kernel(GetParam(), R"(
        PUT((T)((U)a + (U)b)); PUT((T)((U)a - (U)b)); PUT((T)((ulong)a * (ulong)b)); PUT((T)(a & ~b | c ^ a));
        PUT((T)((U)a << b)); PUT((T)(a >> b)); PUT((T)(a >> (BITS - 3))); PUT((T)((U)a << (BITS / 2 + 1)));
        PUT((a < b) + 2 * (a >= c) + 4 * (a == b) + 8 * (a > 100) + 16 * !c);

        const T divisor = b == 0 || b == (T)-1 ? 5 : b;
        PUT(a / divisor); PUT(a % divisor); PUT((a & 0x7ff) / divisor); PUT((a & 0x3ffff) % divisor);
        PUT(a / (T)3); PUT(a % (T)7); PUT(a / (T)16); PUT(a % (T)64); PUT(a / (T)-10); PUT(a / (T)1000000007);
        PUT((a & 0xffff) / (T)7); PUT((a & 0xfff) / (T)100);

        PUT(min(a, b)); PUT(max(a, b)); PUT(abs((T)(a | 1))); PUT(add_sat(a, b)); PUT(sub_sat(a, b)); PUT(hadd(a, b));
        PUT(rhadd(a, b)); PUT(rotate(a, b)); PUT(rotate(a, (T)5)); PUT(clz(a)); PUT(popcount(a)); PUT(mul_hi(a, b));
        PUT(mad_hi(a, b, (T)0)); PUT(mad_sat(a, b, c)); PUT(bitselect(a, b, c));

        PUT(convert_char_sat(a)); PUT(convert_ushort_sat(a)); PUT(convert_int_sat(a)); PUT(convert_uint_sat(a));
        PUT((char)a); PUT((ushort)a); PUT((int)a);)"));
}

INSTANTIATE_TEST_SUITE_P(Types, EveryInteger,
                         ::testing::Values("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"),
                         [](const auto& test) { return test.param; });

TEST(Integers, IdiomsThatLlvmTurnsIntoIntrinsicsAndOddWidths) {
    expect_matches_pocl(integer_kernel("uint", R"(
        PUT(a << 24 | (a & 0xff00) << 8 | (a >> 8 & 0xff00) | a >> 24);
        PUT(a << 7 | b >> 25);
        PUT(c % 32 == 0 ? a : a << c % 32 | b >> (32 - c % 32));
        PUT(a + b < a ? UINT_MAX : a + b);
        PUT(a != 0 && a * b / a != b);
        PUT((a & (a - 1)) == 0);
        PUT(a == 0 ? 32 : 31 - clz(a & -a));
        uint mirrored = 0;
        _Pragma("unroll") for (int i = 0; i < 32; ++i) mirrored |= (a >> i & 1) << (31 - i);
        PUT(mirrored);
        uint sum = 0, squares = 0;
        for (uint i = 0; i < a % 300; ++i) { sum += i; squares += i * i; }
        PUT(sum); PUT(squares);
        PUT(mul24(a >> 8, b >> 8)); PUT(mad24((int)a >> 20, (int)b >> 14, 5));)"));
}

TEST(Integers, VectorsOfEveryShape) {
    expect_matches_pocl(integer_kernel("ulong", R"(
        const uchar16 bytes = as_uchar16((ulong2)(a, b));
        const short8 shorts = as_short8((ulong2)(b, c));
        const int3 three = as_int4((ulong2)(c, a)).xyz;
        #define PUT2(vector) (PUT(as_long2(vector).x), PUT(as_long2(vector).y))
        PUT2(bytes + bytes.sfedcba9876543210); PUT2(bytes >> (bytes >> (uchar)2)); PUT2(bytes > (uchar)100);
        PUT2(bytes / (bytes.s123456789abcdef0 | (uchar)1)); PUT2(sub_sat(shorts, shorts.s10325476));
        PUT2(convert_short8(bytes.odd) * (short)3); PUT2(shorts < (short)0 ? shorts >> (short)4 : ~shorts);
        PUT2((int4)(three.zxy ^ three, any(three) + 2 * all(three < 1000)));
        PUT2(shuffle(bytes, bytes.s3456789abcdef012)); PUT2(shuffle2(shorts.lo, shorts.hi, as_ushort8(bytes)));
        PUT(as_long(convert_uchar8_sat(shorts))); PUT2(upsample(shorts.even, as_ushort4(a)));
        PUT2((ulong2)(a, b) * (ulong2)(c, 3)); PUT2(select(as_int4(bytes), as_int4(shorts), three.xyzx));
        int4 chosen = 0;
        for (int i = 0; i < a % 4; ++i) chosen = chosen.yzwx ^ as_int4(shorts) >> i;
        chosen[b % 4] = chosen[c % 4] ^ 1;
        PUT2(chosen);)"));
}

TEST(Integers, ConvertToFloatInEveryRounding) {
    expect_matches_pocl(integer_kernel("long", R"(
        #define ROUNDINGS(x) PUT(as_int(convert_float_rte(x))); PUT(as_int(convert_float_rtz(x))); \
                             PUT(as_int(convert_float_rtp(x))); PUT(as_int(convert_float_rtn(x)))
        // PoCL goes through double, so 64-bit operands keep to 53 bits.
        ROUNDINGS((int)a); ROUNDINGS((uint)b); ROUNDINGS(a & ~0x7ffl); ROUNDINGS((ulong)b & ~0x7fful);
        PUT(as_int((float)(char)a)); PUT(as_int((float)(ushort)a)); PUT(as_int((float)((uint)a & ~0xffu)));
        PUT(as_int((float)(a & ~0xffffffffffl))); PUT(as_int((float)((ulong)a >> 40 << (c & 31))));)"));
}

TEST(Integers, ConvertFromFloatInEveryRounding) {
    expect_matches_pocl(integer_kernel("int", R"(
        const float x = (float)(a >> 8) * as_float((120 + (b & 15)) << 23);
        const float huge = x * as_float((127 + (c & 31)) << 23);
        #define ROUNDINGS(type) PUT(convert_##type##_sat(x)); PUT(convert_##type##_sat_rte(x)); \
                                PUT(convert_##type##_sat_rtp(x)); PUT(convert_##type##_sat_rtn(x))
        ROUNDINGS(char); ROUNDINGS(uchar); ROUNDINGS(short); ROUNDINGS(ushort); ROUNDINGS(long);
        PUT((long)huge); PUT((ulong)fabs(huge * 2.0f)); PUT((int)(x * 0.5f));
        PUT((uint)fmin(fabs(x * 2.0f), 0x1.fffffep31f));  // 2^32 is out of range, and hosts differ on it.
        PUT((long)floor(x)); PUT((long)ceil(x)); PUT((long)trunc(x)); PUT((long)round(x)); PUT((long)rint(x));)"));
}

TEST(Integers, SaturationHoldsAtTheVeryLimit) {
    expect_runs_clean({R"(kernel void limits(global const float* x, global long* out) {
                              const int i = get_global_id(0);
                              out[3 * i] = convert_int_sat(x[i]);
                              out[3 * i + 1] = convert_uint_sat(x[i]);
                              out[3 * i + 2] = convert_long_sat(x[i] * 0x1p32f);
                          })",
                       R"(global = [3]
                          args.x = { values = [2147483648.0, -2147483904.0, 4294967296.0] }
                          args.out = { count = 9 }
                          expect.out = { values = [2147483647, 2147483648, 9223372036854775807,
                                                   -2147483648, 0, -9223372036854775808,
                                                   2147483647, 4294967295, 9223372036854775807] })"});
}

TEST(Integers, DivisionIsExactOnEitherSideOfAMultiple) {
    const auto result = expect_runs_clean({R"(
        kernel void divide(global const uint* in, global uint* wrong) {
            const uint id = get_global_id(0);
            const uint b = max(in[2 * id] >> id % 32, 1u);
            const uint most = UINT_MAX >> (id / 32 % 3 == 0 ? 21 : id / 32 % 3 == 1 ? 14 : 0);
            const uint multiple = (in[2 * id + 1] & most) / b * b;
            #define CHECK(a) wrong[id] += (ulong)((a) / b) * b + (a) % b != (a) || (a) % b >= b
            for (int step = -1; step <= 1; ++step) {
                const uint a = multiple + step;
                CHECK(a); CHECK(a & 0x3ffff); CHECK(a & 0x7ff);
            }
        })",
                                           R"(global = [9600]
                                              args.in = { count = 19200, fill = "random", min = 0, max = 4294967295 }
                                              args.wrong = { count = 9600 })"});
    EXPECT_EQ(values_of(result, "wrong"), std::vector<runtime::Number>(9600, 0));
}

}  // namespace
}  // namespace qpulab::testing
