#include "emulator/diagnostic_log.h"

#include <algorithm>

namespace qpulab::emulator {

Diagnostic* DiagnosticLog::record(const Site& site, const Problem& problem) {
    const auto [entry, is_new] = entries_.try_emplace({site.pc, problem.kind, problem.severity, problem.variant});
    Diagnostic& kept = entry->second;
    if (!is_new) {
        ++kept.occurrences;
        if (std::tie(kept.cycle, kept.qpu) <= std::tie(site.now, site.qpu)) return nullptr;
    }
    kept = {.severity = problem.severity,
            .kind = problem.kind,
            .qpu = site.qpu,
            .pc = site.pc,
            .lane = problem.lane,
            .cycle = site.now,
            .occurrences = kept.occurrences};
    return &kept;
}

void DiagnosticLog::list(Results& results) const {
    std::vector<const Diagnostic*> in_order;
    in_order.reserve(entries_.size());
    for (const auto& entry : entries_) in_order.push_back(&entry.second);
    std::ranges::stable_sort(in_order, {}, [](const Diagnostic* entry) { return std::pair(entry->cycle, entry->qpu); });

    std::map<std::pair<DiagnosticKind, Severity>, std::size_t> listed;
    for (const Diagnostic* entry : in_order) {
        if (++listed[{entry->kind, entry->severity}] <= most_of_a_kind) {
            results.diagnostics.push_back(*entry);
        } else {
            results.diagnostics_dropped += entry->occurrences;
        }
    }
}

}  // namespace qpulab::emulator
