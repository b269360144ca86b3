#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/oracle/process.h"

namespace qpulab::testing {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

/// Runs the real program.
inline ProcessResult qpulab(std::vector<std::string> words) {
    words.insert(words.begin(), QPULAB_PROGRAM);
    return run_process(words);
}

/// Throws unless the whole of standard output is one document.
inline nlohmann::json json_of(const ProcessResult& result) { return nlohmann::json::parse(result.out); }

inline std::ostream& operator<<(std::ostream& stream, const ProcessResult& result) {
    return stream << "status " << result.status << "\n" << result.out << result.err;
}

MATCHER_P(RefusesWith, text, "") { return arg.status == 2 && arg.err.find(text) != std::string::npos; }
MATCHER(Succeeds, "") { return arg.status == 0; }

}  // namespace qpulab::testing
