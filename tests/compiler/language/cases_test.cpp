#include <gtest/gtest.h>

#include "tests/oracle/oracle.h"

namespace qpulab::testing {
namespace {

class CaseKernel : public ::testing::TestWithParam<std::filesystem::path> {};

TEST_P(CaseKernel, MatchesPocl) { expect_matches_pocl(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Cases, CaseKernel, ::testing::ValuesIn(launch_files_in("cases")),
                         [](const auto& test) { return test.param.stem().string(); });

}  // namespace
}  // namespace qpulab::testing
