// fuzz                           lists the harnesses
// fuzz HARNESS                   tries its seeds, all of which must be accepted
// fuzz HARNESS FOLDER [-FLAG]... adds its seeds to the folder, and runs libFuzzer on that
// fuzz HARNESS FILE...           tries inputs that libFuzzer has kept

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "support/error.h"
#include "support/files.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/word_mutator.h"

// Only the preset `address` links libFuzzer.
extern "C" [[gnu::weak]] int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*)(const std::uint8_t*, std::size_t));
extern "C" [[gnu::weak]] std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

// LLVM's headers would mark memory that its archives, which are not instrumented, then use.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() { return "allow_user_poisoning=0"; }

namespace qpulab::fuzz {
namespace {

Harness chosen;
std::optional<WordMutator> mutator;

int try_bytes(const std::uint8_t* data, std::size_t size) {
    const std::string_view input(reinterpret_cast<const char*>(data), size);
    try {
        chosen.try_input(input);
    } catch (const InputError& refusal) {
        const std::string_view message = refusal.what();
        for (const char* sign : {"::_M_", "map::at", "array::at", "basic_string"}) {
            require(message.find(sign) == std::string_view::npos || input.find(sign) != std::string_view::npos,
                    fmt::format("the refusal \"{}\" is in our own words", message));
        }
    }
    return 0;
}

void try_seeds() {
    const Inputs seeds = chosen.seeds();
    require(!seeds.empty(), "there are seeds");
    for (const std::string& seed : seeds) chosen.try_input(seed);
}

void plant_seeds(const std::filesystem::path& folder) {
    const Inputs seeds = chosen.seeds();
    for (std::size_t index = 0; index < seeds.size(); ++index) {
        write_file(folder / fmt::format("seed-{}", index), seeds[index]);
    }
    if (chosen.is_text) mutator.emplace(seeds);
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
    if (!mutator || seed % 3 == 0) return LLVMFuzzerMutate(data, size, most);
    const std::string text = mutator->mutate({data, data + size}, seed);
    return std::copy_n(text.begin(), std::min(text.size(), most), data) - data;
}

}  // namespace qpulab::fuzz

int main(int argc, char** argv) try {
    using namespace qpulab::fuzz;
    if (argc == 1 || !harnesses().contains(argv[1])) {
        for (const auto& [name, harness] : harnesses()) fmt::print("{}\n", name);
        return argc == 1 ? 0 : 2;
    }
    chosen = harnesses().at(argv[1]);
    if (argc == 2) {
        try_seeds();
        return 0;
    }
    require(LLVMFuzzerRunDriver != nullptr, "this build has libFuzzer");
    if (std::filesystem::is_directory(argv[2])) plant_seeds(argv[2]);
    argv[1] = argv[0];
    --argc;
    ++argv;
    return LLVMFuzzerRunDriver(&argc, &argv, try_bytes);
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
