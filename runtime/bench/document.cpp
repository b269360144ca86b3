#include "runtime/bench/document.h"

#include <fmt/core.h>

#include <set>

#include "runtime/report/json_tree.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format_version.h"
#include "support/outline.h"

namespace qpulab::bench {
namespace {

using runtime::dump;
using runtime::Json;

constexpr int format = 1;

/// Where get<>() would turn -1 or 0.5 into a count without a word.
std::uint64_t count_at(const Json& object, const std::string& key) {
    if (!object.at(key).is_number_unsigned()) throw std::invalid_argument(fmt::format("'{}' is not a count", key));
    return object.at(key);
}

const Json::array_t& list_at(const Json& object, const std::string& key) {
    return object.at(key).get_ref<const Json::array_t&>();
}

Figures figures_of(const Json& report) {
    const Json& code = report.at("code");
    Figures figures{.cycles = count_at(report, "cycles"),
                    .seconds = report.at("seconds"),
                    .executed = count_at(report.at("executed"), "instructions"),
                    .code = count_at(code, "instructions"),
                    .spills = count_at(code, "spills")};
    if (const Json& peak = code.at("peak_registers"); !peak.is_null()) {
        figures.peak_registers = isa::RegisterCounts{peak.at("a"), peak.at("b"), peak.at("accumulators")};
    }
    for (const Json& qpu : list_at(report, "qpus")) {
        if (count_at(qpu, "idle") == figures.cycles) continue;
        figures.issuing += count_at(qpu, "issuing");
        figures.idle += count_at(qpu, "idle");
    }
    for (std::size_t i = 0; i < figures.stalls.size(); ++i) {
        figures.stalls[i] = report.at("stalls").value(std::string(name(static_cast<emulator::Stall>(i))), Cycle{0});
    }
    if (report.contains("profile")) {
        const Json& profile = report.at("profile");
        figures.bound = Figures::Bound{profile.at("limit"), count_at(profile.at("floor"), "cycles")};
    }
    return figures;
}

std::string message_of(const Json& diagnostic) {
    std::string message = diagnostic.at("message");
    const Json& file = diagnostic.at("file");
    const Json& line = diagnostic.at("line");
    if (file.is_null()) return message;
    return format_message({file, line.is_null() ? 0 : line.get<std::uint32_t>()}, "error", message);
}

Measurement read_measurement(Json report) {
    Measurement measurement;
    for (const Json& diagnostic : list_at(report, "diagnostics")) {
        if (diagnostic.at("severity") != "error") {
            ++measurement.warnings;
        } else if (measurement.failure_kind.empty()) {
            measurement.failure_kind = diagnostic.at("kind");
            measurement.failure = message_of(diagnostic);
        }
    }
    if (report.at("passed").get<bool>()) {
        measurement.figures = figures_of(report);
    } else {
        for (const char* key : {"cycles", "seconds", "seconds_with_launch"}) report[key] = nullptr;
    }
    measurement.json = dump(report);
    return measurement;
}

Json result_json(const Result& result, bool is_best) {
    Json json{{"name", result.name()}};
    if (!result.settings.empty()) {
        json["launch"] = result.launch;
        for (const auto& [key, value] : result.settings) json["settings"][key] = value;
        json["best"] = is_best;
    }
    json.update(Json::parse(result.run.json));
    if (const auto& baseline = result.baseline) {
        json["baseline"] = {{"cycles", baseline->cycles}, {"regressed", baseline->regressed}};
    }
    if (result.ablation) {
        Json& ablation = json["ablation"] = Json::object();
        for (const auto& [pass, run] : *result.ablation) ablation[pass] = Json::parse(run.json);
        json["passes_not_run"] = result.passes_not_run;
    }
    return json;
}

Result read_result(Json json) {
    Result result{.launch = json.at(json.contains("settings") ? "launch" : "name")};
    if (json.contains("settings")) {
        for (const auto& [key, value] : json.at("settings").items()) result.settings.emplace_back(key, value);
    }
    if (json.contains("ablation")) {
        result.ablation.emplace();
        for (const auto& [pass, run] : json.at("ablation").items()) {
            result.ablation->emplace_back(pass, read_measurement(run));
        }
        result.passes_not_run = json.value("passes_not_run", result.passes_not_run);
    }
    for (const char* key : {"name", "launch", "settings", "best", "baseline", "ablation", "passes_not_run"})
        json.erase(key);
    result.run = read_measurement(std::move(json));
    return result;
}

/// Gives `read` the document, and puts any fault in it down to the file.
template <typename Reader>
auto read_document(const std::filesystem::path& path, Reader read) {
    const auto refusal = [&](std::string_view cause) {
        if (cause.starts_with("[json.")) cause.remove_prefix(cause.find(' ') + 1);
        return InputError({path.string()}, fmt::format("not the results of 'qpulab bench --json': {}", cause));
    };
    const std::string text = read_file(path);
    if (text.empty()) throw refusal("the file is empty");
    if (text.find('\0') != std::string::npos) throw refusal("the file is binary, or was saved as UTF-16");
    check_outline(text, Syntax::json, path.string());
    try {
        const Json document = Json::parse(text);
        if (const auto fault = version_fault("file", count_at(document, "format"), format))
            throw InputError({path.string()}, *fault);
        return read(document);
    } catch (const Json::exception& error) {
        throw refusal(error.what());
    } catch (const std::invalid_argument& error) {
        throw refusal(error.what());
    }
}

/// `head` with a list of `results`. They come as text, since a large sweep would not fit in memory as one tree.
std::string with_results(const Json& head, const std::vector<std::string>& results) {
    std::string text = "{\n";
    for (const auto& [key, value] : head.items()) text += fmt::format("  \"{}\": {},\n", key, dump(value));
    text += "  \"results\": [";
    for (const std::string& result : results) {
        text += &result == results.data() ? "\n    " : ",\n    ";
        for (const char c : result) text.append(1, c).append(c == '\n' ? "    " : "");
    }
    return text + "\n  ]\n}\n";
}

}  // namespace

Measurement measurement_of(std::string_view report) { return read_measurement(Json::parse(report)); }

Measurement without_floor(const Measurement& run) {
    Json report = Json::parse(run.json);
    report.erase("profile");
    return read_measurement(std::move(report));
}

std::string to_json(const Results& results) {
    Json head{{"format", format},
              {"passed", failures(results).empty() && regressions(results).empty()},
              {"conditions", results.conditions}};
    if (results.threshold) head["threshold"] = *results.threshold;
    if (results.shard.count > 1) {
        head["shard"] = {{"index", results.shard.index}, {"count", results.shard.count}, {"plan", results.plan}};
    }
    std::set<const Result*> best;
    for (const SweptLaunch& launch : swept_launches(results)) {
        if (!launch.ranking.empty()) best.insert(launch.ranking.front());
    }
    std::vector<std::string> texts;
    texts.reserve(results.results.size());
    for (const Result& result : results.results) texts.push_back(dump(result_json(result, best.contains(&result)), 2));
    return with_results(head, texts);
}

Results read_results(const std::filesystem::path& path) {
    return read_document(path, [](const Json& document) {
        Results results;
        for (const Json& result : list_at(document, "results")) results.results.push_back(read_result(result));
        results.conditions = document.at("conditions");
        if (!document.contains("shard")) return results;
        const Json& shard = document.at("shard");
        results.shard = {shard.at("index"), shard.at("count")};
        results.plan = shard.at("plan");
        if (results.shard.index < 1 || results.shard.index > results.shard.count) {
            throw std::invalid_argument("its shard's number is out of range");
        }
        return results;
    });
}

std::string to_baseline_json(const Results& results) {
    std::vector<std::string> lines;
    lines.reserve(results.results.size());
    for (const Result& result : results.results) {
        lines.push_back(
            fmt::format(R"({{"name": {}, "cycles": {}}})", dump(result.name()), result.run.figures.value().cycles));
    }
    return with_results({{"format", format}, {"conditions", results.conditions}}, lines);
}

Baseline read_baseline(const std::filesystem::path& path) {
    return read_document(path, [](const Json& document) {
        Baseline baseline;
        for (const Json& result : list_at(document, "results")) {
            const bool has_time = result.value("passed", true) && !result.at("cycles").is_null();
            baseline[result.at("name")] = has_time ? std::optional(count_at(result, "cycles")) : std::nullopt;
        }
        return baseline;
    });
}

std::string as_utf8(const std::string& text) { return Json::parse(dump(text)); }

}  // namespace qpulab::bench
