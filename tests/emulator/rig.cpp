#include "tests/emulator/rig.h"

#include <fmt/core.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cstring>

#include "compiler/assembler/assembler.h"

namespace qpulab::emulator {

Rig::Rig(const MachineOptions& options, std::string_view board) : machine(find_board(board), options) {}

Address Rig::buffer(const Words& words, const std::string& name) {
    const Address address = machine.memory().allocate(name, words.size() * 4);
    machine.memory().write(address, std::as_bytes(std::span(words)));
    return address;
}

Address Rig::load_words(std::span<const std::uint64_t> words) {
    code = machine.memory().allocate("code", words.size_bytes());
    machine.memory().write(code, std::as_bytes(words));
    return code;
}

Address Rig::load(const std::string& text) {
    return load_words(assembler::assemble(text + "\nnop; thrend\nnop\nnop\n").variant().code);
}

void Rig::queue(Address entry, const Words& uniforms) {
    machine.queue(entry, uniforms.empty() ? 0 : buffer(uniforms, "uniforms"));
}

Status Rig::run(const std::string& text, const Words& uniforms, unsigned programs) {
    load(text);
    for (unsigned program = 0; program < programs; ++program) {
        Words own = uniforms;
        own.push_back(program);
        queue(code, own);
    }
    return machine.run();
}

Words Rig::read(Address address, std::size_t count) const {
    Words words(count);
    machine.memory().read(address, std::as_writable_bytes(std::span(words)));
    return words;
}

Words Rig::accumulator(unsigned number, unsigned qpu) const {
    const Lanes lanes = machine.qpu(qpu).accumulators.at(number);
    return {lanes.begin(), lanes.end()};
}

Words Rig::vpm_row(unsigned row) const { return {machine.vpm()[row].begin(), machine.vpm()[row].end()}; }

std::vector<std::string> Rig::diagnostics() const {
    const Results results = machine.results();
    std::vector<std::string> lines;
    lines.reserve(results.diagnostics.size());
    for (const Diagnostic& found : results.diagnostics) {
        lines.push_back(fmt::format("{} {} at {}: {}", name(found.severity), name(found.kind),
                                    (found.pc - physical(code)) / 8, found.message));
    }
    return lines;
}

Words words_from(const std::function<std::uint32_t(std::uint32_t)>& function, std::uint32_t count) {
    Words words(count);
    for (std::uint32_t index = 0; index < count; ++index) words[index] = function(index);
    return words;
}

std::string repeated(unsigned count, const std::string& line) {
    std::string text;
    for (unsigned copy = 0; copy < count; ++copy) text += line + "\n";
    return text;
}

std::vector<std::int64_t> simd_targets() {
    std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
    std::erase(targets, HWY_SCALAR);
    return targets;
}

testing::AssertionResult are_alike(const Machine& a, const Machine& b) {
    const auto differ = [](const std::string& what) { return testing::AssertionFailure() << what << " differ"; };
    const Results first = a.results();
    const Results second = b.results();
    if (a.status() != b.status()) return differ("the statuses");
    if (first.cycles != second.cycles) return differ(fmt::format("{} and {} cycles", first.cycles, second.cycles));
    for (unsigned qpu = 0; qpu < qpu_count; ++qpu) {
        if (a.qpu(qpu) != b.qpu(qpu)) return differ(fmt::format("the registers of QPU {}", qpu));
    }
    if (first.diagnostics != second.diagnostics) return differ("the diagnostics");
    if (first.instructions != second.instructions) return differ("the profiles");
    if (first != second) return differ("the results");
    if (!std::ranges::equal(a.vpm(), b.vpm())) return differ("the VPMs");
    for (const Region& region : a.memory().regions()) {
        for (Address address = region.start; address < region.start + region.size; address += line_bytes) {
            if (std::memcmp(a.memory().line(address), b.memory().line(address), line_bytes) != 0) {
                return differ("the contents of " + region.name);
            }
        }
    }
    return testing::AssertionSuccess();
}

}  // namespace qpulab::emulator
