#pragma once

#include <cstdint>

namespace qpulab::select {

/// How a value differs from lane to lane.
struct Shape {
    enum class Kind : std::uint8_t {
        uniform,    ///< The same in all 16 lanes, even those that are masked off.
        affine,     ///< Each active lane is `stride` more than the lane before.
        scaled,     ///< Affine, with a stride that is known only at run time.
        irregular,  ///< Made from the lane's ids and uniform values alone.
        varying,
    };

    Kind kind = Kind::uniform;
    std::uint32_t stride = 0;

    [[nodiscard]] static constexpr Shape affine(std::uint32_t stride) { return {Kind::affine, stride}; }
    [[nodiscard]] static constexpr Shape scaled() { return {Kind::scaled}; }
    [[nodiscard]] static constexpr Shape irregular() { return {Kind::irregular}; }
    [[nodiscard]] static constexpr Shape varying() { return {Kind::varying}; }

    [[nodiscard]] constexpr bool is_uniform() const { return kind == Kind::uniform; }
    [[nodiscard]] constexpr bool has_known_stride() const { return kind <= Kind::affine; }

    bool operator==(const Shape&) const = default;
};

}  // namespace qpulab::select
