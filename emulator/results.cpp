#include "emulator/results.h"

#include <algorithm>
#include <numeric>

namespace qpulab::emulator {

std::string_view name(Stall stall) {
    constexpr std::array<std::string_view, stall_count> names{
        "instruction_cache", "uniform",  "tmu_result", "tmu_request", "sfu",      "vpm_read",
        "vpm_write",         "dma_load", "dma_store",  "mutex",       "semaphore"};
    return names.at(static_cast<std::size_t>(stall));
}

std::string_view name(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

std::string_view name(DiagnosticKind kind) {
    constexpr std::array<std::string_view, 11> names{
        "deadlock",   "hazard",      "out-of-bounds", "stale-read",       "race", "cycle-limit", "illegal-instruction",
        "breakpoint", "unsupported", "uninitialised", "divergent-barrier"};
    return names.at(static_cast<std::size_t>(kind));
}

Cycle Stalls::total() const { return std::accumulate(begin(), end(), Cycle{0}); }

Stalls& Stalls::operator+=(const Stalls& other) {
    for (std::size_t reason = 0; reason < stall_count; ++reason) (*this)[reason] += other[reason];
    return *this;
}

std::uint64_t Results::instructions_executed() const {
    std::uint64_t total = 0;
    for (const QpuResults& qpu : qpus) total += qpu.instructions;
    return total;
}

Stalls Results::stalls() const {
    Stalls total{};
    for (const QpuResults& qpu : qpus) total += qpu.stalls;
    return total;
}

bool Results::has_errors() const {
    return std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity) != diagnostics.end();
}

std::uint64_t Results::counter(unsigned source) const {
    const auto found = std::ranges::find(counters, source, &Counter::source);
    return found == counters.end() ? 0 : found->value;
}

}  // namespace qpulab::emulator
