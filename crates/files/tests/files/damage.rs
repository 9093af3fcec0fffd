//! A quick, seeded cousin of `fuzz/`: damaged files are read or refused, and never misconverted.

use std::sync::LazyLock;

use connectflow_files::{ConvertOptions, Target, convert, lint, report};
use connectflow_flowdoc::FlowDoc;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::{EXPORT, read, written};

static SAMPLES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let formats = [Target::Manifest, Target::FlowDoc, Target::Hcl, Target::Ts];
    let converted = formats.map(|target| written(read("a.json", EXPORT), target).1);
    let others = [
        EXPORT.to_owned(),
        json!({"ContactFlow": {"Name": "a", "Tags": {"b": "c"}, "Content": EXPORT}}).to_string(),
        include_str!("../../../../examples/module-release.yaml").to_owned(),
        format!(
            "resource \"aws_connect_contact_flow\" \"a\" {{\nname = \"A\"\ncontent = <<-E\n{EXPORT}E\n}}\n"
        ),
    ];
    converted.into_iter().chain(others).collect()
});

const PIECES: [&str; 22] = [
    "", "\"", "\\", "{", "}", "[", "]", ",", ":", "\n", "- ", "null", "[]", "{}", "7", "é", "${a}",
    "${cdref:", "&a ", "*a", "/", "\\ud800",
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_is_accepted_keeps_its_hash(
        sample in any::<Index>(),
        edits in vec((any::<Index>(), select(&PIECES[..]), 0..4u8), 1..3),
    ) {
        let mut text = sample.get(&SAMPLES).clone();
        for (at, piece, extent) in edits {
            let at = text.floor_char_boundary(at.index(text.len()));
            // Nothing, a character, a word, or a quoted value.
            let around = |is_edge: fn(char) -> bool| {
                let start = text[..at].trim_end_matches(|c| !is_edge(c)).len();
                start..text[at..].find(is_edge).map_or(text.len(), |length| at + length)
            };
            let range = match extent {
                0 => at..at,
                1 => at..text.ceil_char_boundary(at + 1),
                2 => around(|c| !c.is_alphanumeric()),
                _ => around(|c| " ,\n".contains(c)),
            };
            text.replace_range(range, piece);
        }

        let inputs = read("a", &text);
        let diagnostics = [lint(&inputs.items), inputs.unreadable.clone(), inputs.invalid.clone()];
        prop_assert_eq!(report::text(&diagnostics.concat(), false).is_empty(), diagnostics.concat().is_empty());
        let items = inputs.complete().map(|inputs| inputs.items).unwrap_or_default();
        for item in items.chunks(1).filter(|one| one[0].doc.is_some()) {
            for target in [Target::Manifest, Target::FlowDoc, Target::Hcl, Target::Ts] {
                for file in convert(item, target, &ConvertOptions::default()).unwrap_or_default() {
                    let again = read(&file.file_name, &file.text);
                    let hash = again.items.first().and_then(|one| one.doc.as_deref()).map(FlowDoc::sha256);
                    prop_assert_eq!(hash, item[0].doc.as_deref().map(FlowDoc::sha256), "{:?}\n{}", again.unreadable, file.text);
                }
            }
        }
    }
}
