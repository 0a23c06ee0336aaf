#pragma once

#include "meter/ptx/Opcode.h"

namespace fuelscope::meter {

/// What an instruction can write, of the memory that the meter depends on.
struct StoreForm {
    enum class Space : std::uint8_t { None, Global, Local, Generic, Parameter };
    enum class Extent : std::uint8_t {
        Fixed,  ///< At most `bytes`.
        Sized,  ///< Its third operand gives the bytes.
        Rows,   ///< A matrix, whose last row starts `bytes` times its stride further on.
        Opaque, ///< A tensor map says where.
    };

    Space space = Space::None;
    Extent extent = Extent::Fixed;
    std::uint32_t bytes = 0;
    bool movesStack = false; ///< So it decides where later calls keep their frames.
};

/// An unknown instruction is taken to write to whatever address it names.
StoreForm storeFormOf(const ptx::Opcode& opcode);

} // namespace fuelscope::meter
