#![no_main]

libfuzzer_sys::fuzz_target!(init: askless_fuzz::sow(askless_fuzz::snapshot::seeds), |bytes: &[u8]| {
    askless_fuzz::snapshot::check(bytes);
});
