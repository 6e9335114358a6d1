#![no_main]

use smile_bench::bindings::{ReportChoices, Standings, TableChoices};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(file) = smile_fuzz::text_file(bytes) else { return };
    let _ = Standings::of_table(file.path(), TableChoices::default(), ReportChoices::default());
});
