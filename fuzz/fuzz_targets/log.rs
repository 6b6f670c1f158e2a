#![no_main]

libfuzzer_sys::fuzz_target!(init: askless_fuzz::sow(askless_fuzz::log::seeds), |bytes: &[u8]| {
    askless_fuzz::log::check(bytes);
});
