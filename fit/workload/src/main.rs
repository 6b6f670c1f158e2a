//! Writes the workload's decisions to standard output.

use std::io::{self, Write};

fn main() -> io::Result<()> {
    io::stdout().write_all(&askless_workload::decisions())
}
