#pragma once

// 2D texture lookups (Reference Guide, section 4). The chip's filter arithmetic is not published: this follows
// OpenGL ES 2, with positions kept to 1/256 of a texel. A user program has no screen to take a level of detail
// from, so the level is the bias alone.

#include <array>
#include <functional>
#include <optional>
#include <string>

#include "emulator/types.h"

namespace qpulab::emulator {

/// What a QPU has written to one TMU towards its next texture lookup.
struct TextureRequest {
    Lanes t{};
    Lanes bias{};
    std::uint32_t border = 0;
    /// Each write takes the next of these from the uniforms, whichever register it names.
    std::array<std::uint32_t, 4> config{};
    unsigned writes = 0;

    /// Records a write to the TMU's s, t, r or b.
    void write(std::uint8_t address, const Lanes& lanes, std::uint32_t uniform);
};

struct TextureResult {
    std::array<Lanes, 2> words{};
    unsigned count = 1;  ///< How many load signals it takes: two for RGBA64.
    /// Why it is not modelled, if it is not. The words are then zeros.
    std::optional<std::string> refusal;
};

/// Reads a word for each lane.
using WordFetch = std::function<Lanes(const Lanes& addresses)>;

[[nodiscard]] TextureResult sample_texture(const TextureRequest& request, const Lanes& s, const WordFetch& fetch);

}  // namespace qpulab::emulator
