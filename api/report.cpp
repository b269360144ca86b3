#include "api/report.h"

#include <nlohmann/json.hpp>
#include <ostream>

#include "runtime/report/json.h"
#include "runtime/report/text.h"

namespace qpulab {
namespace {

Report::Counts counts_in(const nlohmann::json& object) {
    Report::Counts counts;
    for (const auto& [key, value] : object.items()) {
        if (value.is_number()) counts[key] = value;
    }
    return counts;
}

Diagnostic public_diagnostic(const runtime::Diagnostic& diagnostic) {
    return {.is_error = diagnostic.severity == emulator::Severity::error,
            .kind = diagnostic.kind,
            .message = diagnostic.message,
            .qpu = diagnostic.place ? std::optional(diagnostic.place->qpu) : std::nullopt,
            .file = diagnostic.source.file,
            .line = diagnostic.source.line};
}

}  // namespace

Report api::public_report(const runtime::Report& report) {
    // The counts come by way of the document, so that they have its names.
    const auto document = nlohmann::json::parse(runtime::to_json(report));
    Report result{.passed = !report.failed(),
                  .cycles = report.results.cycles,
                  .seconds = report.seconds(),
                  .code = counts_in(document.at("code")),
                  .executed = counts_in(document.at("executed")),
                  .stalls = counts_in(document.at("stalls")),
                  .counters = counts_in(document.at("counters")),
                  .printed = report.printed,
                  .text = runtime::to_text(report.diagnostics) + runtime::to_text(report)};
    for (const runtime::Diagnostic& diagnostic : report.diagnostics)
        result.diagnostics.push_back(public_diagnostic(diagnostic));
    return result;
}

std::ostream& v1::operator<<(std::ostream& stream, const Report& report) { return stream << report.text; }

}  // namespace qpulab
