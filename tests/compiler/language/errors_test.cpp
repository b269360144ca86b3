#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/compiler.h"
#include "support/error.h"

namespace qpulab::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string error_from(const std::string& text, const compiler::Options& options = {}) {
    try {
        (void)compiler::compile({"dir/k.cl", text}, options);
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

TEST(Errors, ClangsKeepTheirPositions) {
    EXPECT_THAT(error_from("kernel void k() {\n  nothing = 1;\n}"),
                StartsWith("dir/k.cl:2:3: error: use of undeclared identifier 'nothing'"));
    EXPECT_THAT(error_from("kernel void k(global float* p) {\n  double d = *p;\n}"),
                AllOf(StartsWith("dir/k.cl:2:3: error:"), HasSubstr("double")));
}

TEST(Errors, WhatIsNotSupportedIsNamedAtItsPosition) {
    EXPECT_EQ(error_from("struct S { int a; };\nkernel void k(struct S s) { printf(\"%d\", s); }"),
              "dir/k.cl:2:29: error: argument 2 of printf is not a number, a vector or a pointer");
    EXPECT_EQ(error_from("int f(int);\nint g(int n) { return f(n); }\nint f(int n) { return n ? g(n - 1) : 0; }\n"
                         "kernel void k(global int* p) { *p = f(*p); }"),
              "dir/k.cl:2:23: error: recursion is not supported: 'f' is called while it is running");
    EXPECT_EQ(error_from("int missing(void);\nkernel void k(global int* p) { *p = missing(); }"),
              "dir/k.cl:2:37: error: 'missing' is declared but not defined");
    EXPECT_EQ(error_from("extern constant int table[];\nkernel void k(global int* p) { *p = table[*p]; }"),
              "dir/k.cl:2:37: error: 'table' is declared but not defined");
    EXPECT_EQ(error_from("\nkernel void k(read_only image2d_t picture) {}"),
              "dir/k.cl:2: error: parameter 'picture': images and samplers are not supported");
    EXPECT_EQ(error_from("kernel void k() { __asm__ volatile(\"nop\"); }"),
              "dir/k.cl:1:19: error: inline assembly is not supported");
    EXPECT_EQ(error_from("kernel void k() { __builtin_trap(); }"),
              "dir/k.cl:1:19: error: 'llvm.trap' is not supported");
    EXPECT_THAT(error_from("kernel __attribute__((reqd_work_group_size(65536, 65536, 1))) void k() {}"),
                StartsWith("dir/k.cl:1: error: the required work-group size is 65536 x 65536 x 1"));
}

TEST(Errors, AnAddressThatInitialisesAnIntegerIsRefused) {
    EXPECT_EQ(error_from("constant int t[] = {1, 2};\nconstant uint a[] = {0, (uint)&t[1]};\n"
                         "kernel void k(global uint* p) { *p = a[*p]; }"),
              "dir/k.cl:3: error: the initialiser of 'a' may hold only numbers, and pointers to __constant variables");
}

TEST(Errors, AnAtomicOnALongIsNotAppliedToHalfOfIt) {
    for (const std::string call : {"atom_add(p, 1)", "atomic_xchg(p, 1)", "atom_max(own + 1, 1u)"}) {
        EXPECT_THAT(error_from("kernel void k(global long* p) { local ulong own[2];\n  " + call + "; }",
                               {.build_options = {"-w"}}),
                    StartsWith("dir/k.cl:2:3: error: 64-bit atomics are not supported"));
    }
    EXPECT_EQ(error_from("kernel void k(global long* p) { atom_add((global int*)p, 1); }"), "no error");
}

TEST(Errors, CallsThatWouldInlineWithoutEndAreRefused) {
    std::string text = "int f0(int x) { return x * x + 1; }\n";
    for (int i = 1; i <= 40; ++i) {
        const std::string inner = "f" + std::to_string(i - 1);
        text.append("int f" + std::to_string(i)).append("(int x) { return " + inner).append("(" + inner + "(x)); }\n");
    }
    EXPECT_THAT(error_from(text + "kernel void k(global int* p) { *p = f40(*p); }"),
                HasSubstr("has more than 1000000 operations"));
}

TEST(Errors, ASamplerThatNothingUsesIsNone) {
    EXPECT_NO_THROW((void)compiler::compile({"k.cl", R"(
        constant sampler_t everywhere = CLK_FILTER_LINEAR;
        int ignoring(sampler_t sampler) { return 1; }
        kernel void k(global int* out) {
            const sampler_t left_over = CLK_FILTER_NEAREST;
            *out = ignoring(left_over) + ignoring(everywhere);
        })"},
                                            {.verify_each = true}));
}

TEST(Errors, OnlyTheKernelAskedForMustBeSupported) {
    const std::string text = "kernel void good() {}\nkernel void bad(image2d_t picture) { __builtin_trap(); }";
    EXPECT_EQ(error_from(text, {.kernel = "good"}), "no error");
    EXPECT_THAT(error_from(text, {.kernel = "god"}), AllOf(HasSubstr("unknown kernel 'god'"), HasSubstr("'good'")));
}

TEST(BuildOptions, AreOpenClsAndNoOthers) {
    const std::string text = "kernel void k(global int* p) { *p = N; }";
    EXPECT_EQ(error_from(text, {.build_options = {"-D", "N=1", "-cl-mad-enable", "-cl-std=CL1.1"}}), "no error");
    EXPECT_THAT(error_from(text, {.build_options = {"-cl-mad-enabled"}}), HasSubstr("'-cl-mad-enable'"));
    EXPECT_THAT(error_from(text, {.build_options = {"-load"}}), HasSubstr("unknown build option '-load'"));
    EXPECT_THAT(error_from(text, {.build_options = {"-cl-std=CL2.0"}}), HasSubstr("the language is OpenCL C 1.2"));
    EXPECT_THAT(error_from(text, {.build_options = {"-D"}}), HasSubstr("'-D' needs a value"));
}

TEST(BuildOptions, DecideWhatBecomesOfWarnings) {
    const compiler::Source source{"k.cl", "kernel void k(global char* p) { *p = 1000; }"};
    EXPECT_THAT(compiler::compile(source, {}).warnings, StartsWith("k.cl:1:38: warning:"));
    EXPECT_EQ(compiler::compile(source, {.build_options = {"-w"}}).warnings, "");
    EXPECT_THAT(error_from(source.text, {.build_options = {"-Werror"}}), StartsWith("dir/k.cl:1:38: error:"));
}

}  // namespace
}  // namespace qpulab::testing
