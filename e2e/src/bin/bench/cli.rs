//! Each command of the CLI.

use std::fs;
use std::thread::sleep;

use connectflow_emulator::Quota;

use crate::report::Row;
use crate::rig::{REST, Rig};
use crate::workload::{Source, name};

const TRIES: usize = 3;

/// `flows` is the directory of manifests, `base` a copy with every flow changed, `out` is empty.
const OFFLINE: [&str; 9] = [
    "lint flows",
    "hash flows",
    "convert flows --to flowdoc --out out",
    "convert flows --to hcl --provider next --out out",
    "render flows --resources resources.json --out out",
    "emit flows --target tf --out out",
    "emit flows --target flowascode --provider next --allow-unbound --out out",
    "diff flows --base base",
    "graph flows/flow-0000.yaml",
];
const WITHOUT_INPUT: [&str; 2] = ["init out", "completions bash"];
const ONLINE: [&str; 3] = [
    "export --out out --instance",
    "diff flows --instance",
    "pull flows --instance",
];

pub fn commands(source: &Source, count: usize) -> Vec<Row> {
    let mut rig = Rig::new(source);
    rig.workload.keep_portable();
    let (console, flows) = (&rig.env.instance, &rig.workload);
    for index in 0..count {
        let content = flows.content(index, 0);
        console
            .create(&name(index), flows.flow_type(index), &content)
            .unwrap();
    }
    // At the quota each would take over eight minutes, so there only their calls are counted.
    let lifts_quota = count > 100;
    if lifts_quota {
        rig.env.emulator.configure(|it| it.quota = Quota::Off);
    }

    let home = rig.env.cluster.scratch("home");
    for (directory, revision) in [("flows", 0), ("base", 1)] {
        fs::create_dir_all(home.join(directory)).unwrap();
        for index in 0..count {
            let path = home.join(directory).join(name(index) + ".yaml");
            fs::write(path, rig.workload.manifest(index, revision).to_yaml()).unwrap();
        }
    }
    let resources = serde_json::to_string(&rig.workload.values()).unwrap();
    fs::write(home.join("resources.json"), resources).unwrap();

    let run = |line: &str| {
        let _ = fs::remove_dir_all(home.join("out"));
        let mut command = rig.env.connectflow();
        command.current_dir(&home).args(line.split(' '));
        if line.ends_with("--instance") {
            command.arg(rig.env.instance.arn());
            command.args(lifts_quota.then_some("--rate=1000"));
            sleep(REST);
        }
        // 1 is findings or differences.
        rig.command_cost(&mut command, &[0, 1])
    };
    let measure = |line: &&str| {
        let costs = (0..TRIES).map(|_| run(line)).collect();
        Row::median(&format!("`{line}`"), costs)
    };
    let measure_once = |line: &&str| {
        let note = if lifts_quota { "with no quota" } else { "" };
        Row::new(&format!("`{line}`"), run(line)).note(note.into())
    };
    let without_input = WITHOUT_INPUT.iter().filter(|_| count == 1);
    let offline = without_input.chain(&OFFLINE).map(measure);
    offline.chain(ONLINE.iter().map(measure_once)).collect()
}
