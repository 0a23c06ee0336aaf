#pragma once

#include <ostream>

namespace fuelscope::cli {

/// While it lives, the stream writes '?' for control characters. With those, a quote from an untrusted file could clear
/// the terminal and show a verdict of its own.
class ControlMask : private std::streambuf {
public:
    explicit ControlMask(std::ostream& stream) : m_stream(stream), m_target(stream.rdbuf(this)) {}
    ControlMask(const ControlMask&) = delete;
    ControlMask& operator=(const ControlMask&) = delete;
    ~ControlMask() override { m_stream.rdbuf(m_target); }

private:
    std::streamsize xsputn(const char* text, std::streamsize size) override {
        std::string masked(text, size);
        for (char& c : masked)
            c = c >= 0 && c < ' ' && c != '\n' && c != '\t' ? '?' : c;
        return m_target->sputn(masked.data(), size);
    }
    int_type overflow(int_type character) override {
        const char c = traits_type::to_char_type(character);
        return character == traits_type::eof() || xsputn(&c, 1) == 1 ? traits_type::not_eof(character)
                                                                     : traits_type::eof();
    }
    int sync() override { return m_target->pubsync(); }

    std::ostream& m_stream;
    std::streambuf* m_target;
};

} // namespace fuelscope::cli
