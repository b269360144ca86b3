// Launch files. Each is run on the sample that its source names, which is compiled only once.

#include <algorithm>

#include "runtime/data/npy.h"
#include "runtime/data/picture.h"
#include "runtime/load_program.h"
#include "support/files.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/uses.h"

namespace qpulab::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr const char* every_parameter = R"(
typedef struct { char c; float2 v; int list[2]; union { uint u; float f; } either; } Record;
kernel void every(global Record *records, constant float3 *points, global uchar4 *image, global half *halves,
                  local int *tile, Record record, ulong wide, short2 pair) {
    tile[get_local_id(0)] = record.c + wide + pair.y;
    barrier(CLK_LOCAL_MEM_FENCE);
    records[get_global_id(0)].list[0] = tile[0];
})";

constexpr const char* every_key = R"(source = "every.cl"
kernel = "every"
options = "-DN=4 -D 'M=a b' -I include -O1"
global = [2, 2, 1]
local = [2, 1, 1]
offset = [0, 1, 0]
qpus = 3
[args]
records = { count = 4, fill = "random", min = 1, max = 9 }
points = { file = "floats.npy" }
image = { file = "grey.png", pixels = "rgba", width = 2 }
halves = { values = [1, 0.5, inf], count = 3 }
tile = { local = 4 }
record = { c = -1, v = [1, 2.5], list = [3, 4], either = { f = 1e3 } }
wide = "0xffffffffffffffff"
pair = [1, -2]
[expect]
records = { fill = "iota", ulp = 2 }
points = { file = "floats.npy", abs = 0.5, rel = 1e-3 }
halves = [1, 2, 3]
)";

/// Holds the data files that the seeds name.
fs::path data_folder() {
    static const fs::path folder = [] {
        const fs::path made = QPULAB_FUZZ_DATA;
        create_folder(made);
        write_file(made / "floats.npy",
                   runtime::encode_npy({"", *runtime::builtin_type("float"), runtime::Bytes(32, 0x3f)}));
        write_file(made / "grey.png", runtime::encode_png({.width = 2, .height = 2, .samples = {0, 9, 99, 255}}));
        return made;
    }();
    return folder;
}

const std::map<fs::path, isa::Program>& sample_programs() {
    static const auto programs = [] {
        std::map<fs::path, isa::Program> made{
            {"every.cl", compiler::compile({"every.cl", every_parameter}, {}).output}};
        std::vector<fs::path> paths = project_files("kernels/assembly", ".qasm");
        std::ranges::copy(sample_kernels(), std::back_inserter(paths));
        for (const fs::path& path : paths) made[path.filename()] = runtime::load_program(path, {.level = 1}).program;
        return made;
    }();
    return programs;
}

Inputs launch_seeds() {
    Inputs seeds{every_key};
    for (fs::path path : sample_kernels()) seeds.push_back(read_text(path.replace_extension(".toml")));
    for (const fs::path& path : project_files("kernels/assembly", ".toml")) {
        if (path.stem().string().ends_with("_1")) seeds.push_back(read_text(path));
    }
    return seeds;
}

/// A fuzzer is to read no file but ours.
bool names_another_folder(const runtime::Setting& setting) {
    return setting.text.find('/') != std::string::npos || std::ranges::any_of(setting.items, names_another_folder);
}

void try_launch(std::string_view text) {
    const runtime::LaunchFile launch = runtime::parse_launch_file(text, data_folder() / "fuzz.toml");
    (void)runtime::options_for(launch, {});
    const auto sample = sample_programs().find(launch.source.filename());
    if (sample == sample_programs().end() || names_another_folder(launch.settings)) return;
    use_launch(launch, sample->second, text.size());
}

const Registration launch_harness("launch", {launch_seeds, try_launch, true});

}  // namespace
}  // namespace qpulab::fuzz
