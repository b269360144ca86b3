#pragma once

#include <cstdint>

#if defined(__SSE__)
#include <xmmintrin.h>
#elif !defined(__aarch64__)
#error "Only the floating-point control registers of x86 and 64-bit Arm are known"
#endif

namespace qpulab::emulator {

/// While one exists, this thread's floats round toward zero and have no denormals, as the SIMD steps require.
class ChipFloatMode {
public:
    ChipFloatMode() : saved_(read()) { write(chip_mode); }
    ~ChipFloatMode() { write(saved_); }
    ChipFloatMode(const ChipFloatMode&) = delete;
    ChipFloatMode& operator=(const ChipFloatMode&) = delete;

private:
#if defined(__SSE__)
    using Control = unsigned;
    static constexpr Control denormals_are_zero = 0x40;
    static constexpr Control chip_mode = _MM_MASK_MASK | _MM_ROUND_TOWARD_ZERO | _MM_FLUSH_ZERO_ON | denormals_are_zero;
    static Control read() { return _mm_getcsr(); }
    static void write(Control control) { _mm_setcsr(control); }
#else
    using Control = std::uint64_t;
    static constexpr Control round_toward_zero = 3U << 22;
    static constexpr Control flush_to_zero = 1U << 24;
    static constexpr Control chip_mode = round_toward_zero | flush_to_zero;
    static Control read() {
        Control control = 0;
        asm volatile("mrs %0, fpcr" : "=r"(control));
        return control;
    }
    static void write(Control control) { asm volatile("msr fpcr, %0" : : "r"(control) : "memory"); }
#endif

    Control saved_;
};

}  // namespace qpulab::emulator
