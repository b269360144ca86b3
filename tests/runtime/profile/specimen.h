#pragma once

#include <fmt/core.h>

#include "runtime/load_program.h"
#include "runtime/profile/profile.h"
#include "tests/cli/qpulab.h"

namespace qpulab::testing {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using Json = nlohmann::json;

inline const std::string ending = "\nthrend\nnop\nnop\n";
inline const std::string store_a_row =
    "mov vw_setup, vdw_setup_0(1, 16, dma_h32(0, 0))\nmov vw_addr, ra0\nread vw_wait\n";

inline std::string repeat(int times, const std::string& lines) {
    return fmt::format(".rep i, {}\n{}\n.endr\n", times, lines);
}

/// A loop, so that the instruction cache does not matter.
inline std::string loop(int times, const std::string& body) {
    return fmt::format("ldi r3, {}\n:loop\n{}\nsub.setf r3, r3, 1\nbrr.anynz -, r:loop\nnop\nnop\nnop\n", times, body);
}

/// A launch in files of its own.
struct Specimen {
    /// The text finds a buffer of 256 KiB in ra0 from its third line on.
    explicit Specimen(const std::string& assembly, int programs = 1)
        : Specimen(
              "k.qasm", "mov ra0, unif\nnop\n" + assembly + ending,
              fmt::format("qpus = {}\nuniforms = ['data']\nargs.data = {{ type = 'uint', count = 65536 }}", programs)) {
    }

    Specimen(const std::string& name, const std::string& source, const std::string& settings) {
        folder.write(name, source);
        path = folder.write("k.toml", fmt::format("source = '{}'\n{}\n", name, settings));
        const runtime::LaunchFile launch = runtime::read_launch_file(path);
        runtime::PreparedLaunch prepared = runtime::prepare_launch(
            launch, runtime::load_program(launch, runtime::options_for(launch, {})).program, {});
        subject = profile::subject_of(prepared, {});
        report = runtime::finish_launch(std::move(prepared)).report;
    }

    [[nodiscard]] profile::Profile profile() const { return profile::make_profile(subject, report); }
    [[nodiscard]] profile::Bound bound() const { return profile::find_bound(subject, report); }

    ScratchFolder folder;
    std::string path;
    profile::Subject subject;
    runtime::Report report;
};

inline std::string bench_launch(const std::string& name) {
    return QPULAB_SOURCE_DIR "/kernels/bench/" + name + ".toml";
}

}  // namespace qpulab::testing
