#include "runtime/profile/json.h"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

#include "isa/disassembler.h"
#include "runtime/report/json.h"
#include "runtime/report/json_tree.h"
#include "runtime/report/text.h"

namespace qpulab::profile {
namespace {

using runtime::dump;
using runtime::Json;

Json bound_json(const Bound& bound, Cycle cycles) {
    const Floor& floor = bound.floor;
    return {{"limit", name(bound.limit)},
            {"floor",
             {{"cycles", floor.cycles()},
              {"distance",
               floor.cycles() == 0 ? Json() : Json(static_cast<double>(cycles) / static_cast<double>(floor.cycles()))},
              {"arithmetic_cycles", floor.arithmetic},
              {"add_operations", floor.add_operations},
              {"mul_operations", floor.mul_operations},
              {"sfu_operations", floor.sfu_operations},
              {"memory_cycles", floor.memory},
              {"bytes_read", floor.bytes_read},
              {"bytes_written", floor.bytes_written}}}};
}

/// Adds a place and its cost to `entry`. Causes that took no clock are left out.
Json cost_json(Json entry, const Profile& profile, std::uint32_t file, std::uint32_t line, const Cost& cost) {
    entry.update({{"file", line == 0 ? Json() : Json(profile.files.at(file))},
                  {"line", line == 0 ? Json() : Json(line)},
                  {"clocks", cost.clocks()},
                  {"executed", cost.executed},
                  {"issuing", cost.issuing()},
                  {"stalls", Json::object()}});
    for (std::size_t i = 0; i < cost.stalls.size(); ++i) {
        if (cost.stalls[i] != 0) entry["stalls"][std::string(name(static_cast<emulator::Stall>(i)))] = cost.stalls[i];
    }
    return entry;
}

std::string with_profile(const runtime::Report& report, Json profile) {
    Json document = Json::parse(runtime::to_json(report));
    document["profile"] = std::move(profile);
    return runtime::to_document(document);
}

/// Writes events as text, since there can be too many to hold as a tree.
class TraceWriter {
public:
    TraceWriter(const Subject& subject, const emulator::Board& board) : subject_(subject), board_(board) {}

    void add_group(int group, const std::string& name, const std::vector<Track>& tracks) {
        add_name("process", group, 0, name);
        for (const Track& track : tracks) {
            if (track.spans.empty()) continue;
            const int id = 100 * group + static_cast<int>(&track - tracks.data());
            add_name("thread", group, id, track.name);
            for (const Span& span : track.spans) add_span(group, id, span);
        }
    }

    std::string finish() && {
        text_.resize(text_.find_last_not_of(",\n") + 1);
        return std::move(text_) + "\n]}\n";
    }

private:
    void add_name(std::string_view what, int group, int track, const std::string& name) {
        text_ += fmt::format(R"({{"ph":"M","name":"{0}_name","pid":{1},"tid":{2},"args":{{"name":{3}}}}},)"
                             "\n"
                             R"({{"ph":"M","name":"{0}_sort_index","pid":{1},"tid":{2},"args":{{"sort_index":{4}}}}},)"
                             "\n",
                             what, group, track, dump(name), group + track);
    }

    /// Viewers colour by name.
    static std::string name_of(const Span& span) {
        if (span.kind == Span::Kind::issuing) return "issuing";
        if (span.kind == Span::Kind::stalled) return fmt::format("stalled: {}", runtime::describe(span.stall));
        return fmt::format("QPU {}", span.qpu);
    }

    /// Both ends are rounded to Perfetto's nanoseconds, so that neighbours cannot come to overlap.
    void add_span(int group, int track, const Span& span) {
        constexpr std::array kinds{"issue", "stall", "lookup", "load", "store", "mutex"};
        const double begin = std::round(board_.seconds(span.begin) * 1e9);
        const double end = std::round(board_.seconds(span.end) * 1e9);
        std::string arguments = fmt::format(R"("cycle":{},"cycles":{},"pc":"{:#x}")", span.begin, span.end - span.begin,
                                            span.pc - subject_.origin);
        if (const isa::SourceLine source = subject_.line_at(span.pc); source.line != 0) {
            const std::filesystem::path file = subject_.variant.debug.files.at(source.file);
            arguments += R"(,"source":)" + dump(fmt::format("{}:{}", file.filename().string(), source.line));
        }
        if (span.asked != span.begin) arguments += fmt::format(R"(,"queued_cycles":{})", span.begin - span.asked);
        if (span.bytes != 0) arguments += fmt::format(R"(,"bytes":{})", span.bytes);
        text_ += fmt::format(
            R"({{"ph":"X","name":"{}","cat":"{}","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},"args":{{{}}}}},)"
            "\n",
            name_of(span), kinds.at(static_cast<std::size_t>(span.kind)), group, track, begin / 1000,
            (end - begin) / 1000, arguments);
    }

    const Subject& subject_;
    const emulator::Board& board_;
    std::string text_ = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";
};

}  // namespace

std::string to_json(const runtime::Report& report, const Profile& profile) {
    Json json =
        profile.bound ? bound_json(*profile.bound, profile.cycles) : Json{{"limit", nullptr}, {"floor", nullptr}};
    json.update({{"what_if", Json::object()},
                 {"clocks", profile.total.clocks() + profile.idle},
                 {"idle", profile.idle},
                 {"lines", Json::array()},
                 {"instructions", Json::array()}});
    for (const WhatIf& what_if : profile.what_ifs) {
        json["what_if"][std::string(what_if.name)] = {{"cycles", runtime::or_null(what_if.cycles)},
                                                      {"same_results", what_if.has_same_results}};
    }
    for (const auto& [file, line, cost] : profile.lines) {
        json["lines"].push_back(cost_json(Json::object(), profile, file, line, cost));
    }
    for (const auto& [pc, word, source, cost] : profile.instructions) {
        json["instructions"].push_back(
            cost_json({{"pc", pc}, {"text", isa::disassemble(word)}}, profile, source.file, source.line, cost));
    }
    return with_profile(report, std::move(json));
}

std::string to_json(const runtime::Report& report, const Bound& bound) {
    return with_profile(report, bound_json(bound, report.results.cycles));
}

std::string to_trace(const Timeline& timeline, const Subject& subject, const runtime::Report& report) {
    TraceWriter writer(subject, report.board);
    writer.add_group(1, "QPUs: " + report.kernel, timeline.qpus);
    writer.add_group(2, "Units", timeline.units);
    return std::move(writer).finish();
}

}  // namespace qpulab::profile
