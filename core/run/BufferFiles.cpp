#include "run/BufferFiles.h"

#include "support/Files.h"
#include "support/QtText.h"
#include "support/Text.h"

#include <QRegularExpression>
#include <QtEndian>

#include <format>

namespace fuelscope::run {

namespace {

std::string numpyType(ElementType type) {
    return std::format("{}{}{}", sizeOf(type) == 1 ? '|' : '<', nameOf(type)[0] == 's' ? 'i' : nameOf(type)[0],
                       sizeOf(type));
}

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

    const QString stored = field("'descr':\\s*'([^']*)'");
    const QString wanted = toQt(numpyType(type));
    if (stored != wanted && !(stored == "|b1" && sizeOf(type) == 1))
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

/// One value a row, after its index if there is a column for that. In any other layout, a comma could be a decimal one.
Result<std::string> readCsv(const std::string& path, ElementType type) {
    const std::string text = FS_TRY(decodeText(FS_TRY(readFile(path)), path));
    std::string bytes;
    bool hasIndex = false;
    for (std::uint32_t line = 0; const std::string_view row : split(text, '\n')) {
        ++line;
        if (row.find_first_not_of(" \t,;\"") == std::string_view::npos)
            continue;
        const std::string cells = lowered(replaced(row, "\"", ""));
        const std::string_view cell = std::string_view(cells).substr(hasIndex ? cells.find_first_of(",;\t") + 1 : 0);
        if (const Result<std::string> value = parseElement(type, cell))
            bytes += *value;
        else if (bytes.empty() && std::isalpha(static_cast<unsigned char>(trimmed(cells)[0])) != 0)
            hasIndex = cells.starts_with("index");
        else
            return badInput(value.error().cause, {path, line}, "Save one column, or the columns index and value.");
    }
    return bytes;
}

} // namespace

std::string encodeBuffer(ElementType type, std::string_view bytes, const std::string& path) {
    const std::size_t count = bytes.size() / sizeOf(type);
    std::string file;
    if (lowered(path).ends_with(".csv")) {
        file = "index,value\n";
        for (std::size_t index = 0; index < count; ++index)
            file.append(std::to_string(index)).append(",").append(formatElement(type, bytes, index)).append("\n");
        return file;
    }
    // The header is padded to 128 bytes, of which 118 follow its length.
    if (lowered(path).ends_with(".npy"))
        file = std::format(
            "\x93NUMPY\1{0}\x76{0}{1:117}\n", '\0',
            std::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}", numpyType(type), count));
    return file.append(bytes.substr(0, count * sizeOf(type)));
}

Result<std::string> readBuffer(const std::string& path, ElementType type) {
    const std::string name = lowered(path);
    if (name.ends_with(".npz"))
        return badInput("an archive of arrays cannot be read", {path}, "Write the array with numpy.save().");
    return name.ends_with(".npy") ? readNpy(path, type) : name.ends_with(".csv") ? readCsv(path, type) : readFile(path);
}

} // namespace fuelscope::run
