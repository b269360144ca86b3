#include <fmt/core.h>
#include <gtest/gtest.h>

#include <sstream>

#include "isa/printf_buffer.h"
#include "runtime/report/text.h"
#include "tests/oracle/oracle.h"
#include "tests/oracle/process.h"

namespace qpulab::testing {
namespace {

/// What one work-item prints, which must be the same however it is built. `one` is a 1 that the compiler cannot see.
std::string printed_by(const std::string& statements) {
    const KernelText kernel{"kernel void k(int one) {" + statements + "}", "global = [1]\nargs.one = 1"};
    std::string printed = expect_runs_clean(kernel).report.printed;
    EXPECT_EQ(expect_runs_clean(kernel, {.level = 0}).report.printed, printed);
    EXPECT_EQ(expect_runs_clean(kernel, {.lanes = compiler::LaneUse::vector}).report.printed, printed);
    return printed;
}

runtime::Report report_of(const std::string& source, const std::string& launch) {
    const ScratchFolder folder;
    folder.write("k.cl", source);
    return run_launch(runtime::read_launch_file(folder.write("k.toml", "source = \"k.cl\"\n" + launch))).report;
}

TEST(Printf, ConvertsIntegers) {
    EXPECT_EQ(printed_by(R"(printf("%d %i %u %o %x %X %c%%\n", -one, 42, -one, 8 * one, 255, 0xabc * one, 'a' + one);
                            printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%#x] [%#o] [%.0d]\n", 7, 7, -7, 7, 7, 7, 31, 8, 0);
                            printf("%hhd %hhu %hd %hx %ld %lu %lx\n", 200, -one, 40000, -one, LONG_MIN + one, ULONG_MAX, (long)one << 40);
                            printf("%d %d [%*d] [%.*d]", (char)-one, (ushort)-one, -3, 1, 2, 1);)"),
              "-1 42 4294967295 10 ff ABC b%\n"
              "[    7] [7    ] [-0007] [+7] [ 7] [007] [0x1f] [010] []\n"
              "-56 255 -25536 ffff -9223372036854775807 18446744073709551615 10000000000\n"
              "-1 65535 [1  ] [01]");
}

TEST(Printf, ConvertsFloats) {
    EXPECT_EQ(printed_by(R"(const float x = 1234.5f * one;
                            printf("%f %.2F %e %.1E %g %G %a %.1A\n", x, x, x, x, x, 1e-10f, x, 0.75f);
                            printf("[%10.1f] [%-8.0f] [%#.0f] [%+08.1f] %f %F %e %f", x, 2.5f, 2.0f, x, INFINITY, -INFINITY, NAN, -0.0f);)"),
              "1234.500000 1234.50 1.234500e+03 1.2E+03 1234.5 1E-10 0x1.34ap+10 0X1.8P-1\n"
              "[    1234.5] [2       ] [2.] [+01234.5] inf -INF nan -0.000000");
}

TEST(Printf, ConvertsVectorsOfEveryWidthAndSize) {
    EXPECT_EQ(printed_by(R"(printf("%2.2v4hlf %#v4hhx\n", (float4)(1, 2, 3, 4) * one, (uchar4)(0xfa, 0xfb, 0xfc, 0xfd));
                            printf("%v3hhd|%v3hd|%v3hld|%v3ld|%d\n", (char3)(-1, 2, one), (short3)(-300, 2, one), (int3)(one, 2, -3),
                                   (long3)(LONG_MIN, one, 3), 9);
                            printf("%v2lx %v8hu %v2hle\n", (ulong2)(ULONG_MAX, one), (ushort8)(1, 2, 3, 4, 5, 6, 7, -one), (float2)(0.5f));
                            printf("%v16hlx", (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + one);)"),
              "1.00,2.00,3.00,4.00 0xfa,0xfb,0xfc,0xfd\n"
              "-1,2,1|-300,2,1|1,2,-3|-9223372036854775808,1,3|9\n"
              "ffffffffffffffff,1 1,2,3,4,5,6,7,65535 5.000000e-01,5.000000e-01\n"
              "1,2,3,4,5,6,7,8,9,a,b,c,d,e,f,10");
}

TEST(Printf, FollowsStringsThatAreChosenAtRunTime) {
    EXPECT_EQ(printed_by(
                  R"(printf("[%s] [%6s] [%-6s] [%.2s] [%s] %s\n", "100%d", "abc", "abc", "abc", "", one ? "yes" : "no");
                            printf(one > 1 ? "many %d" : "one %d %p", one, (global int*)0x1230);)"),
              "[100%d] [   abc] [abc   ] [ab] [] yes\none 1 0x1230");
}

TEST(Printf, CopiesAConversionThatCannotBeMade) {
    EXPECT_EQ(printed_by(R"(char own[] = {'a', 0};
                            printf("%f %d %s %s %v2hld %99999999999d %y %n %d %d %", 1, 1.0f, 7, own, (int4)(1), 1, 5);)"),
              "%f %d %s %s %v2hld %99999999999d %y %n 5 %d %");
}

TEST(Printf, EachWorkItemsCallsArriveWholeAndInOrder) {
    const KernelText kernel{R"(kernel void k(global int* status) {
                                   const int id = get_global_id(0);
                                   for (int i = 0; i < id % 4; ++i) status[id] += printf("%d %d\n", id, i) + 1;
                                   barrier(CLK_GLOBAL_MEM_FENCE);
                               })",
                            "global = [300]\nlocal = [50]\nargs.status = { count = 300 }"};
    const runtime::RunResult result = expect_runs_clean(kernel, {}, {.check = true});
    std::vector<runtime::Number> lines_of(300);
    std::istringstream lines(result.report.printed);
    for (int id = 0, i = 0; lines >> id >> i;) EXPECT_EQ(lines_of.at(id)++, i);
    for (int id = 0; id < 300; ++id) EXPECT_EQ(lines_of[id], id % 4);
    EXPECT_EQ(values_of(result, "status"), lines_of);
}

TEST(Printf, NoIdleLanePrintsHoweverTheLanesAreFilled) {
    const std::string source = R"(kernel void k(global const int* in, global int* out) {
                                      const int at = get_global_id(1) * 64 + get_global_id(0);
                                      out[at] = in[at] + in[at + 64] + in[at + 128];
                                      printf(".");
                                  })";
    for (const auto& [width, height] : {std::pair(37, 6), std::pair(64, 32), std::pair(1, 35)}) {
        const std::string launch = fmt::format(
            "global = [{}, {}]\nargs.in = {{ count = 4096 }}\nargs.out = {{ count = 4096 }}", width, height);
        EXPECT_EQ(expect_runs_clean({source, launch}, {.level = 3}).report.printed, std::string(width * height, '.'));
    }
}

TEST(Printf, AFullBufferFailsTheCallAndIsReported) {
    constexpr unsigned calls_that_fit = isa::printf_capacity_words / (isa::printf_header_words + 32);
    const runtime::Report report = report_of(
        R"(kernel void k(global int* failures) { if (printf(".", (long16)(1)) == -1) atomic_inc(failures); })",
        "global = [31000]\nargs.failures = { count = 1 }\nexpect.failures = { values = [" +
            std::to_string(31000 - calls_that_fit) + "] }");
    EXPECT_EQ(report.printed, std::string(calls_that_fit, '.'));
    ASSERT_EQ(report.diagnostics.size(), 1) << runtime::to_text(report.diagnostics);
    EXPECT_EQ(report.diagnostics[0].kind, "printf-limit");
    EXPECT_FALSE(report.failed());
}

TEST(Printf, WhatWasPrintedOutlivesAFault) {
    const runtime::Report report =
        report_of(R"(kernel void k(global int* out) { printf("before\n"); out[100000] = 1; })",
                  "global = [1]\nargs.out = { count = 1 }");
    EXPECT_TRUE(report.failed());
    EXPECT_EQ(report.printed, "before\n");
}

}  // namespace
}  // namespace qpulab::testing
