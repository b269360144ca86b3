#include <gtest/gtest.h>
#include <qpulab/qpulab.h>

TEST(Saxpy, IsRightAndQuick) {
    const qpulab::Program program = qpulab::compile(R"(
        kernel void saxpy(float a, global const float* x, global float* y) {
            y[get_global_id(0)] += a * x[get_global_id(0)];
        })");
    std::vector<float> x(3072, 2), y(3072, 1);
    const qpulab::Report report = qpulab::run(program, {.global = {y.size()}, .arguments = {2.5, x, y}});
    ASSERT_TRUE(report.passed) << report;
    EXPECT_EQ(y, std::vector<float>(3072, 6));
    EXPECT_LT(report.cycles, 8000U) << report;
}
