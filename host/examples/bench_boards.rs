//! Runs labelled logs on every emulated board with every method, and prints what a sample costs.
//!
//!     cargo run --release --example bench_boards -- [BOARD|METHOD|sure|average ...] FILE...

use std::{env, path::PathBuf, process::ExitCode, time::Instant};

use askless::{
    Result,
    board::{Board, Device, Emulator},
    log::{Labels, ReadOptions, Source},
    profile::Profile,
    run::{METHODS, PROMISES},
    samples::Log,
    verify::{BoardCheck, Trial},
};

const BOARDS: [(&str, Board); 3] =
    [("microbit", Board::Microbit), ("mps2", Board::Mps2), ("sifive", Board::Sifive)];

/// The choices that `words` name, which are taken out of it; all of them if it names none.
fn choose<T: Copy>(words: &mut Vec<String>, all: &[(&'static str, T)]) -> Vec<(&'static str, T)> {
    let named: Vec<_> =
        all.iter().copied().filter(|(name, _)| words.iter().any(|word| word == name)).collect();
    words.retain(|word| all.iter().all(|(name, _)| word != name));
    if named.is_empty() { all.to_vec() } else { named }
}

fn run() -> Result<()> {
    let mut words: Vec<_> = env::args().skip(1).collect();
    let (boards, methods) = (choose(&mut words, &BOARDS), choose(&mut words, METHODS));
    let promise = choose(&mut words, PROMISES)[0].1;
    println!(
        "| file | board | method | mismatches | mean instructions | worst | flash | RAM | stack | seconds |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    for file in words {
        let source = Source::open(&[PathBuf::from(&file)])?;
        let mut log = Log::new(source, ReadOptions::new(Labels::Required), None);
        let mut profile = Profile::new(log.reader()?.features().to_vec(), log.samples()?.ranges()?);
        for &(name, board) in &boards {
            let emulator = Emulator::new(board, board.build()?).counting_instructions();
            for &(method_name, method) in &methods {
                (profile.settings.method, profile.settings.promise) = (method, promise);
                let (began, mut device) = (Instant::now(), Device::connect(emulator.start()?)?);
                let verdict = Trial::new(&profile, &log, 1).run(Some(&mut device))?;
                let found = verdict.board.expect("there was a board");
                let BoardCheck { flash_bytes, ram_bytes, stack_bytes, .. } = found;
                println!(
                    "| {file} | {name} | {method_name} | {} | {} | {} | {flash_bytes} | {ram_bytes} | {stack_bytes} | {:.0} |",
                    verdict.findings.mismatches,
                    found.instructions_per_sample.unwrap_or_default(),
                    found.worst_instructions.unwrap_or_default(),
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
