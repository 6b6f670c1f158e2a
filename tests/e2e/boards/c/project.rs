//! The C firmware project of `bindings/c/tests/firmware`, built through CMake.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol, SectionKind};

use crate::support::{Scratch, in_repository};

/// A C compiler and its flags, which are all that CMake is told.
#[derive(Clone, Copy)]
pub(super) struct Toolchain {
    /// The compiler's prefix, unless it is the host's.
    pub(super) tools: Option<&'static str>,
    pub(super) flags: &'static str,
    /// The Rust target that must be chosen.
    pub(super) target: &'static str,
    /// QEMU's board, and its clock in MHz.
    pub(super) machine: Option<(&'static str, u64)>,
}

pub(super) struct Project {
    toolchain: Toolchain,
    scratch: Scratch,
}

/// The output of a command that must succeed.
fn run(command: &mut Command) -> String {
    // These are meant for the tests' own build.
    let is_ours = |name: &str| name.ends_with("RUSTFLAGS") || name.starts_with("CARGO_PROFILE_");
    env::vars()
        .filter(|(name, _)| is_ours(name))
        .for_each(|(name, _)| _ = command.env_remove(name));
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?}: {}\n{said}", output.status);
    said
}

impl Project {
    /// Configures it for the cases in `profiles`, with any further `options`.
    pub(super) fn new(toolchain: Toolchain, profiles: &Path, options: &[&str]) -> Self {
        let scratch = Scratch::new();
        let mut cmake = Command::new("cmake");
        cmake.arg("-S").arg(in_repository("bindings/c/tests/firmware"));
        cmake.arg("-B").arg(scratch.path("")).args(["-Werror=dev", "-Werror=deprecated"]);
        cmake.arg(format!("-DPROFILES={}", profiles.display())).args(options);
        cmake.arg(format!("-DASKLESS_CARGO_DIR={}", in_repository("target/c").display()));
        if let Some(tools) = toolchain.tools {
            cmake.arg("-DCMAKE_TOOLCHAIN_FILE=toolchain.cmake").arg(format!("-DTOOLS={tools}"));
            cmake.arg(format!("-DCPU_FLAGS={}", toolchain.flags));
        }
        let said = run(&mut cmake);
        assert!(said.contains(&format!("Rust target {},", toolchain.target)), "{said}");
        Self { toolchain, scratch }
    }

    pub(super) fn build(&self, program: &str) -> PathBuf {
        run(Command::new("cmake").arg("--build").arg(self.scratch.path("")).args(["-t", program]));
        self.scratch.path(program)
    }

    /// What a case's interpreter makes of a script and, on a board, what that costs.
    pub(super) fn interpret(&self, case: &str, script: &[u8]) -> (Vec<u8>, Option<Cost>) {
        let program = self.build(&format!("{case}-script"));
        let mut command = Command::new("timeout");
        let path = env::split_paths(&env::var_os("PATH").unwrap()).collect::<Vec<_>>();
        let path = env::join_paths(path.into_iter().chain([in_repository("target/tools/bin")]));
        command.env("PATH", path.unwrap()).current_dir(self.scratch.path("")).arg("300");
        if let Some((machine, _)) = self.toolchain.machine {
            command.args([
                "qemu-system-arm",
                "-machine",
                machine,
                "-semihosting",
                "-icount",
                "shift=0",
            ]);
            command
                .args(["-display", "-monitor", "-serial", "-nic"].map(|it| [it, "none"]).concat());
            command.arg("-kernel");
        }
        self.scratch.write("script", script);
        let said = run(command.arg(program));
        let cost = self.toolchain.machine.map(|(_, megahertz)| {
            // An instruction takes a nanosecond.
            let (ticks, stack) = said.lines().last().and_then(|it| it.split_once(' ')).unwrap();
            let instructions = ticks.parse::<u64>().unwrap() * 1000 / megahertz;
            Cost { instructions, stack_bytes: stack.parse().unwrap() }
        });
        (fs::read(self.scratch.path("results")).unwrap(), cost)
    }

    /// The bytes of flash that a program takes.
    pub(super) fn flash(&self, program: &str) -> u64 {
        let bytes = fs::read(self.build(program)).unwrap();
        let elf = object::File::parse(&*bytes).unwrap();
        elf.segments().map(|it| it.file_range().1).sum()
    }

    /// The library's symbols, and its bytes of variables.
    pub(super) fn library(&self) -> Library {
        self.build("askless");
        let bytes = fs::read(self.scratch.path("askless/askless.o"));
        let bytes = bytes.or_else(|_| fs::read(self.scratch.path("askless/askless.obj"))).unwrap();
        let elf = object::File::parse(&*bytes).unwrap();
        let names = |is_wanted: fn(&object::Symbol<'_, '_>) -> bool| {
            elf.symbols().filter(is_wanted).map(|it| it.name().unwrap().to_owned()).collect()
        };
        let is_variable = |it: &object::Section<'_, '_>| {
            matches!(it.kind(), SectionKind::Data | SectionKind::UninitializedData)
        };
        Library {
            all: names(|_| true),
            exported: names(|it| it.is_global() && !it.is_undefined()),
            variable_bytes: elf.sections().filter(is_variable).map(|it| it.size()).sum(),
        }
    }
}

pub(super) struct Cost {
    /// Those of all samples and answers.
    pub(super) instructions: u64,
    pub(super) stack_bytes: u64,
}

pub(super) struct Library {
    pub(super) all: Vec<String>,
    pub(super) exported: Vec<String>,
    pub(super) variable_bytes: u64,
}
