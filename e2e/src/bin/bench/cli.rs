//! Each command of the CLI.

use std::fs;
use std::thread::sleep;

use connectflow_emulator::Quirks;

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

pub fn commands(source: &Source, count: usize, quirks: Quirks) -> Vec<Row> {
    let mut rig = Rig::new(source);
    rig.workload.keep_portable();
    rig.seed(count);
    let is_blind = quirks.search_omits_content;
    rig.env.emulator.configure(|config| config.quirks = quirks);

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
            sleep(REST);
        }
        // 1 is findings or differences.
        rig.command_cost(&mut command, &[0, 1])
    };
    let lines = match count {
        _ if is_blind => ONLINE.to_vec(),
        1 => [&WITHOUT_INPUT[..], &OFFLINE, &ONLINE].concat(),
        _ => [&OFFLINE[..], &ONLINE].concat(),
    };
    let tries = if is_blind { 1 } else { TRIES };
    let measure = |line: &str| {
        let costs = (0..tries).map(|_| run(line)).collect();
        Row::median(&format!("`{line}`"), costs)
    };
    lines.into_iter().map(measure).collect()
}
