#include "runtime/pass_json.h"

#include "runtime/report/json_tree.h"

namespace qpulab::runtime {

std::string to_json(const std::vector<compiler::PassDescription>& passes) {
    Json list = Json::array();
    for (const compiler::PassDescription& pass : passes) {
        list.push_back(
            {{"name", pass.name}, {"optional", pass.optional}, {"level", pass.level}, {"summary", pass.summary}});
    }
    return to_document({{"format", json_format}, {"passes", list}});
}

std::string to_json(const Bisection& bisection) {
    Json small_changes = Json::array();
    for (const auto& [pass, difference] : bisection.small_changes)
        small_changes.push_back({{"pass", pass}, {"difference", difference}});
    return to_document({{"format", json_format},
                        {"passed", !bisection.difference},
                        {"pass", or_null(bisection.pass)},
                        {"difference", or_null(bisection.difference)},
                        {"small_changes", small_changes},
                        {"builds", bisection.builds}});
}

}  // namespace qpulab::runtime
