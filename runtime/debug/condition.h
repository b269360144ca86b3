#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/debug/frame.h"

namespace qpulab::debug {

/// Comparisons joined by `&&`, such as `qpu == 3 && item == (5, 7) && sum > 1.5`. docs/debugger.md has the names.
/// It refers to the build.
class Condition {
public:
    /// An empty text always holds. Throws InputError.
    Condition(std::string_view text, const Build& build);

    /// Whether each variable that it names can be read as the instruction is about to run.
    [[nodiscard]] bool is_readable_at(std::uint32_t instruction) const;

    /// The first lane in which it all holds. Lanes that are masked off do not count, if `wants_active_lane` or if it
    /// names a work-item or a variable.
    [[nodiscard]] std::optional<unsigned> first_lane(const Frame& frame, unsigned qpu, Cycle now,
                                                     bool wants_active_lane) const;

private:
    struct Comparison {
        enum class Subject : std::uint8_t { qpu, lane, cycle, item, in_register, variable };
        /// One of several that share a name.
        struct Candidate {
            const isa::Variable* variable = nullptr;
            runtime::Component component;
        };

        Subject subject = Subject::qpu;
        unsigned dimension = 0;
        isa::Storage storage;
        std::vector<Candidate> candidates;
        std::string relation;
        runtime::Number value = 0;
        bool is_real = false;  ///< Written with a point or an exponent.
    };

    void add_clause(std::string_view clause);
    [[nodiscard]] Comparison comparison_of(const std::string& name) const;
    [[nodiscard]] static LaneValues values_of(const Comparison& comparison, const Frame& frame, unsigned qpu,
                                              Cycle now);

    const Build* build_;
    std::vector<Comparison> comparisons_;
};

}  // namespace qpulab::debug
