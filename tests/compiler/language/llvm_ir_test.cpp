#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/compiler.h"
#include "support/error.h"
#include "tests/oracle/oracle.h"
#include "tests/oracle/process.h"

namespace qpulab::testing {
namespace {

using Kind = isa::Parameter::Kind;

compiler::Source ir_source(std::string text) { return {"k.ll", std::move(text), compiler::Language::llvm_ir}; }

std::string error_from_ir(std::string text) {
    try {
        (void)compiler::compile(ir_source(std::move(text)), {});
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

/// Runs the function `k`, which takes a buffer of 64 random words and one for 64 results.
std::vector<std::vector<runtime::Number>> run_ir(const std::string& text, int level) {
    const ScratchFolder folder;
    folder.write("k.ll", text);
    const std::string launch = folder.write("k.toml", R"(source = "k.ll"
        global = [64]
        args.in = { count = 256, fill = "random", min = 0, max = 255 }
        args.out = { count = 256 })");
    const runtime::RunResult result =
        run_launch(runtime::read_launch_file(launch), {.level = level, .verify_each = true}, {});
    EXPECT_TRUE(result.report.diagnostics.empty());
    std::vector<std::vector<runtime::Number>> buffers;
    for (const char* name : {"in", "out"}) {
        const std::vector<runtime::Number> bytes = values_of(result, name);
        std::vector<runtime::Number>& words = buffers.emplace_back(bytes.size() / 4);
        for (std::size_t i = 0; i < bytes.size(); ++i) words[i / 4] += bytes[i] * (1U << i % 4 * 8);
    }
    return buffers;
}

/// `body` makes %result from %x, both i32.
void expect_ir_computes(const std::string& body, std::uint32_t (*expected)(std::uint32_t)) {
    const std::string text = fmt::format(R"(
        declare i32 @_Z13get_global_idj(i32)
        define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
          %id = call i32 @_Z13get_global_idj(i32 0)
          %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
          %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
          %x = load i32, ptr addrspace(1) %from
          {}
          store i32 %result, ptr addrspace(1) %to
          ret void
        }})",
                                         body);
    for (const int level : {0, 2}) {
        const auto buffers = run_ir(text, level);
        for (std::size_t i = 0; i < buffers[0].size(); ++i) {
            ASSERT_EQ(buffers[1][i], expected(static_cast<std::uint32_t>(buffers[0][i]))) << body << "\nat -O" << level;
        }
    }
}

TEST(Signature, HasNamesLayoutsAndTheRequiredSizeAlsoAfterEmittingIr) {
    const compiler::Source source{"k.cl", R"(
        typedef struct { char tag; float3 at; ushort grid[2][3]; } Cell;
        kernel __attribute__((reqd_work_group_size(8, 2, 1)))
        void k(Cell cell, constant uchar4* colours, local void* scratch, global half* out) {})"};
    const isa::Kernel kernel = compiler::compile(source, {}).output.kernels.at(0);
    EXPECT_EQ(kernel.required_local_size, (isa::Extent{8, 2, 1}));
    ASSERT_EQ(kernel.parameters.size(), 4U);

    const isa::DataType& cell = kernel.parameters[0].type;
    EXPECT_EQ(std::tuple(kernel.parameters[0].kind, cell.name, cell.size), std::tuple(Kind::value, "Cell", 48U));
    const isa::DataType& at = cell.members.at(1);
    EXPECT_EQ(std::tuple(at.field, at.offset, at.count, at.size), std::tuple("at", 16U, 3U, 16U));
    const isa::DataType& grid = cell.members.at(2);
    EXPECT_EQ(std::tuple(grid.count, grid.members.at(0).count, grid.members[0].members.at(0).scalar),
              std::tuple(2U, 3U, isa::ScalarType::u16));
    EXPECT_EQ(std::tuple(kernel.parameters[1].name, kernel.parameters[1].kind, kernel.parameters[1].type.name),
              std::tuple("colours", Kind::constant_pointer, "uchar4"));
    EXPECT_EQ(std::tuple(kernel.parameters[2].kind, kernel.parameters[2].type.size),
              std::tuple(Kind::local_pointer, 1U));
    EXPECT_EQ(kernel.parameters[3].type.scalar, isa::ScalarType::f16);

    const isa::Kernel again =
        compiler::compile(ir_source(compiler::compile_to_llvm_ir(source, {}).output), {}).output.kernels.at(0);
    EXPECT_TRUE(again.parameters == kernel.parameters);
    EXPECT_EQ(again.required_local_size, kernel.required_local_size);
}

TEST(Signature, ComesFromTypesAndMetadataWithoutDebugInformation) {
    const auto parameters = compiler::compile(ir_source(R"(
        define spir_kernel void @k(ptr addrspace(1) %data, <2 x i16>, ptr byval({i8, float}) %pair) !kernel_arg_base_type !0 {
          ret void
        }
        !0 = !{!"uint __attribute__((ext_vector_type(3)))*", !"", !"Pair"})"),
                                              {})
                                .output.kernels.at(0)
                                .parameters;
    EXPECT_EQ(std::tuple(parameters.at(0).name, parameters[0].type.name, parameters[0].type.size),
              std::tuple("data", "uint3", 16U));
    EXPECT_EQ(std::tuple(parameters.at(1).name, parameters[1].type.name), std::tuple("arg1", "short2"));
    EXPECT_EQ(parameters.at(2).type.members.at(1).offset, 4U);
}

TEST(LlvmIr, IntegersOfOddWidths) {
    expect_ir_computes(R"(%a = trunc i32 %x to i5
                          %b = sdiv i5 %a, 3
                          %c = mul i5 %b, %a
                          %result = sext i5 %c to i32)",
                       [](std::uint32_t x) {
                           const int a = static_cast<std::int32_t>(x << 27) >> 27;
                           return static_cast<std::uint32_t>((a / 3 * a) << 27 >> 27);
                       });
    expect_ir_computes(R"(%a = sext i32 %x to i100
                          %b = mul i100 %a, %a
                          %c = mul i100 %b, %a
                          %n = and i100 %a, 63
                          %d = ashr i100 %c, %n
                          %e = sub i100 %d, %b
                          %f = lshr i100 %e, 50
                          %result = trunc i100 %f to i32)",
                       [](std::uint32_t x) {
                           const __int128_t a = static_cast<std::int32_t>(x);
                           return static_cast<std::uint32_t>(((a * a * a >> (x & 63)) - a * a) >> 50);
                       });
    expect_ir_computes(R"(%bits = bitcast i32 %x to <32 x i1>
                          %some = shufflevector <32 x i1> %bits, <32 x i1> poison, <4 x i32> <i32 9, i32 0, i32 31, i32 4>
                          %less = icmp slt <4 x i1> %some, zeroinitializer
                          %flipped = add <4 x i1> %less, <i1 1, i1 0, i1 0, i1 0>
                          %nibble = bitcast <4 x i1> %flipped to i4
                          %result = zext i4 %nibble to i32)",
                       [](std::uint32_t x) { return (~x >> 9 & 1) | (x & 1) << 1 | x >> 31 << 2 | (x >> 4 & 1) << 3; });
}

