#![no_main]

libfuzzer_sys::fuzz_target!(init: askless_fuzz::sow(askless_fuzz::formats::seeds), |bytes: &[u8]| {
    askless_fuzz::formats::check(bytes);
});
