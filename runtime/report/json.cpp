#include "runtime/report/json.h"

#include "isa/names.h"
#include "runtime/report/json_tree.h"

namespace qpulab::runtime {
namespace {

Json counts_json(const isa::InstructionCounts& counts) {
    return {{"instructions", counts.instructions},
            {"constant_loads", counts.constant_loads},
            {"moves", counts.moves},
            {"nops", counts.nops},
            {"dual_issued", counts.dual_issued},
            {"spills", counts.spills}};
}

Json code_json(const isa::InstructionCounts& counts, const std::optional<isa::RegisterCounts>& peak) {
    Json code = counts_json(counts);
    code["peak_registers"] = peak ? Json{{"a", peak->a}, {"b", peak->b}, {"accumulators", peak->accumulators}} : Json();
    return code;
}

Json executed_json(const Report& report) {
    const emulator::Results& results = report.results;
    Json executed = counts_json(report.executed);
    executed.update({{"tmu_requests", results.tmu_requests},
                     {"dma_loads", results.dma_loads},
                     {"dma_stores", results.dma_stores},
                     {"dma_bytes_loaded", results.dma_bytes_loaded},
                     {"dma_bytes_stored", results.dma_bytes_stored},
                     {"add_operations", results.add_operations},
                     {"mul_operations", results.mul_operations}});
    return executed;
}

Json stalls_json(const emulator::Stalls& stalls) {
    Json json = Json::object();
    for (std::size_t i = 0; i < stalls.size(); ++i)
        json[std::string(name(static_cast<emulator::Stall>(i)))] = stalls[i];
    return json;
}

Json place_json(const std::optional<Place>& place, const SourcePosition& source) {
    return {{"qpu", place ? Json(place->qpu) : Json()},
            {"pc", place ? Json(place->pc) : Json()},
            {"file", source.file.empty() ? Json() : Json(source.file)},
            {"line", source.line == 0 ? Json() : Json(source.line)}};
}

Json diagnostic_json(const Diagnostic& diagnostic) {
    Json json{{"severity", name(diagnostic.severity)}, {"kind", diagnostic.kind}, {"message", diagnostic.message}};
    json.update(place_json(diagnostic.place, diagnostic.source));
    json["lane"] = or_null(diagnostic.lane);
    json["cycle"] = diagnostic.place ? Json(diagnostic.cycle) : Json();
    json["occurrences"] = diagnostic.occurrences;
    json["notes"] = Json::array();
    for (const Diagnostic::Note& note : diagnostic.notes) {
        json["notes"].push_back(place_json(note.place, note.place.source));
        json["notes"].back()["message"] = note.what;
    }
    return json;
}

Json variant_json(const isa::Variant& variant) {
    const std::string_view tiling = isa::tiling_names.at(static_cast<std::size_t>(variant.tiling));
    const isa::RangeGuard& range = variant.guard.range;
    return {{"local_size", or_null(variant.guard.local_size)},
            {"distinct_buffers", variant.guard.distinct_buffers},
            {"local_in_vpm", variant.guard.local_in_vpm},
            {"range", {{"least", range.least}, {"most", or_null(range.most)}, {"multiple", range.multiple}}},
            {"tiling", variant.tiling == isa::Tiling::none ? Json() : Json(tiling)},
            {"code", code_json(isa::count_code(variant), variant.peak_registers)}};
}

}  // namespace

std::string to_json(const Report& report) {
    const emulator::Results& results = report.results;
    Json document{
        {"format", json_format},
        {"kernel", report.kernel},
        {"board", report.board.name},
        {"jitter", or_null(report.jitter)},
        {"passed", !report.failed()},
        {"cycles", results.cycles},
        {"seconds", report.seconds()},
        {"seconds_with_launch", report.seconds() + report.launch_seconds},
        {"code", code_json(report.code, report.peak_registers)},
        {"executed", executed_json(report)},
        {"lanes", {{"in_mask", or_null(report.lanes_in_mask)}, {"enabled", report.lanes_enabled()}}},
        {"stalls", stalls_json(results.stalls())},
        {"qpus", Json::array()},
        {"counters", Json::object()},
        {"diagnostics", Json::array()},
        {"diagnostics_not_listed", results.diagnostics_dropped},
        {"printed", report.printed},
    };
    for (const emulator::QpuResults& qpu : results.qpus) {
        document["qpus"].push_back({{"issuing", qpu.issuing}, {"stalled", qpu.stalls.total()}, {"idle", qpu.idle}});
    }
    for (const emulator::Counter& counter : results.counters) {
        document["counters"][std::string(counter.name)] = counter.value;
    }
    for (const Diagnostic& diagnostic : report.diagnostics) {
        document["diagnostics"].push_back(diagnostic_json(diagnostic));
    }
    for (const emulator::Cycle cycles : report.launches) document["launches"].push_back({{"cycles", cycles}});
    document["host"] = {{"compile_seconds", report.compile_seconds}, {"simulate_seconds", report.simulate_seconds}};
    return to_document(document);
}

std::string to_json(const isa::Program& program, double compile_seconds) {
    Json kernels = Json::array();
    for (const isa::Kernel& kernel : program.kernels) {
        Json variants = Json::array();
        for (const isa::Variant& variant : kernel.variants) variants.push_back(variant_json(variant));
        kernels.push_back({{"name", kernel.name}, {"variants", variants}});
    }
    return to_document(
        {{"format", json_format}, {"kernels", kernels}, {"host", {{"compile_seconds", compile_seconds}}}});
}

std::string failure_json(std::string_view kind, std::string_view message) {
    const Json diagnostic = diagnostic_json({.kind = std::string(kind), .message = std::string(message)});
    return to_document({{"format", json_format}, {"passed", false}, {"diagnostics", Json::array({diagnostic})}});
}

}  // namespace qpulab::runtime
