// The single values here were captured on silicon by the VC4C project (test/opcode_test.h, opcode_pack_test.h,
// unpack_test.h and doc/sfu_accuracy.txt), or follow from the rules that those captures fit.

#include "emulator/alu.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <fstream>
#include <sstream>

#include "emulator/sfu.h"
#include "isa/operations.h"

namespace qpulab::emulator {
namespace {

using isa::AddOp;
using isa::MulOp;
using isa::Pack;

std::uint32_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }
float special(SpecialFunction function, float x) {
    return std::bit_cast<float>(special_function(function, bits_of(x)));
}

TEST(Alu, FloatsRoundTowardZero) {
    EXPECT_EQ(compute(AddOp::fadd, float_one, bits_of(-0x1p-95F)).value, 0x3f7fffffU);
    EXPECT_EQ(compute(AddOp::fadd, float_one, bits_of(0x1.8p-24F)).value, float_one);
    EXPECT_EQ(compute(MulOp::fmul, 0x3fffffff, 0x3f800003).value, 0x40000002U);
    EXPECT_EQ(compute(AddOp::itof, 0x7fffffff, 0).value, 0x4effffffU);
}

TEST(Alu, FloatsHaveNoDenormalsNegativeZeroOrNan) {
    EXPECT_EQ(compute(AddOp::fadd, 1, 1).value, 0U);
    EXPECT_EQ(compute(AddOp::fadd, sign_bit, sign_bit).value, 0U);
    EXPECT_EQ(compute(MulOp::fmul, 0, float_infinity).value, 0U);
    EXPECT_EQ(compute(AddOp::fsub, float_infinity, float_infinity).value, sign_bit | float_infinity);
    EXPECT_EQ(compute(AddOp::fadd, 0x7fffffff, float_one).value, float_infinity);
    EXPECT_EQ(compute(MulOp::fmul, 0x7f000000, 0x40000000).value, float_infinity);
}

TEST(Alu, ConversionOutOfRangeGivesZero) {
    EXPECT_EQ(compute(AddOp::ftoi, bits_of(0x1p31F), 0).value, 0U);
    EXPECT_EQ(compute(AddOp::ftoi, bits_of(-0x1p31F), 0).value, sign_bit);
    EXPECT_EQ(compute(AddOp::ftoi, bits_of(-2.9F), 0).value, 0xfffffffeU);
}

TEST(Alu, AnOverflowingSubtractionSaturatesToTheWrongEnd) {
    EXPECT_EQ(pack(Pack::saturate, false, compute(AddOp::sub, sign_bit, 1), 0), 0x7fffffffU);
    EXPECT_EQ(pack(Pack::saturate, false, compute(AddOp::add, 0x7fffffff, 1), 0), 0x7fffffffU);
}

TEST(Alu, PackKeepsTheOtherBytes) {
    EXPECT_EQ(pack(Pack::saturate_byte_c, false, {300}, 0x11223344), 0x11ff3344U);
    EXPECT_EQ(pack(Pack::half_b, true, {float_one}, 0x11223344), 0x3c003344U);
    EXPECT_EQ(pack_colour(Pack::byte_b, bits_of(0.5F), 0x11223344), 0x11228044U);
    EXPECT_EQ(unpack(isa::Unpack::byte_a, true, 1), 0x3b808080U);
}

TEST(Sfu, IsAsInexactAsSilicon) {
    EXPECT_EQ(special(SpecialFunction::exp2, 0), 1 + 0x1p-15F);
    EXPECT_EQ(special(SpecialFunction::log2, 0.5F), -1 + 0x1p-16F);
    EXPECT_EQ(special(SpecialFunction::log2, -2), 1);
    for (int step = 0; step < 2000; ++step) {
        const float x = 0.01F + 0.37F * static_cast<float>(step);
        const double error = std::abs(double{special(SpecialFunction::recip, x)} * x - 1);
        EXPECT_LT(error, 1e-4);
        EXPECT_GT(error, 1e-5);
        EXPECT_NEAR(special(SpecialFunction::recipsqrt, -x) * std::sqrt(x), 1, 1e-4);
        EXPECT_NEAR(special(SpecialFunction::log2, x), std::log2(x), 6.8e-5);
    }
}

TEST(Sfu, HasTheSpecialCasesOfSilicon) {
    EXPECT_EQ(special_function(SpecialFunction::recip, 1), float_infinity);
    EXPECT_EQ(special_function(SpecialFunction::recip, 0xffffffff), 0U);
    EXPECT_EQ(special_function(SpecialFunction::exp2, bits_of(1000)), float_infinity);
    EXPECT_EQ(special_function(SpecialFunction::exp2, sign_bit | float_infinity), 0U);
    EXPECT_EQ(special_function(SpecialFunction::log2, 0), sign_bit | float_infinity);
}

struct SiliconRow {
    std::string op, mode, a, b, result, flags;
};

std::uint32_t from_hex(const std::string& text) { return text == "-" ? 0 : std::stoul(text, nullptr, 16); }

template <typename Enum>
std::optional<Enum> named(std::string_view name, unsigned count) {
    for (unsigned code = 0; code < count; ++code) {
        if (isa::name(static_cast<Enum>(code)) == name) return static_cast<Enum>(code);
    }
    return std::nullopt;
}

void check_special_row(const SiliconRow& row) {
    float value = std::stof(row.a);
    // Nested calls read from the inside out.
    for (std::size_t at = row.op.size(); at != 0;) {
        at = row.op.rfind("sfu_", at - 1);
        const std::string function = row.op.substr(at + 4, 3);
        value = special(function == "exp"   ? SpecialFunction::exp2
                        : function == "log" ? SpecialFunction::log2
                        : function == "rec" ? SpecialFunction::recip
                                            : SpecialFunction::recipsqrt,
                        value);
    }
    const float expected = std::stof(row.result);
    if (std::isinf(expected)) {
        EXPECT_EQ(value, expected);
    } else {
        EXPECT_NEAR(value, expected, row.op == "sfu_log2" ? 7e-5 : 1.3e-4 * std::abs(expected));
    }
}

void check_alu_row(const SiliconRow& row) {
    const auto add = named<AddOp>(row.op == "v8adds" || row.op == "v8subs" ? "a" + row.op : row.op, 32);
    const auto mul = named<MulOp>(row.op, 8);
    const AluResult result =
        add ? compute(*add, from_hex(row.a), from_hex(row.b)) : compute(mul.value(), from_hex(row.a), from_hex(row.b));
    const Pack mode = row.mode == "-" ? Pack::none : named<Pack>(row.mode.substr(5), 16).value();
    EXPECT_EQ(pack(mode, (add ? isa::info(*add) : isa::info(*mul)).float_result, result, 0), from_hex(row.result));
    if (row.flags == "?") return;
    EXPECT_EQ(row.flags.find('N') != std::string::npos, (result.value & sign_bit) != 0);
    EXPECT_EQ(row.flags.find('Z') != std::string::npos, result.value == 0);
    EXPECT_EQ(row.flags.find('C') != std::string::npos, result.carry);
}

TEST(Alu, MatchesEveryResultCapturedOnSilicon) {
    std::ifstream file(QPULAB_SOURCE_DIR "/../shared/hardware/silicon-results.tsv");
    if (!file) GTEST_SKIP() << "the table of results captured on silicon is not beside the source tree";
    unsigned rows = 0;
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with('#')) continue;
        SCOPED_TRACE(line);
        SiliconRow row;
        std::istringstream(line) >> row.op >> row.mode >> row.a >> row.b >> row.result >> row.flags;
        if (row.mode == "decimal") {
            check_special_row(row);
        } else if (row.op == "unpack") {
            const auto mode = named<isa::Unpack>(row.mode.substr(0, row.mode.find_first_of("if")), 8);
            EXPECT_EQ(unpack(mode.value(), row.mode.ends_with('f'), from_hex(row.a)), from_hex(row.result));
        } else {
            check_alu_row(row);
        }
        ++rows;
    }
    EXPECT_GT(rows, 6000U);
}

}  // namespace
}  // namespace qpulab::emulator