TEST(LlvmIr, AggregatesReductionsAndOverlappingMoves) {
    expect_ir_computes(R"(%bytes = bitcast i32 %x to <4 x i8>
                          %most = call i8 @llvm.vector.reduce.umax.v4i8(<4 x i8> %bytes)
                          %sum = call {i8, i1} @llvm.uadd.with.overflow.i8(i8 %most, i8 40)
                          %nested = insertvalue {i32, [2 x {i8, i1}]} zeroinitializer, {i8, i1} %sum, 1, 1
                          %carry = extractvalue {i32, [2 x {i8, i1}]} %nested, 1, 1, 1
                          %result = zext i1 %carry to i32)",
                       [](std::uint32_t x) -> std::uint32_t {
                           return std::max({x & 255, x >> 8 & 255, x >> 16 & 255, x >> 24}) + 40 > 255 ? 1 : 0;
                       });
    expect_ir_computes(R"(%cell = alloca i32
                          store i32 %x, ptr %cell
                          %second = getelementptr i8, ptr %cell, i32 1
                          %length = and i32 %x, 3
                          call void @llvm.memmove.p0.p0.i32(ptr %second, ptr %cell, i32 %length, i1 false)
                          %result = load i32, ptr %cell)",
                       [](std::uint32_t x) {
                           const std::uint32_t moved = ((1U << 8 * (x & 3)) - 1) << 8;
                           return (x & ~moved) | (x << 8 & moved);
                       });
}

// LoopSimplify hoists the truncation in the hope of merging the exits.
TEST(LlvmIr, AnUnchangingByteIsStoredInALoopWithTwoExits) {
    expect_ir_computes(R"(%byte = trunc i32 %x to i8
                          %is_odd = trunc i32 %x to i1
                          br label %before
                      before:
                          br label %head
                      head:
                          %i = phi i32 [0, %before], [%next, %body]
                          br i1 %is_odd, label %body, label %after
                      body:
                          store volatile i8 %byte, ptr addrspace(1) %to
                          %next = add i32 %i, 1
                          %again = icmp ult i32 %next, 50
                          br i1 %again, label %head, label %after
                      after:
                          %result = load i32, ptr addrspace(1) %to)",
                       [](std::uint32_t x) { return x % 2 == 1 ? x & 255 : 0; });
}

TEST(LlvmIr, BadInputIsRefused) {
    using ::testing::StartsWith;
    EXPECT_THAT(error_from_ir("\ndefine void @k() {\n  bogus\n}"), StartsWith("k.ll:3:3: error: expected instruction"));
    EXPECT_THAT(error_from_ir("define void @k() {\n%a = add i32 %a, 1\nret void\n}\n"
                              "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}"),
                StartsWith("k.ll: error: invalid LLVM IR"));
    EXPECT_THAT(error_from_ir("BC\xc0\xde, cut short"), StartsWith("k.ll: error: invalid LLVM bitcode"));
    EXPECT_THAT(error_from_ir("target triple = \"spir64\""), StartsWith("k.ll: error: this IR is for 'spir64'"));
    EXPECT_THAT(error_from_ir(R"(define spir_kernel void @k(ptr addrspace(1) %p) {
                                   %x = load double, ptr addrspace(1) %p
                                   %y = fadd double %x, %x
                                   store double %y, ptr addrspace(1) %p
                                   ret void
                                 })"),
                StartsWith("k.ll: error: the type 'double' is not supported"));
}

}  // namespace
}  // namespace qpulab::testing
