//! Hints that some memory will soon be read.

/// The most cache lines that one hint asks for. The CPU foresees the rest of a longer read.
const MOST_LINES: usize = 8;
const LINE_BYTES: usize = 64;

/// Starts to load the beginning of `items` into the CPU's cache, and does not wait for it.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T]) {
    let start = items.as_ptr().cast::<i8>();
    let bytes = start.addr() % LINE_BYTES + size_of_val(items);
    for line in 0..bytes.div_ceil(LINE_BYTES).min(MOST_LINES) {
        prefetch_line(start.wrapping_add(line * LINE_BYTES));
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch_line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

    fearless_simd::kernel!(
        #[inline(always)]
        fn hint(_simd: Sse2, address: *const i8) {
            _mm_prefetch::<_MM_HINT_T0>(address);
        }
    );
    hint(fearless_simd::Level::baseline().as_sse2().expect("x86-64 has SSE2"), address);
}

/// Stable Rust has no such hint for other CPUs.
#[cfg(not(target_arch = "x86_64"))]
fn prefetch_line(_address: *const i8) {}
