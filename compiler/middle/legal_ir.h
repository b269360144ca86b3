#pragma once

// Legal IR: the LLVM IR that instruction selection accepts. It is one function, for one work-item.
//
// Types       i1, i32, float and pointers. The one exception is a `load` of i8 or i16 whose only user extends it to
//             i32, and a `store` of a `trunc` to i8 or i16, in the same block, that has no other user.
// Operands    Instructions, pointer arguments, global variables, plain constants, null, undef and poison.
// Integers    add, sub, mul, and, or, xor, shl, lshr and ashr on i32; and, or and xor on i1; icmp on i32 and
//             pointers; zext and sext from i1; llvm.smin, smax, umin, umax and ctlz.
// Floats      fadd, fsub, fmul and fneg; llvm.fabs, minnum and maxnum; fcmp, where ordered and unordered
//             predicates mean the same, and `ord`, `uno`, `true` and `false` do not occur; sitofp and fptosi
//             between i32 and float, toward zero, and 0 when out of range.
// Moves       select, phi, freeze, bitcast, ptrtoint and inttoptr.
// Memory      `getelementptr i8` with one i32 index; naturally aligned loads and stores, which may be volatile but
//             not atomic; atomicrmw on i32 with xchg, add, sub, and, or, xor, min, max, umin or umax.
// Objects     Static allocas in the entry block; global variables in the constant and local address spaces; pointer
//             arguments. A `byval` argument is only ever read, and only through getelementptrs of itself.
//             Other arguments have no uses. `noalias` says nothing of what other work-items do.
// Calls       The primitives of primitives.h, but for itof and ftoi.
// Control     br, ret and unreachable. Reducible, with no unreachable block, in LoopSimplify and LCSSA form.
//
// Debug records describe 32 bits at most, as fragments where a variable is larger, or else an address.

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace qpulab::middle {

/// Throws InputError, at its source position, for the first instruction that is not legal.
void check_legal(llvm::Function& function);

/// Throws InputError at the instruction's position, and says what about it the chip cannot do.
[[noreturn]] void fail_as_unsupported(const llvm::Instruction& instruction);

}  // namespace qpulab::middle
