#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "runtime/debug/session.h"
#include "tests/oracle/process.h"
#include "tests/runtime/helpers.h"

namespace qpulab::debug {

using runtime::error_of;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Reason = Stop::Reason;

inline constexpr Heading forwards = Heading::forwards;
inline constexpr Heading backwards = Heading::backwards;

inline std::shared_ptr<const Build> bench_build(const std::string& name, const compiler::Options& options = {}) {
    return make_build({.path = QPULAB_SOURCE_DIR "/kernels/bench/" + name + ".toml", .compilation = options});
}

inline FileLine bench_line(const std::string& name, std::uint32_t line) {
    return {canonical_name(QPULAB_SOURCE_DIR "/kernels/bench/" + name + ".cl"), line};
}

/// A launch in files of its own, and a session on it.
struct Debugged {
    Debugged(const std::string& name, const std::string& text, const std::string& settings, Request request = {},
             std::size_t history_budget = History::usual_budget)
        : source(canonical_name(folder.write(name, text))),
          session(build(std::move(request), name, settings), history_budget) {}

    [[nodiscard]] FileLine line(std::uint32_t number) const { return {source, number}; }
    [[nodiscard]] Frame frame() const { return {session.build(), session.present().machine(), session.focus()}; }
    [[nodiscard]] std::uint32_t current_line() const { return session.build().line_at(frame().qpu().pc).value().line; }

    [[nodiscard]] std::uint32_t word(std::size_t index) const {
        return session.present().machine().memory().read_word(session.build().buffers.at(0).start + 4 * index);
    }

    testing::ScratchFolder folder;
    std::string source;
    Session session;

private:
    [[nodiscard]] std::shared_ptr<const Build> build(Request request, const std::string& name,
                                                     const std::string& settings) const {
        request.path = folder.write("k.toml", fmt::format("source = '{}'\n{}\n", name, settings));
        return make_build(request);
    }
};

inline Debugged assembly(const std::string& text, int programs = 1,
                         std::size_t history_budget = History::usual_budget) {
    return {"k.qasm",
            text + "\nthrend\nnop\nnop\n",
            fmt::format("qpus = {}\nuniforms = ['data', '$index']\nargs.data = {{ type = 'uint', count = 262144 }}",
                        programs),
            {},
            history_budget};
}

/// The variable's scalar of this name, such as `p.x`, in one lane.
inline std::optional<runtime::Number> value_of(const Frame& frame, const std::string& name, unsigned lane) {
    for (const isa::Variable* variable : frame.variables()) {
        for (const runtime::Component& component : runtime::components_of(variable->type)) {
            if (variable->name + component.path == name) return frame.read(*variable, component)[lane];
        }
    }
    return std::nullopt;
}

}  // namespace qpulab::debug
