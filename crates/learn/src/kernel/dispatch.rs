//! The choice, at run time, of the instruction set that the kernels use.

use std::sync::LazyLock;

use fearless_simd::Level;

#[cfg(test)]
thread_local!(static CHOSEN: std::cell::Cell<Option<Level>> = const { std::cell::Cell::new(None) });

/// Runs `work` on one thread with each instruction set that this CPU has, and returns the results.
#[cfg(test)]
pub(crate) fn with_each_instruction_set<R: Send>(work: impl Fn() -> R + Sync) -> Vec<R> {
    #[cfg(target_arch = "x86_64")]
    let levels = [Some(Level::baseline()), level().as_avx2().map(Level::Avx2), Some(level())];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [Some(level())];
    let run = |level| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
        pool.start_handler(move |_| CHOSEN.set(Some(level))).build().unwrap().install(&work)
    };
    levels.into_iter().flatten().map(run).collect()
}

/// Returns the CPU's widest instruction set. With `SMILE_NO_AVX512`, a benchmark can measure what
/// a CPU without that set would do.
fn widest_allowed() -> Level {
    let widest = Level::new();
    #[cfg(target_arch = "x86_64")]
    if std::env::var_os("SMILE_NO_AVX512").is_some() {
        return widest.as_avx2().map_or(widest, Level::Avx2);
    }
    widest
}

#[inline(always)]
pub(super) fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(widest_allowed);
    #[cfg(test)]
    if let Some(level) = CHOSEN.get() {
        return level;
    }
    *LEVEL
}

/// Defines a function whose body is compiled once for each instruction set. The first parameter
/// names the set's token inside the body; callers leave it out.
macro_rules! kernel {
    (
        $(#[$meta:meta])*
        $visibility:vis fn $name:ident($simd:ident $(, $arg:ident: $kind:ty)* $(,)?)
            $(-> $output:ty)? $body:block
    ) => {
        $(#[$meta])*
        // A debug build has many codegen units, and each would compile an inline kernel anew.
        #[cfg_attr(debug_assertions, inline(never))]
        #[cfg_attr(not(debug_assertions), inline(always))]
        $visibility fn $name($($arg: $kind),*) $(-> $output)? {
            #[inline(always)]
            fn body<S: fearless_simd::Simd>($simd: S $(, $arg: $kind)*) $(-> $output)? $body

            // SSE4 has nothing that the kernels want, and each level costs build time.
            #[cfg(target_arch = "x86_64")]
            {
                use fearless_simd::Level;
                fearless_simd::kernel!(fn avx512(simd: Avx512 $(, $arg: $kind)*) $(-> $output)? {
                    body(simd $(, $arg)*)
                });
                fearless_simd::kernel!(fn avx2(simd: Avx2 $(, $arg: $kind)*) $(-> $output)? {
                    body(simd $(, $arg)*)
                });
                // The portable version is not inlined, so that the fast ones do not pay for its
                // large stack frame.
                #[inline(never)]
                fn portable($($arg: $kind),*) $(-> $output)? {
                    body(Level::baseline().as_sse2().expect("x86-64 has SSE2") $(, $arg)*)
                }
                match $crate::kernel::dispatch::level() {
                    Level::Avx512(simd) => avx512(simd $(, $arg)*),
                    Level::Avx2(simd) => avx2(simd $(, $arg)*),
                    _ => portable($($arg),*),
                }
            }
            #[cfg(not(target_arch = "x86_64"))]
            fearless_simd::dispatch!(
                $crate::kernel::dispatch::level(), simd => body(simd $(, $arg)*)
            )
        }
    };
}
pub(super) use kernel;
