//! The link and the stock firmware, on a model of a serial line with byte times and a small UART.

use std::{
    collections::VecDeque,
    io,
    sync::{
        Arc, Mutex, MutexGuard,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use askless_core::{
    Settings,
    pipeline::{Profile, Range},
    wire::Setup,
};
use askless_firmware::{Board, Disconnected, Serial, System};

use crate::board::{Device, Port, port::Transport};

const FEATURES: usize = 64;
/// How long the board takes to look for a byte.
const POLL: Duration = Duration::from_micros(5);

/// One direction of the line.
#[derive(Default)]
struct Wire {
    /// Each byte on its way, with the time at which it arrives.
    bytes: VecDeque<(Duration, u8)>,
    free_at: Duration,
    carried: usize,
    /// A byte that comes before the one of this number.
    stray: Option<(usize, u8)>,
}

impl Wire {
    fn carry(&mut self, byte: u8, now: Duration, byte_time: Duration) {
        let stray = self.stray.take_if(|stray| stray.0 == self.carried);
        for byte in stray.map(|stray| stray.1).into_iter().chain([byte]) {
            self.free_at = self.free_at.max(now) + byte_time;
            self.bytes.push_back((self.free_at, byte));
        }
        self.carried += 1;
    }

    fn arrived(&mut self, by: Duration) -> Option<(Duration, u8)> {
        self.bytes.pop_front_if(|byte| byte.0 <= by)
    }
}

/// Each side has its own clock, and the board's runs only while the host waits.
#[derive(Default)]
struct Line {
    byte_time: Duration,
    to_board: Wire,
    to_host: Wire,
    /// The UART's receive buffer. A byte that finds it full is lost.
    buffer: VecDeque<u8>,
    buffer_size: usize,
    board_now: Duration,
    host_now: Duration,
    host_waits_until: Duration,
    /// How long the board is busy before it next sends.
    busy: Duration,
}

#[derive(Clone)]
struct Shared(Arc<Mutex<Line>>);

impl Shared {
    fn line(&self) -> MutexGuard<'_, Line> {
        self.0.lock().unwrap()
    }
}

impl System for Shared {
    fn millis(&mut self) -> u64 {
        self.line().board_now.as_millis() as u64
    }

    fn sleep(&mut self, _: u32) {
        let mut line = self.line();
        let next = line.to_board.bytes.front().map_or(Duration::MAX, |byte| byte.0);
        line.board_now = line.board_now.max(next.min(line.host_waits_until));
    }
}

/// One end of the line. The two ends take turns to run.
struct End {
    shared: Shared,
    began: Instant,
    other: Sender<()>,
    own: Receiver<()>,
}

impl End {
    fn hand_over(&self) -> Result<(), Disconnected> {
        self.other.send(()).ok().and_then(|()| self.own.recv().ok()).ok_or(Disconnected)
    }
}

impl Serial for End {
    fn receive(&mut self) -> Result<Option<u8>, Disconnected> {
        let is_ahead =
            |line: &Line| line.board_now >= line.host_waits_until || !line.to_host.bytes.is_empty();
        if is_ahead(&self.shared.line()) {
            self.hand_over()?;
        }
        let line = &mut *self.shared.line();
        line.board_now += POLL;
        while let Some((_, byte)) = line.to_board.arrived(line.board_now) {
            line.buffer.push_back(byte);
            line.buffer.truncate(line.buffer_size);
        }
        Ok(line.buffer.pop_front())
    }

    fn send(&mut self, byte: u8) {
        let line = &mut *self.shared.line();
        line.to_host.carry(byte, line.board_now + std::mem::take(&mut line.busy), line.byte_time);
        line.board_now = line.to_host.free_at;
    }
}

impl Transport for End {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        let line = &mut *self.shared.line();
        bytes.iter().for_each(|&byte| line.to_board.carry(byte, line.host_now, line.byte_time));
        Ok(())
    }

    fn receive(&mut self, timeout: Duration) -> io::Result<Vec<u8>> {
        let deadline = self.shared.line().host_now + timeout;
        loop {
            let mut line = self.shared.line();
            line.host_waits_until = deadline;
            if let Some((time, byte)) = line.to_host.arrived(deadline) {
                line.host_now = line.host_now.max(time);
                return Ok(vec![byte]);
            } else if line.board_now >= deadline {
                line.host_now = deadline;
                return Ok(Vec::new());
            }
            drop(line);
            self.hand_over().map_err(|_| io::ErrorKind::BrokenPipe)?;
        }
    }

    fn byte_time(&self) -> Duration {
        self.shared.line().byte_time
    }

    fn now(&self) -> Instant {
        self.began + self.shared.line().host_now
    }
}

