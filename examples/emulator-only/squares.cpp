#include <qpulab/emulator.h>

#include <iostream>

int main() {
    const qpulab::Program program = qpulab::assemble(R"(
        mov r0, elem_num
        ldi vw_setup, vpm_setup(1, 1, h32(0))
        mul24 vpm, r0, r0
        ldi vw_setup, vdw_setup_0(1, 16, dma_h32(0, 0))
        mov vw_addr, unif
        mov -, vw_wait
        nop; thrend
        nop
        nop
    )");
    std::vector<unsigned> squares(16);
    const qpulab::Report report = qpulab::run(program, {.uniforms = {{squares}}});
    std::cout << "15 squared is " << squares[15] << ", after " << report.cycles << " cycles\n";
    return report.passed ? 0 : 1;
}
