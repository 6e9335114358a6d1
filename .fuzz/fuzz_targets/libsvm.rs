#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| smile_fuzz::read_stream("1 1:1 2:1\n", bytes));
