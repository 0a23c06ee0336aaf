#include "cli/Commands.h"

#include <format>
#include <iostream>

namespace fuelscope::cli {

/// Having no GPU is an answer, not a failure.
Result<ExitStatus> devicesCommand(const Arguments& arguments) {
    const auto devices = worker::Worker().devices();
    if (!devices && devices.error().kind != ErrorKind::Missing)
        return std::unexpected(devices.error());
    Json json{{"devices", Json::array()}};
    std::vector<std::vector<std::string>> rows{{"device", "name", "architecture", "memory", "multiprocessors"}};
    for (const run::DeviceInfo& device : devices.value_or(std::vector<run::DeviceInfo>())) {
        json["devices"].push_back({{"index", device.index},
                                   {"name", device.name},
                                   {"arch", device.architecture},
                                   {"memory_bytes", device.memoryBytes},
                                   {"multiprocessors", device.multiprocessors}});
        rows.push_back({std::to_string(device.index), device.name, device.architecture,
                        std::format("{} MiB", grouped(device.memoryBytes >> 20)),
                        std::to_string(device.multiprocessors)});
    }
    if (!devices)
        json["reason"] = devices.error().toString();
    if (arguments.json)
        printJson(json);
    else if (devices)
        printTable("rllrr", rows);
    else
        std::cout << "No devices: " << devices.error().toString() << '\n';
    return ExitStatus::Fine;
}

} // namespace fuelscope::cli
