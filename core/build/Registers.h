#pragma once

#include "compile/Assembler.h"
#include "compile/Options.h"
#include "device/Devices.h"
#include "meter/probes/Instrument.h"

#include <stop_token>

namespace fuelscope::build {

/// The options with which ptxas can assemble the module: for its own target, unless they name another.
Result<compile::Options> assemblyOptions(compile::Options options, const ptx::Module& module);

using Assembler = std::function<Result<compile::Assembled>(const compile::Assembly&)>;

/// Assembles metered PTX with the cap, if any, that keeps a kernel's occupancy. Its lines keep their numbers.
Result<compile::Assembled> assembleFitted(compile::Assembly metered, const ptx::Function& kernel,
                                          const compile::Assembled& plain, const Assembler& assemble);

/// `probes`, with a cap on the registers of each kernel whose probes would cost it a block size or occupancy.
Result<meter::ProbeOptions> fitRegisters(const meter::Analysis& analysis, meter::ProbeOptions probes,
                                         const compile::Options& options, device::Devices& devices,
                                         const device::DeviceId& target, const std::stop_token& stop = {});

} // namespace fuelscope::build
