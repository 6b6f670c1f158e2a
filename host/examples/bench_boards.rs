//! Runs labelled logs on every emulated board with every method, and prints what a sample costs.
//!
//!     cargo run --release --example bench_boards -- [BOARD|METHOD|sure|average ...] FILE...

use std::{env, path::PathBuf, process::ExitCode, time::Instant};

use askless::{
    Result,
    board::{Board, Comparison, Device, Emulator, Twin},
    log::{Labels, ReadOptions, Source},
    samples::{Log, Table},
};
use askless_core::{Decision, Label, Method, Promise, Settings, pipeline::Profile};

const BOARDS: [(&str, Board); 3] =
    [("microbit", Board::Microbit), ("mps2", Board::Mps2), ("sifive", Board::Sifive)];
const METHODS: [(&str, Method); 3] =
    [("nearest", Method::Nearest), ("dyadic", Method::Dyadic), ("plal", Method::Plal)];

/// The choices that `words` name, which are taken out of it; all of them if it names none.
fn choose<T: Copy>(words: &mut Vec<String>, all: &[(&'static str, T)]) -> Vec<(&'static str, T)> {
    let named: Vec<_> =
        all.iter().copied().filter(|(name, _)| words.iter().any(|word| word == name)).collect();
    words.retain(|word| all.iter().all(|(name, _)| word != name));
    if named.is_empty() { all.to_vec() } else { named }
}

fn compare(table: &Table, settings: Settings, emulator: &Emulator) -> Result<Comparison> {
    let ranges = table.ranges();
    let profile = Profile::new(settings, &ranges);
    let (mut device, mut memory) = (Device::connect(emulator.start()?)?, vec![0; profile.words()]);
    let mut twin = Twin::new(&mut device, &profile, &mut memory, 1)?;
    for (features, class) in table.iter() {
        if let (Decision::Ask(ticket), Some(class)) = (twin.observe(features)?, class) {
            twin.answer(ticket, Label::new(class.index() as u8))?;
        }
    }
    twin.finish()
}

fn run() -> Result<()> {
    let mut words: Vec<_> = env::args().skip(1).collect();
    let (boards, methods) = (choose(&mut words, &BOARDS), choose(&mut words, &METHODS));
    let promise =
        choose(&mut words, &[("sure", Promise::Sure), ("average", Promise::Average)])[0].1;
    println!(
        "| file | board | method | mismatches | mean instructions | worst | flash | RAM | stack | seconds |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    for file in words {
        let source = Source::open(&[PathBuf::from(&file)])?;
        let table =
            Log::new(source, ReadOptions::new(Labels::Required), None).samples()?.table()?;
        for &(name, board) in &boards {
            let emulator = Emulator::new(board, board.build()?).counting_instructions();
            for &(method_name, method) in &methods {
                let mut settings = Settings::new(table.width() as u16);
                (settings.method, settings.promise) = (method, promise);
                let began = Instant::now();
                let found = compare(&table, settings, &emulator)?;
                let Comparison { mismatches, flash_bytes, ram_bytes, stack_bytes, .. } = found;
                let cost = found.instructions.unwrap_or_default();
                println!(
                    "| {file} | {name} | {method_name} | {mismatches} | {} | {} | {flash_bytes} | {ram_bytes} | {stack_bytes} | {:.0} |",
                    cost.mean,
                    cost.worst,
                    began.elapsed().as_secs_f64()
                );
            }
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::from(2), |()| ExitCode::SUCCESS)
}
