#pragma once

#include "base/Text.h"
#include "meter/probes/Layout.h"

#include <cstdint>

/// The kernel that follows each metered launch. It takes the module's counters, clears them for the next launch, and
/// appends them to a ring in host memory, so that the program never waits for its bill.
namespace fuelscope::recorder::collector {

/// The start of the ring. Its words follow. Positions count words, and never wrap.
struct RingHeader {
    std::uint64_t produced;
    std::uint64_t consumed;
    std::uint64_t spentElsewhere; ///< By the program's other contexts and processes.
    std::uint64_t alarm;
};

/// One launch's words in the ring. The taken words of the profile follow, summed over its rows.
struct Result {
    std::uint64_t fuel;
    std::uint64_t signature;
    std::uint64_t stopped;
    std::uint64_t unused;
};

/// The kernel's one parameter.
struct Order {
    std::uint64_t ring = 0;
    std::uint64_t ringWords = 0; ///< A power of two.
    std::uint64_t counters = 0;  ///< The address of the total.
    std::uint64_t xors = 0;      ///< 1 if signatures are joined so.
    std::uint64_t limitCut = 0;  ///< The address of that word, or 0 without a limit.
    std::uint64_t limit = 0;
    std::uint64_t profile = 0;
    std::uint64_t rows = 0;
    std::uint64_t rowWords = 0;
    std::uint64_t firstWord = 0;  ///< Of those in a row that the launch can have added to.
    std::uint64_t takenWords = 0; ///< A multiple of four.

