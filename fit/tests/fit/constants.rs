//! The generated file.

use askless_core::adjustable::{COMPILED, CONSTANTS};
use askless_fit::constants;

#[test]
fn the_committed_file_is_what_the_generator_writes_for_its_values() {
    let committed = include_str!("../../../core/src/fitted/values.rs");
    let generated = constants::source(&COMPILED);
    for (committed, generated) in committed.lines().zip(generated.lines()) {
        assert_eq!(committed, generated);
    }
    assert!(committed == generated, "the files' ends differ");
}

#[test]
fn every_legal_value_is_written_as_a_decimal_that_gives_it_back() {
    for (index, constant) in CONSTANTS.iter().enumerate() {
        for value in constant.least..=constant.most {
            let (mut values, text) = (COMPILED, constants::decimal(constant, value));
            constants::set(&mut values, constant.name, &text).unwrap();
            assert_eq!(values[index], value, "{} = {text}", constant.name);
            // Rust takes no integer literal for a float, nor the reverse.
            assert_eq!(text.contains('.'), constant.one > 1, "{} = {text}", constant.name);
        }
    }
}
