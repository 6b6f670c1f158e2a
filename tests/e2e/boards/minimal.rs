//! The minimal example.

use std::time::Duration;

use askless::board::{Board, Emulator};
use object::{Object, ObjectSegment};

use super::lab::example;

#[test]
fn it_labels_in_16_kib_of_flash() {
    let firmware = example("minimal");
    let mut port = Emulator::new(Board::Microbit, &firmware).start().unwrap();
    let mut pending = Vec::new();
    let mut next = |port: &mut askless::board::Port| {
        if pending.is_empty() {
            pending = port.receive(Duration::from_secs(30)).unwrap();
        }
        pending.remove(0)
    };
    assert_eq!(next(&mut port), 0);
    let mut inferred = 0;
    for class in [0, 0, 1].into_iter().cycle().take(600) {
        port.send(&[40 + 150 * class; 16]).unwrap();
        match next(&mut port) {
            b'?' => port.send(&[class]).unwrap(),
            reply => {
                assert_eq!([reply, next(&mut port)], [b'=', class]);
                inferred += 1;
            }
        }
    }
    assert!(inferred > 100, "{inferred}");

    let bytes = std::fs::read(firmware).unwrap();
    let elf = object::File::parse(&*bytes).unwrap();
    let flash: u64 = elf
        .segments()
        .map(|segment| segment.file_range())
        .filter(|range| range.0 > 0)
        .map(|range| range.1)
        .sum();
    assert!(flash <= 16 * 1024, "{flash} bytes");
}
