#include "run/Npy.h"

#include "support/Files.h"
#include "support/QtText.h"

#include <QRegularExpression>
#include <QtEndian>

#include <format>

namespace fuelscope::run {

Result<std::string> readNpy(const std::string& path, ElementType type) {
    std::string bytes = FS_TRY(readFile(path));
    constexpr std::size_t lengthAt = 8;
    if (!bytes.starts_with("\x93NUMPY") || bytes.size() < lengthAt + 4)
        return badInput("this is not a NumPy .npy file", {path});
    const bool shortHeader = bytes[6] == 1;
    const std::size_t dataAt = shortHeader ? lengthAt + 2 + qFromLittleEndian<quint16>(&bytes[lengthAt])
                                           : lengthAt + 4 + qFromLittleEndian<quint32>(&bytes[lengthAt]);
    const QString header = toQt(std::string_view(bytes).substr(0, dataAt));
    const auto field = [&](const char* pattern) { return QRegularExpression(pattern).match(header).captured(1); };

    const char kind = nameOf(type)[0] == 's' ? 'i' : nameOf(type)[0];
    const QString stored = field("'descr':\\s*'([^']*)'");
    const QString wanted = toQt(std::format("{}{}{}", sizeOf(type) == 1 ? '|' : '<', kind, sizeOf(type)));
    if (stored != wanted)
        return badInput(std::format("the file holds elements of NumPy type '{}', but {} is '{}'", stored.toStdString(),
                                    nameOf(type), wanted.toStdString()),
                        {path}, "Change the argument's type, or convert with astype().");
    if (field("'fortran_order':\\s*(\\w+)") != "False")
        return badInput("the array is in Fortran order", {path}, "Save numpy.ascontiguousarray() of it.");
    std::uint64_t size = sizeOf(type);
    for (const QString& extent : field(R"('shape':\s*\(([^)]*)\))").remove(' ').split(',', Qt::SkipEmptyParts))
        size *= extent.toULongLong();
    if (dataAt > bytes.size() || bytes.size() - dataAt != size)
        return badInput("the file's size does not match its shape: it may be truncated", {path});
    return std::move(bytes.erase(0, dataAt));
}

} // namespace fuelscope::run
