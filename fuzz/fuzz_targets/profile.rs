#![no_main]

libfuzzer_sys::fuzz_target!(init: askless_fuzz::sow(askless_fuzz::profile::seeds), |bytes: &[u8]| {
    askless_fuzz::profile::check(bytes);
});
