#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| smile_fuzz::read_stream("@relation r\n", bytes));
