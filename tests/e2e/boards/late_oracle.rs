//! The example with a late oracle.

use std::{collections::VecDeque, time::Duration};

use askless::board::{Board, Emulator, Port};

use super::lab::example;

const SAMPLES: u64 = 2000;
const DELAY: u64 = 10;

/// The other end of the example's serial port.
struct Radio {
    port: Port,
    received: VecDeque<u8>,
    labels: Vec<Option<u8>>,
}

impl Radio {
    fn take<const N: usize>(&mut self) -> [u8; N] {
        while self.received.len() < N {
            let bytes = self.port.receive(Duration::from_secs(30)).unwrap();
            assert!(!bytes.is_empty(), "the board is silent");
            self.received.extend(bytes);
        }
        [(); N].map(|()| self.received.pop_front().unwrap())
    }

    /// Sends a message. Gives the ticket that comes back, if any, and how many labels do.
    fn exchange(&mut self, parts: &[&[u8]]) -> (Option<[u8; 4]>, usize) {
        self.port.send(&parts.concat()).unwrap();
        let (mut ticket, mut labels) = (None, 0);
        loop {
            match &self.take() {
                b"?" => ticket = self.take::<8>().first_chunk().copied(),
                b"=" => {
                    let (sample, [class]) = (u64::from_le_bytes(self.take()), self.take());
                    assert_eq!(self.labels[sample as usize].replace(class), None, "{sample}");
                    labels += 1;
                }
                b"." => return (ticket, labels),
                other => panic!("{other:?}"),
            }
        }
    }
}

fn class_of(sample: u64) -> u8 {
    (sample / 200) as u8
}

#[test]
fn followers_get_their_labels_with_the_answer_and_none_if_it_is_too_late() {
    let port = Emulator::new(Board::Microbit, example("late_oracle")).start().unwrap();
    let mut radio = Radio { port, received: VecDeque::new(), labels: vec![None; SAMPLES as usize] };
    assert_eq!(radio.take(), [0]);
    let (mut open, mut followers) = (VecDeque::new(), 0);
    for sample in 0..SAMPLES {
        let point = [25 * class_of(sample) + (sample % 3) as u8; 4];
        open.extend(radio.exchange(&[b"s", &point]).0.map(|ticket| (sample, ticket)));
        // The answer to the first question is held back.
        if open.get(1).is_some_and(|(asked, _)| asked + DELAY <= sample) {
            let (asked, ticket) = open.remove(1).unwrap();
            followers += radio.exchange(&[b"a", &ticket, &[class_of(asked)]]).1 - 1;
        }
    }
    assert_eq!(radio.exchange(&[b"a", &open[0].1, &[0]]), (None, 0));

    let right = (0..).zip(&radio.labels).filter(|&(sample, it)| *it == Some(class_of(sample)));
    let right = right.count();
    assert!(followers > 10 && right > 1600, "{followers} followers, {right} right");
}