    unsigned threads() const { return takenWords == 0 ? 32 : 1024; }
    std::uint64_t words() const { return sizeof(Result) / sizeof(std::uint64_t) + takenWords; }
};

inline constexpr const char* name = "fuelscope_collect";

// The text below has these built in.
static_assert(meter::layout::stopped - meter::layout::total == 128 &&
              meter::layout::stripes - meter::layout::total == 256);
static_assert(meter::layout::stripeCount == 256 && meter::layout::stripeBytes == 128);
static_assert(meter::layout::stripeFuel == 0 && meter::layout::stripeSignature == 8);

inline constexpr std::string_view body = R"(
.address_size 64

.global .align 8 .u64 cursor;    // Where the next result goes.
.global .align 8 .u64 seenFree;  // `consumed`, when it was last read across the bus.
.global .align 8 .u64 spent;

.visible .entry fuelscope_collect(.param .align 8 .b8 order[88])
.maxntid 1024
{
    .reg .pred %p, %xors, %leads, %in<4>;
    .reg .b32 %thread, %threads, %distance, %low, %high, %taken, %slices, %slice, %word, %row, %rows;
    .reg .b64 %ring, %ringWords, %mask, %counters, %cut, %limit, %profile, %rowBytes, %stride;
    .reg .b64 %start, %end, %at, %sum, %fuel, %signature, %a, %b, %zero, %f<8>, %s<8>;
    .reg .b64 %free, %spent, %total, %stopped;

    ld.param.u64 %ring, [order];
    ld.param.u64 %ringWords, [order+8];
    ld.param.u64 %counters, [order+16];
    ld.param.u64 %a, [order+24];
    ld.param.u64 %cut, [order+32];
    ld.param.u64 %limit, [order+40];
    ld.param.u64 %profile, [order+48];
    ld.param.u32 %rows, [order+56];
    ld.param.u64 %rowBytes, [order+64];
    ld.param.u64 %b, [order+72];
    ld.param.u32 %taken, [order+80];
    setp.ne.u64 %xors, %a, 0;
    shl.b64 %rowBytes, %rowBytes, 3;
    mad.lo.u64 %profile, %b, 8, %profile;
    sub.u64 %mask, %ringWords, 1;
    mov.u64 %zero, 0;
    mov.u32 %thread, %tid.x;
    mov.u32 %threads, %ntid.x;
    setp.eq.u32 %leads, %thread, 0;

    // <wait>
    // Asked for together, these arrive together.
    ld.global.u64 %start, [cursor];
    ld.global.u64 %free, [seenFree];
    ld.global.u64 %spent, [spent];
    ld.global.u64 %total, [%counters];
    ld.global.u64 %stopped, [%counters+128];

    // Each lane of the first warp adds up eight stripes.
    setp.ge.u32 %p, %thread, 32;
    @%p bra PLACE;
    mad.wide.u32 %at, %thread, 128, %counters;
    ld.global.v2.u64 {%f0, %s0}, [%at+256];
    ld.global.v2.u64 {%f1, %s1}, [%at+4352];
    ld.global.v2.u64 {%f2, %s2}, [%at+8448];
    ld.global.v2.u64 {%f3, %s3}, [%at+12544];
    ld.global.v2.u64 {%f4, %s4}, [%at+16640];
    ld.global.v2.u64 {%f5, %s5}, [%at+20736];
    ld.global.v2.u64 {%f6, %s6}, [%at+24832];
    ld.global.v2.u64 {%f7, %s7}, [%at+28928];
    st.global.v2.u64 [%at+256], {%zero, %zero};
    st.global.v2.u64 [%at+4352], {%zero, %zero};
    st.global.v2.u64 [%at+8448], {%zero, %zero};
    st.global.v2.u64 [%at+12544], {%zero, %zero};
    st.global.v2.u64 [%at+16640], {%zero, %zero};
    st.global.v2.u64 [%at+20736], {%zero, %zero};
    st.global.v2.u64 [%at+24832], {%zero, %zero};
    st.global.v2.u64 [%at+28928], {%zero, %zero};
    add.u64 %fuel, %f0, %f1;    add.u64 %a, %s0, %s1;  xor.b64 %b, %s0, %s1;
    add.u64 %fuel, %fuel, %f2;  add.u64 %a, %a, %s2;   xor.b64 %b, %b, %s2;
    add.u64 %fuel, %fuel, %f3;  add.u64 %a, %a, %s3;   xor.b64 %b, %b, %s3;
    add.u64 %fuel, %fuel, %f4;  add.u64 %a, %a, %s4;   xor.b64 %b, %b, %s4;
    add.u64 %fuel, %fuel, %f5;  add.u64 %a, %a, %s5;   xor.b64 %b, %b, %s5;
    add.u64 %fuel, %fuel, %f6;  add.u64 %a, %a, %s6;   xor.b64 %b, %b, %s6;
    add.u64 %fuel, %fuel, %f7;  add.u64 %a, %a, %s7;   xor.b64 %b, %b, %s7;
    selp.b64 %signature, %b, %a, %xors;
    mov.u32 %distance, 16;
LANES:
    mov.b64 {%low, %high}, %fuel;
    shfl.sync.bfly.b32 %low, %low, %distance, 31, -1;
    shfl.sync.bfly.b32 %high, %high, %distance, 31, -1;
    mov.b64 %a, {%low, %high};
    add.u64 %fuel, %fuel, %a;
    mov.b64 {%low, %high}, %signature;
    shfl.sync.bfly.b32 %low, %low, %distance, 31, -1;
    shfl.sync.bfly.b32 %high, %high, %distance, 31, -1;
    mov.b64 %a, {%low, %high};
    @%xors xor.b64 %signature, %signature, %a;
    @!%xors add.u64 %signature, %signature, %a;
    shr.u32 %distance, %distance, 1;
    setp.ne.u32 %p, %distance, 0;
    @%p bra LANES;

    // Wait until the host has made room. Its reader depends on nothing that this could hold up.
PLACE:
    cvt.u64.u32 %a, %taken;
    add.u64 %end, %start, %a;
    add.u64 %end, %end, 4;
    @!%leads bra HAS_ROOM;
WAIT:
    sub.u64 %b, %end, %free;
    setp.le.u64 %p, %b, %ringWords;
    @%p bra HAS_ROOM;
    ld.volatile.global.u64 %free, [%ring+8];
    st.global.u64 [seenFree], %free;
    bra WAIT;
HAS_ROOM:
    setp.eq.u32 %p, %taken, 0;
    @%p bra REPORT;

    // The threads fold the profile's other rows into its first. Where they outnumber the words, each takes a slice of
    // the rows.
    div.u32 %slices, %threads, %taken;
    max.u32 %slices, %slices, 1;
    div.u32 %slice, %thread, %taken;
    rem.u32 %word, %thread, %taken;
    cvt.u64.u32 %stride, %slices;
    mul.lo.u64 %stride, %stride, %rowBytes;
FOLD:
    setp.ge.u32 %p, %word, %taken;
    setp.ge.or.u32 %p, %slice, %slices, %p;
    @%p bra FOLDED;
    mad.wide.u32 %b, %word, 8, %profile;
    add.u32 %row, %slice, 1;
    cvt.u64.u32 %at, %row;
    mad.lo.u64 %at, %at, %rowBytes, %b;
    sub.u64 %at, %at, %stride;
    mov.u64 %sum, 0;
ROWS:
    setp.lt.u32 %in0, %row, %rows;  add.u32 %row, %row, %slices;  add.u64 %s0, %at, %stride;
    setp.lt.u32 %in1, %row, %rows;  add.u32 %row, %row, %slices;  add.u64 %s1, %s0, %stride;
    setp.lt.u32 %in2, %row, %rows;  add.u32 %row, %row, %slices;  add.u64 %s2, %s1, %stride;
    setp.lt.u32 %in3, %row, %rows;  add.u32 %row, %row, %slices;  add.u64 %s3, %s2, %stride;
    mov.u64 %f0, 0;  @%in0 ld.global.u64 %f0, [%s0];
    mov.u64 %f1, 0;  @%in1 ld.global.u64 %f1, [%s1];
    mov.u64 %f2, 0;  @%in2 ld.global.u64 %f2, [%s2];
    mov.u64 %f3, 0;  @%in3 ld.global.u64 %f3, [%s3];
    setp.ne.u64 %p, %f0, 0;  @%p st.global.u64 [%s0], %zero;  add.u64 %sum, %sum, %f0;
    setp.ne.u64 %p, %f1, 0;  @%p st.global.u64 [%s1], %zero;  add.u64 %sum, %sum, %f1;
    setp.ne.u64 %p, %f2, 0;  @%p st.global.u64 [%s2], %zero;  add.u64 %sum, %sum, %f2;
    setp.ne.u64 %p, %f3, 0;  @%p st.global.u64 [%s3], %zero;  add.u64 %sum, %sum, %f3;
    mov.u64 %at, %s3;
    setp.lt.u32 %p, %row, %rows;
    @%p bra ROWS;
    red.global.add.u64 [%b], %sum;
    add.u32 %word, %word, %threads;
    bra FOLD;
FOLDED:
    bar.sync 0;
    mov.u32 %word, %thread;
WORDS:
    setp.ge.u32 %p, %word, %taken;
    @%p bra REPORT;
    mad.wide.u32 %at, %word, 8, %profile;
    atom.global.exch.b64 %sum, [%at], 0;
    cvt.u64.u32 %at, %word;
    add.u64 %at, %at, %start;
    add.u64 %at, %at, 4;
    and.b64 %at, %at, %mask;
    mad.lo.u64 %at, %at, 8, %ring;
    st.global.u64 [%at+32], %sum;
    add.u32 %word, %word, %threads;
    bra WORDS;

    // Results are whole multiples of four words, so these four never straddle the ring's end.
REPORT:
    bar.sync 0;
    @!%leads ret;
    st.global.u64 [%counters], %zero;
    st.global.u64 [%counters+128], %zero;
    add.u64 %fuel, %fuel, %total;
    and.b64 %at, %start, %mask;
    mad.lo.u64 %at, %at, 8, %ring;
    st.global.v2.u64 [%at+32], {%fuel, %signature};
    st.global.u64 [%at+48], %stopped;
    st.global.u64 [cursor], %end;

    // The module's next launch may spend only what is left.
    setp.eq.u64 %p, %cut, 0;
    @%p bra PUBLISH;
    add.u64 %sum, %spent, %fuel;
    st.global.u64 [spent], %sum;
    ld.volatile.global.u64 %a, [%ring+16];
    add.u64 %sum, %sum, %a;
    min.u64 %sum, %sum, %limit;
    sub.u64 %sum, %limit, %sum;
    not.b64 %sum, %sum;
    st.global.u64 [%cut], %sum;
PUBLISH:
    membar.sys;
    st.volatile.global.u64 [%ring], %end;
    ret;
}
)";

/// From sm_90 on, it can be started while the launch before it still runs, and then waits by itself.
inline std::string ptx(bool startsEarly) {
    return startsEarly ? ".version 7.8\n.target sm_90" + replaced(body, "// <wait>", "griddepcontrol.wait;")
                       : ".version 6.0\n.target sm_50" + std::string(body);
}

} // namespace fuelscope::recorder::collector
