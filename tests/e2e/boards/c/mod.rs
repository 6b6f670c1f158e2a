//! The C library in programs that each C compiler builds through CMake.

mod cases;
mod project;
mod script;

use self::{
    cases::{CASES, Case},
    project::{Cost, Library, Project, Toolchain},
};

const HOST: Toolchain = Toolchain { tools: None, flags: "", target: "host-tuple", machine: None };
const M0: Toolchain = Toolchain {
    tools: Some("arm-none-eabi"),
    flags: "-mcpu=cortex-m0 -mthumb",
    target: "thumbv6m-none-eabi",
    machine: Some(("microbit", 16)),
};
const M4F: Toolchain = Toolchain {
    flags: "-mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard",
    target: "thumbv7em-none-eabihf",
    machine: Some(("mps2-an386", 25)),
    ..M0
};
const M4F_SOFT: Toolchain = Toolchain {
    flags: "-mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=softfp",
    target: M0.target,
    ..M4F
};
const RISCV: Toolchain = Toolchain {
    tools: Some("riscv64-unknown-elf"),
    flags: "-march=rv32imac -mabi=ilp32",
    target: "riscv32imac-unknown-none-elf",
    machine: None,
};

fn project(toolchain: Toolchain) -> Project {
    Project::new(toolchain, &cases::folder(), &[])
}

/// Every decision, class, tally and bound, and every byte of two snapshots. With `--nocapture`, this
/// and the test of flash print the figures of `docs/figures.md`.
fn decides_as_the_core(project: &Project) {
    for Case { name, script, .. } in &*CASES {
        let (found, cost) = project.interpret(name, &script.calls);
        let differs = found.iter().zip(&script.results).position(|(found, core)| found != core);
        assert_eq!((differs, found.len()), (None, script.results.len()), "{name}");
        if let Some(Cost { instructions, stack_bytes }) = cost {
            let each = instructions / script.actions.iter().sum::<u64>();
            println!("{name}: {each} instructions a sample, {stack_bytes} bytes of stack");
        }
    }
}

#[test]
fn the_cases_come_to_every_part_and_every_decision() {
    let declared = include_str!("../../../../bindings/c/include/askless.h").lines();
    let parts = Vec::from_iter(
        declared.filter_map(|it| it.strip_prefix("extern const struct askless_code ")),
    );
    assert!(!parts.is_empty());
    for part in parts {
        assert!(
            CASES.iter().any(|case| case.header.contains(part.trim_end_matches(';'))),
            "{part}"
        );
    }

    let [_, inferred, asked, ..] = CASES[0].script.actions;
    assert!(inferred + asked == 23_091 && asked < 2_000, "{asked}");
    for action in 1..6 {
        assert!(CASES.iter().any(|case| case.script.actions[action] > 50), "{action}");
    }
}

#[test]
fn on_the_host() {
    decides_as_the_core(&project(HOST));
}

#[test]
fn on_the_m0() {
    decides_as_the_core(&project(M0));
}

#[test]
fn on_the_m4f() {
    decides_as_the_core(&project(M4F));
}

#[test]
fn on_the_m4f_with_the_soft_float_abi() {
    decides_as_the_core(&project(M4F_SOFT));
}

#[test]
fn a_labeler_adds_at_most_20_kib_of_flash() {
    for toolchain in [M0, M4F] {
        let project = project(toolchain);
        let none = project.flash("watch-none");
        for case in ["watch", "dyadic", "weights", "horizon", "window", "bands", "counters"] {
            let [labels, saves] =
                ["labels", "saves"].map(|it| project.flash(&format!("{case}-{it}")) - none);
            println!("| {} | {case} | {labels} | {saves} |", toolchain.target);
            assert!(case != "watch" || labels <= 20 * 1024, "{labels} bytes");
        }
    }
}

/// Its compiler comes without a C library, so there is nothing to run the program with.
#[test]
fn it_links_for_risc_v() {
    let project = project(RISCV);
    assert!(project.flash("counters-saves") > project.flash("watch-labels"));
}

#[test]
fn the_library_has_no_variable_and_exports_only_its_own_names() {
    for toolchain in [M0, M4F, RISCV] {
        let library = project(toolchain).library();
        assert!(library.exported.contains(&"askless_push".into()));
        assert!(
            library.exported.iter().all(|it| it.starts_with("askless_")),
            "{:?}",
            library.exported
        );
        assert_eq!(library.variable_bytes, 0);
    }
}

/// A build for size keeps checks that cannot fail, so it takes one for speed to show that none can.
#[test]
fn built_for_speed_it_decides_alike_and_holds_no_panic() {
    let fast = Project::new(M0, &cases::folder(), &["-DASKLESS_OPT_LEVEL=3"]);
    decides_as_the_core(&fast);
    println!("watch: {} bytes of flash", fast.flash("watch-labels") - fast.flash("watch-none"));
    let panics = |it: Library| it.all.iter().filter(|name| name.contains("panic")).count();
    assert_eq!(panics(fast.library()), 0);
    assert!(panics(project(M0).library()) > 0, "the check cannot see a panic");
}
