#pragma once

#include <fmt/core.h>

#include <filesystem>

#include "support/files.h"
#include "tests/cli/qpulab.h"

namespace qpulab::testing {

using ::testing::ElementsAre;
using Json = nlohmann::json;

/// A folder of small launches to measure.
class Workshop : public ::testing::Test {
protected:
    /// Assembly that takes longer as the macro WAIT grows, and stores VALUE.
    std::string add_waiter(const std::string& name, const std::string& more = R"(options = "-DWAIT=20 -DVALUE=7")") {
        std::filesystem::create_directories(std::filesystem::path(folder.path(name)).parent_path());
        const std::string source = folder.write("wait.qasm", R"(
            .rep i, WAIT
                nop
            .endr
            mov vw_setup, vpm_setup(1, 1, h32(0))
            ldi vpm, VALUE
            mov vw_setup, vdw_setup_0(1, 16, dma_h32(0, 0))
            mov vw_addr, unif
            read vw_wait
            thrend
            nop
            nop)");
        return folder.write(name + ".toml", fmt::format("source = '{}'\nuniforms = ['out']\n{}\n"
                                                        "[args]\nout = {{ type = 'uint', count = 16 }}\n",
                                                        source, more));
    }

    std::string add_kernel(const std::string& name, const std::string& body, const std::string& more = "") {
        folder.write(name + ".cl", "kernel void k(global int* out) { int i = get_global_id(0); " + body + " }");
        return folder.write(
            name + ".toml",
            fmt::format("source = '{}.cl'\nglobal = [384]\nargs.out = {{ count = 384, fill = 'iota' }}\n{}\n", name,
                        more));
    }

    static ProcessResult bench(std::vector<std::string> words) {
        words.insert(words.begin(), {"bench", "--json"});
        return qpulab(words);
    }

    static std::vector<std::string> names_in(const ProcessResult& run) {
        std::vector<std::string> names;
        const Json document = json_of(run);
        for (const Json& result : document.at("results")) names.push_back(result.at("name"));
        return names;
    }

    /// Without the host's times, which alone differ from run to run.
    static Json lasting(Json json) {
        if (json.is_object()) json.erase("host");
        if (json.is_structured()) {
            for (Json& part : json) part = lasting(part);
        }
        return json;
    }

    ScratchFolder folder;
};

MATCHER_P(FailsWith, text, "") { return arg.status == 1 && arg.err.find(text) != std::string::npos; }

}  // namespace qpulab::testing
