// Each command's outputs, on a disk that is full.

#include <filesystem>

#include "support/files.h"
#include "tests/cli/qpulab.h"

namespace qpulab::testing {
namespace {

const std::string samples = QPULAB_SOURCE_DIR "/tests/formats/version-1/";

/// `script` calls the program as "$0" "$@".
ProcessResult in_shell(const std::string& script, std::vector<std::string> words) {
    words.insert(words.begin(), {"bash", "-c", script, QPULAB_PROGRAM});
    return run_process(words);
}

TEST(Outputs, AFileThatCannotBeWrittenKeepsWhatItHad) {
    const ScratchFolder folder;
    const std::string fill = samples + "fill.toml";
    const std::string old = folder.path("old");
    const std::string source = folder.write("k.cl", "kernel void k(global int* p) { p[0] = 1; }");
    const std::vector<std::pair<std::string, std::vector<std::string>>> writers{
        {"old", {"compile", source, "-o", old}},
        {"old", {"asm", samples + "fill.qasm", "-o", old}},
        {"k.toml", {"init", source, "--force"}},
        {"old", {"run", fill, "--trace", old}},
        {"old", {"bench", fill, "--csv", old}},
        {"old", {"bench", fill, "--html", old}},
        {"old", {"bench", fill, "--save-baseline", old}},
        {"out.npy", {"run", fill, "--save", folder.path()}},
        {"out.png", {"run", fill, "--save", folder.path(), "--save-as", "png"}}};
    for (const auto& [name, command] : writers) {
        const std::string path = folder.write(name, "precious");
        // The limit is on files, so what the program prints goes through a pipe.
        const ProcessResult result =
            in_shell(R"(set -o pipefail; (ulimit -f 0; exec "$0" "$@") 2>&1 | cat >&2)", command);
        EXPECT_THAT(result, RefusesWith(path + ": error: cannot write: File too large"));
        EXPECT_EQ(read_file(path), "precious");
        std::filesystem::remove(path);
        EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1) << "a draft is left";
    }
}

TEST(Outputs, AFullStandardOutputIsAnError) {
    const std::string fill = samples + "fill.toml";
    const std::vector<std::vector<std::string>> commands{
        {"--help"},    {"--version"},           {"passes"},      {"disasm", samples + "fill.hex"},
        {"run", fill}, {"run", fill, "--json"}, {"bench", fill}, {"asm", samples + "fill.qasm", "-o", "/dev/stdout"}};
    for (const auto& command : commands) {
        EXPECT_THAT(in_shell(R"("$0" "$@" >/dev/full)", command), RefusesWith("No space left on device")) << command[0];
    }
}

}  // namespace
}  // namespace qpulab::testing
