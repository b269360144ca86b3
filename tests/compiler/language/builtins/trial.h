#pragma once

// A kernel with its inputs, and with what exact arithmetic on the host says that its outputs should be.

#include <cfloat>
#include <string>
#include <vector>

#include "compiler/options.h"
#include "runtime/data/scalars.h"

namespace qpulab::testing {

using runtime::Number;

/// Stands for a result that OpenCL leaves open.
inline constexpr Number unspecified = LDBL_MAX;
/// What an output holds before the kernel runs.
inline constexpr Number untouched = 85;

struct Expected {
    Number value = untouched;
    double bound = 0;  ///< Of the error, in units.
    Number unit = 0;   ///< If not given, one ulp of a float, and 1 of any other type.
};

/// Each work-item has `length` scalars of it.
template <typename Element>
struct Buffer {
    isa::ScalarType type = isa::ScalarType::u32;
    unsigned length = 1;
    std::vector<Element> values;
    std::string space = "global";
};

struct Trial {
    static constexpr unsigned group_size = 20;

    /// Statements. `in0`, `out0` and so on point to the work-item's own scalars, with `ushort` standing for `half`.
    std::string body;
    std::vector<Buffer<Number>> inputs;
    std::vector<Buffer<Expected>> outputs;
};

struct Verdict {
    double worst_error = 0;  ///< Of those that are in bounds.
    std::string faults;      ///< The first few that are not.
};

/// The number of work-items, in whole groups, that hold at least this many scalars.
[[nodiscard]] unsigned items_for(unsigned scalars, unsigned length);

[[nodiscard]] Verdict run_trial(const Trial& trial, compiler::Options options = {});

/// A whole number from the environment, by which a run is made more thorough than the suite's.
[[nodiscard]] unsigned setting(const char* variable, unsigned otherwise);

}  // namespace qpulab::testing
