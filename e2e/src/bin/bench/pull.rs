//! `pull` of many flows, at two sizes, to show that its cost grows with the input and no faster.

use std::fs;
use std::time::Duration;

use connectflow_emulator::Quota;
use itertools::Itertools;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::report::{Row, time};
use crate::rig::Rig;
use crate::workload::{Source, mark, name};

/// A debug build shows only how the cost grows, for which fewer flows will do.
const SHRINK: usize = if cfg!(debug_assertions) { 25 } else { 1 };

pub fn at_scale(source: &Source) -> Vec<Row> {
    // How many flows, whether they share a file, and of how many the console has edited one.
    let runs = [
        (250, true, 1),
        (1000, true, 1),
        (2500, false, 100),
        (10_000, false, 100),
        (10_000, false, 10),
        (10_000, false, 1),
    ];
    let rows =
        runs.map(|(count, is_one_file, one_in)| pull(source, count / SHRINK, is_one_file, one_in));
    rows.into_iter().flatten().collect()
}

fn pull(source: &Source, count: usize, is_one_file: bool, edited_one_in: usize) -> [Row; 2] {
    let rig = Rig::new(source);
    (rig.env.emulator).configure(|it| (it.quota, it.latency) = (Quota::Off, Duration::ZERO));
    let flows = &rig.workload;
    let is_edited = |index: &usize| index.is_multiple_of(edited_one_in);
    for index in 0..count {
        let content = flows.content(index, usize::from(is_edited(&index)));
        let (instance, name) = (&rig.env.instance, name(index));
        (instance.create(&name, flows.flow_type(index), &content)).unwrap();
        if let Some(description) = flows.description(index) {
            instance.set_description(&name, description).unwrap();
        }
    }
    let mut manifests = (0..count).map(|index| flows.manifest(index, 0).to_yaml());
    let files = match is_one_file {
        true => vec![manifests.join("---\n")],
        false => manifests.collect(),
    };

    let home = rig.env.cluster.scratch("home");
    let path = |directory: &str, index| home.join(directory).join(name(index) + ".yaml");
    let write = |directory: &str| {
        fs::create_dir_all(home.join(directory)).unwrap();
        for (index, text) in files.iter().enumerate() {
            fs::write(path(directory, index), text).unwrap();
        }
    };
    write("base");
    let edited = (0..count).filter(is_edited).count();
    ["--force", "--base=base"].map(|flag| {
        write("flows");
        let mut command = rig.env.connectflow();
        command.current_dir(&home).env("KUBECONFIG", "/dev/null");
        command.args([
            "pull",
            "flows",
            flag,
            "--rate=100000",
            "--instance",
            &rig.env.instance.arn(),
        ]);
        let before = cpu_of_children();
        let cost = rig.command_cost(&mut command, &[0]);
        let cpu = time(cpu_of_children() - before);

        let texts = (0..files.len()).map(|index| fs::read_to_string(path("flows", index)).unwrap());
        let texts = texts.collect_vec();
        let marks = texts.iter().map(|text| text.matches(&mark(1)).count());
        assert_eq!(marks.sum::<usize>(), edited);
        let changed = texts.iter().zip(&files).filter(|(new, old)| new != old);
        assert_eq!(changed.count(), edited.min(files.len()));
        let layout = if is_one_file {
            "flows in one file"
        } else {
            "files"
        };
        Row::new(
            &format!("`pull {flag}` of {count} {layout}, {edited} edited"),
            cost,
        )
        .note(format!("{cpu} of CPU"))
    })
}

/// In seconds, of all the processes that have ended. So this scenario has to run alone.
fn cpu_of_children() -> f64 {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
    (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
}
