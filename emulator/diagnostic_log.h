#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "emulator/results.h"

namespace qpulab::emulator {

/// An instruction being issued.
struct Site {
    unsigned qpu = 0;
    Address pc = 0;
    Cycle now = 0;
};

struct Problem {
    Severity severity = Severity::error;
    DiagnosticKind kind = DiagnosticKind::hazard;
    std::optional<unsigned> lane;
    /// Tells apart problems of one kind at one instruction.
    unsigned variant = 0;
};

/// Keeps the earliest occurrence of each problem at each instruction, in whatever order QPUs report them.
class DiagnosticLog {
public:
    static constexpr std::size_t most_of_a_kind = 20;

    /// `message` makes the text, and is called only for an occurrence that is kept. That occurrence is returned.
    template <typename Message>
    [[gnu::noinline, gnu::cold]] Diagnostic* report(const Site& site, const Problem& problem, const Message& message) {
        Diagnostic* kept = record(site, problem);
        if (kept != nullptr) kept->message = message();
        return kept;
    }

    /// Fills in the diagnostics of `results`.
    void list(Results& results) const;

    void clear() { entries_.clear(); }

private:
    Diagnostic* record(const Site& site, const Problem& problem);

    std::map<std::tuple<Address, DiagnosticKind, Severity, unsigned>, Diagnostic> entries_;
};

}  // namespace qpulab::emulator
