#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "compiler/mir/operand.h"
#include "isa/registers.h"

namespace qpulab::mir {

struct PortInfo {
    std::string_view name;
    std::uint8_t address = 0;
    std::optional<isa::File> file;  ///< If only one space has it.
};

/// In the order of Port.
inline constexpr std::array<PortInfo, 17> ports{{
    {"unif", isa::raddr::unif},
    {"elem_num", isa::raddr::elem_num, isa::File::a},
    {"vpm", isa::waddr::vpm},
    {"vr_setup", isa::waddr::vr_setup, isa::File::a},
    {"vw_setup", isa::waddr::vw_setup, isa::File::b},
    {"vr_addr", isa::waddr::vr_addr, isa::File::a},
    {"vw_addr", isa::waddr::vw_addr, isa::File::b},
    {"vr_wait", isa::raddr::vr_wait, isa::File::a},
    {"vw_wait", isa::raddr::vw_wait, isa::File::b},
    {"mutex", isa::waddr::mutex},
    {"recip", isa::waddr::recip},
    {"recipsqrt", isa::waddr::recipsqrt},
    {"exp", isa::waddr::exp},
    {"log", isa::waddr::log},
    {"t0s", isa::waddr::t0s},
    {"t1s", isa::waddr::t1s},
    {"unif_addr", isa::waddr::unif_addr, isa::File::a},
}};

[[nodiscard]] constexpr const PortInfo& info(Port port) { return ports[static_cast<std::size_t>(port)]; }

[[nodiscard]] constexpr Port tmu_port(std::uint32_t unit) { return unit == 0 ? Port::tmu0 : Port::tmu1; }

/// The one file through whose read port or write port an instruction can reach a location, if it has no choice.
[[nodiscard]] constexpr std::optional<isa::File> file_of(Location location) {
    if (location.is_port()) return info(location.port()).file;
    if (!location.is_in_a_file()) return std::nullopt;
    return location.kind == Location::Kind::file_a ? isa::File::a : isa::File::b;
}

}  // namespace qpulab::mir