/// A board that takes samples of [`FEATURES`] values, and the host's end of its line.
struct Model {
    device: Device,
    shared: Shared,
    samples: u64,
}

impl Model {
    fn new(baud: u32, buffer_size: usize) -> Self {
        let line =
            Line { byte_time: Duration::from_secs(10) / baud, buffer_size, ..Line::default() };
        let (shared, began) = (Shared(Arc::new(Mutex::new(line))), Instant::now());
        let ((to_board, boards), (to_host, hosts)) = (mpsc::channel(), mpsc::channel());
        let end = |other, own| End { shared: shared.clone(), began, other, own };
        let (host, mut serial, mut system) =
            (end(to_board, hosts), end(to_host, boards), shared.clone());
        thread::spawn(move || {
            serial.own.recv().unwrap();
            askless_firmware::run(
                Board::new("model", &mut system, &mut serial, || 0),
                &mut [0; 2048],
            )
        });
        let port = Port { name: "model".into(), line: Box::new(host), ticks_per_instruction: None };
        let mut device = Device::connect(port).unwrap();
        let ranges = [Range::new(0.0, 1.0); FEATURES];
        let profile = Profile::new(Settings::new(FEATURES as u16), &ranges);
        device.configure(&profile, Setup::TETHERED, Some(1)).unwrap();
        Self { device, shared, samples: 0 }
    }

    /// The retries that a sample and the short exchanges after it take. It must count once.
    fn retries_of_a_sample(&mut self) -> u64 {
        let before = self.device.retries();
        let _ = self.device.decide(&[0.3; FEATURES]).unwrap();
        self.samples += 1;
        for _ in 0..2 {
            assert_eq!(self.device.status().unwrap().unwrap().tally.samples, self.samples);
        }
        self.device.retries() - before
    }
}

/// The stock rate and a quarter of it, with the buffers of the MPS2 and the nRF51.
fn models() -> impl Iterator<Item = Model> {
    [(115_200, 1), (115_200, 6), (28_800, 1), (28_800, 6)]
        .into_iter()
        .map(|it| Model::new(it.0, it.1))
}

#[test]
fn one_stray_byte_anywhere_costs_at_most_one_retry() {
    let wires: [fn(&mut Line) -> &mut Wire; 2] = [|it| &mut it.to_board, |it| &mut it.to_host];
    for mut model in models() {
        for wire in wires {
            let before = wire(&mut model.shared.line()).carried;
            assert_eq!(model.retries_of_a_sample(), 0);
            let (bytes, mut all) = (wire(&mut model.shared.line()).carried - before, 0);
            for (place, stray) in (0..bytes).flat_map(|at| [0, 1, 0xFF].map(|byte| (at, byte))) {
                let next = wire(&mut model.shared.line()).carried;
                wire(&mut model.shared.line()).stray = Some((next + place, stray));
                let retries = model.retries_of_a_sample();
                assert!(retries <= 1, "{stray} before byte {place} of {bytes}: {retries} retries");
                all += retries;
            }
            assert!(all > 2 * bytes as u64, "most of {bytes} places must matter, not {all}");
        }
    }
}

#[test]
fn a_board_that_is_busy_for_a_while_costs_only_the_retries_of_that_while() {
    for mut model in models() {
        for millis in (0..1000).step_by(7) {
            // Until the mean round trip is short again.
            (0..12).for_each(|_| assert_eq!(model.retries_of_a_sample(), 0, "after {millis} ms"));
            model.shared.line().busy = Duration::from_millis(millis);
            let retries = model.retries_of_a_sample();
            assert!(retries <= 4, "{millis} ms: {retries} retries");
        }
    }
}
