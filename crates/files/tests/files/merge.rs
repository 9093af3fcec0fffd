//! Three-way merges of a file with what Connect holds.

use std::collections::BTreeMap;
use std::sync::Arc;

use connectflow_files::merge::{Base, Details, Home, Merged, Naming, Sides, Snapshot, merge};
use connectflow_files::{Item, edit};
use connectflow_flowdoc::import::{Binding, Directory};
use connectflow_flowdoc::{RefKey, RefType, render};
use connectflow_manifest::Manifest;

use crate::read;

const LINE: &str = r#"apiVersion: connectflow.dev/v1alpha1
kind: ContactFlow
metadata: {name: line}
spec:
  type: CONTACT_FLOW
  description: Main
  tags: {team: cx}
  actions:
    - id: menu
      getParticipantInput: {text: Press 1, storeInput: "False", inputTimeLimitSeconds: 5}
      next: bye
      conditions:
        - {operator: Equals, operands: ["1"], next: offer}
        - {operator: Equals, operands: ["2"], next: route}
      errors:
        - {type: NoMatchingError, next: bye}
    # The offer.
    - {id: offer, messageParticipant: {text: Two for one}, next: bye}
    - {id: route, updateContactTargetQueue: {queueId: "queue:desk"}, next: bye}
    - {id: spare, messageParticipant: {text: Closed}, next: bye}
    - {id: bye, disconnectParticipant: {}}
"#;

const HOURS: &str = "apiVersion: connectflow.dev/v1alpha1
kind: HoursOfOperation
metadata: {name: shop}
spec:
  timeZone: Europe/London
  config:
    - {day: MONDAY, startTime: {hours: 9, minutes: 0}, endTime: {hours: 17, minutes: 0}}
    - {day: FRIDAY, startTime: {hours: 8, minutes: 0}, endTime: {hours: 16, minutes: 0}} # Early.
";

const SPARE: &str = "    - {id: spare, messageParticipant: {text: Closed}, next: bye}\n";

/// Replacements in a sample.
type Edits<'a> = &'a [(&'a str, &'a str)];

struct Queues(Arc<Directory>);

impl Naming for Queues {
    fn directory(&self) -> &Arc<Directory> {
        &self.0
    }

    fn home(&self, _: &RefKey, _: &Binding) -> Home {
        Home::Implied
    }

    fn key_for_id(
        &self,
        ref_type: RefType,
        id: &str,
        _: &dyn Fn(&RefKey) -> bool,
    ) -> (RefKey, Home) {
        (RefKey::new(ref_type, id), Home::Implied)
    }
}

fn arn(name: &str) -> String {
    format!("arn:aws:connect:eu-west-2:111122223333:instance/i/queue/{name}")
}

fn edited(sample: &str, edits: Edits) -> String {
    edits.iter().fold(sample.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

fn item(text: &str) -> Item {
    read("a.yaml", text).items.remove(0)
}

fn values(item: &Item) -> BTreeMap<RefKey, String> {
    let keys = item.doc.iter().flat_map(|doc| doc.references().into_keys());
    keys.map(|key| (key.clone(), arn(&key.name))).collect()
}

/// What Connect holds once the text is applied. Like the console, it keeps each block in its place.
fn snapshot(text: &str, sample: &str) -> Snapshot {
    let own = item(text);
    let (content, details) = match (&own.header, own.doc.clone()) {
        (Manifest::Resource(object), _) => {
            (serde_json::json!(object.spec.fields), Details::default())
        }
        (header, doc) => {
            let mut doc = (*doc.unwrap()).clone();
            for (id, position) in item(sample).doc.unwrap().positions() {
                doc.layout.entry(id).or_insert(position);
            }
            let details = Details {
                description: doc.description.clone().unwrap_or_default(),
                tags: header.common().unwrap().tags.clone(),
                ..Details::default()
            };
            (render(&doc, &values(&own)).unwrap(), details)
        }
    };
    Snapshot {
        content: content.to_string(),
        io_schema: None,
        details: Some(details),
        values: values(&own),
    }
}

#[derive(Debug, PartialEq)]
struct Outcome {
    /// Without the positions that it has gained.
    text: String,
    taken: Vec<String>,
    conflicts: Vec<String>,
}

/// The same from either kind of base.
fn merged(sample: &str, mine: Edits, theirs: Edits) -> Outcome {
    let (old, mine) = (item(sample), item(&edited(sample, mine)));
    let theirs = &snapshot(&edited(sample, theirs), sample);
    let listed = ["desk", "sales", "back"].map(|name| (RefType::Queue, name.to_owned(), arn(name)));
    let naming = &Queues(Arc::new(listed.into_iter().collect()));
    let bases = [
        Base::Applied(snapshot(sample, sample)),
        Base::File(&old, values(&old)),
    ];
    let [one, other] = bases.each_ref().map(|base| {
        let merged = merge(
            &mine,
            Sides {
                base: Some(base),
                theirs,
                values: &values(&mine),
                naming,
            },
        )
        .unwrap();
        let text = edit::apply(&[merged.change]).remove(0).unwrap().text;
        let mut pieces = text.split(", position: [");
        let first = pieces.next().unwrap().to_owned();
        Outcome {
            text: pieces.fold(first, |text, piece| text + piece.split_once(']').unwrap().1),
            taken: merged.taken.iter().map(ToString::to_string).collect(),
            conflicts: merged
                .conflicts
                .iter()
                .map(|one| one.taken.place())
                .collect(),
        }
    });
    assert_eq!(one, other);
    one
}

#[test]
fn a_key_that_cannot_be_resolved_hides_no_edit_in_its_place() {
    let (old, mine) = (item(LINE), item(&edited(LINE, &[(":desk", ":sales")])));
    let bases = [
        Base::Applied(snapshot(LINE, LINE)),
        Base::File(&old, values(&old)),
    ];
    for base in &bases {
        let conflicts = |edits| {
            let sides = Sides {
                base: Some(base),
                theirs: &snapshot(&edited(LINE, edits), LINE),
                values: &BTreeMap::new(),
                naming: &Queues(Arc::default()),
            };
            merge(&mine, sides).unwrap().conflicts.len()
        };
        assert_eq!(conflicts(&[(":desk", ":billing")]), 1);
        assert_eq!(conflicts(&[("Closed", "Shut")]), 0);
    }
}

#[test]
fn a_key_that_cannot_be_resolved_puts_no_action_on_another_queue() {
    // Three actions, each with its queue. A dash is an action that has none.
    let text = |queues: &str| {
        let places = [
            "messageParticipant: {text: Two for one}",
            r#"updateContactTargetQueue: {queueId: "queue:desk"}"#,
            "messageParticipant: {text: Closed}",
        ];
        let set = (places.iter().zip(queues.split(' '))).filter(|(_, queue)| *queue != "-");
        set.fold(LINE.to_owned(), |text, (place, queue)| {
            let new = format!("updateContactTargetQueue: {{queueId: 'queue:{queue}'}}");
            text.replace(place, &new)
        })
    };
    let listed = ["a", "b"].map(|name| (RefType::Queue, format!("listed-{name}"), arn(name)));
    let naming = &Queues(Arc::new(listed.into_iter().collect()));
    // The base, the file, Connect, and the result with and without the controller's record.
    for (old, mine, theirs, recorded, guessed) in [
        ("- a -", "- a -", "- a a", "- a a", "- a a"),
        (
            "- a -",
            "- new -",
            "- a a",
            "- new listed-a",
            "- new listed-a",
        ),
        ("b a -", "b b -", "b a a", "b b listed-a", "b b listed-a"),
        ("b a -", "a b -", "b a a", "a b a", "a b a"),
        (
            "a a -",
            "a a -",
            "b a -",
            "listed-b a -",
            "listed-b listed-a -",
        ),
    ] {
        let (base, own) = (item(&text(old)), item(&text(mine)));
        for (base, expected) in [
            (Base::Applied(snapshot(&text(old), LINE)), recorded),
            (Base::File(&base, values(&base)), recorded),
            (Base::File(&base, BTreeMap::new()), guessed),
        ] {
            let sides = Sides {
                base: Some(&base),
                theirs: &snapshot(&text(theirs), LINE),
                values: &BTreeMap::new(),
                naming,
            };
            let merged = merge(&own, sides).unwrap();
            assert_eq!(merged.conflicts, [], "{old}, {mine}, {theirs}");
            assert_eq!(
                merged.change.doc().unwrap().references(),
                item(&text(expected)).doc.unwrap().references(),
                "{old}, {mine}, {theirs}"
            );
        }
    }
}

#[test]
fn a_guess_at_a_key_that_only_the_base_has_is_told() {
    let (old, mine) = (item(LINE), item(&edited(LINE, &[(":desk", ":sales")])));
    let sides = Sides {
        base: Some(&Base::File(&old, BTreeMap::new())),
        theirs: &snapshot(LINE, LINE),
        values: &BTreeMap::new(),
        naming: &Queues(Arc::default()),
    };
    let warnings = merge(&mine, sides).unwrap().warnings;
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].to_string().contains("what queue:desk is"));
}

#[test]
fn changes_to_different_fields_are_both_kept() {
    let third = "next: route}\n        - {operator: Equals, operands: [\"3\"], next: spare}";
    let changes: [Edits; 10] = [
        &[("Press 1", "Dial 1")],
        &[("Seconds: 5", "Seconds: 8")],
        &[("Two for one", "Three for two")],
        &[("queue:desk", "queue:sales")],
        &[("\"1\"], next: offer", "\"1\"], next: bye")],
        &[("next: route}", third)],
        &[("NoMatchingError, next: bye", "NoMatchingError, next: menu")],
        &[("description: Main", "description: Front")],
        &[("team: cx", "team: ops")],
        &[("id: spare", "id: closed")],
    ];
    for (index, mine) in changes.iter().enumerate() {
        // Each is tried against its neighbours, on either side.
        for theirs in [1, 9].map(|step| changes[(index + step) % changes.len()]) {
            let outcome = merged(LINE, mine, theirs);
            assert_eq!(
                outcome.text,
                edited(&edited(LINE, mine), theirs),
                "{outcome:#?}"
            );
            assert!(outcome.conflicts.is_empty(), "{outcome:#?}");
        }
        let same = merged(LINE, mine, mine);
        assert_eq!((same.text, same.conflicts), (edited(LINE, mine), vec![]));
        assert_eq!(merged(LINE, mine, &[]).taken, [""; 0]);
    }
}

#[test]
fn each_field_is_told_whole_with_its_old_and_new_value() {
    let long = format!("{}for one", "Two ".repeat(60));
    let outcome = merged(
        LINE,
        &[],
        &[("Two for one", &long), ("  description: Main\n", "")],
    );
    let text = format!("action \"offer\" Parameters.Text\n  - \"Two for one\"\n  + \"{long}\"");
    assert_eq!(outcome.taken, [&text, "description\n  - \"Main\""]);
}

#[test]
fn an_edit_follows_an_action_that_the_other_side_renamed() {
    let (rename, edit): (Edits, Edits) = (&[(": offer", ": deal")], &[("Two for", "Six for")]);
    for (mine, theirs) in [(rename, edit), (edit, rename)] {
        let outcome = merged(LINE, mine, theirs);
        assert_eq!(
            (outcome.text, outcome.conflicts),
            (edited(&edited(LINE, mine), theirs), vec![])
        );
    }
}

#[test]
fn what_both_sides_changed_is_a_conflict() {
    let to_spare: Edits = &[("one}, next: bye", "one}, next: spare")];
    let cases: [(Edits, Edits, &str); 8] = [
        (
            &[("Press 1", "Dial 1")],
            &[("Press 1", "Key 1")],
            "action \"menu\" Parameters.Text",
        ),
        (
            &[("queue:desk", "queue:back")],
            &[("queue:desk", "queue:sales")],
            "action \"route\" Parameters.QueueId",
        ),
        (
            &[("[\"1\"]", "[\"3\"]")],
            &[("[\"1\"]", "[\"4\"]")],
            "action \"menu\" Transitions.Conditions",
        ),
        (&[("Closed", "Shut")], &[(SPARE, "")], "action \"spare\""),
        (&[(SPARE, "")], &[("Closed", "Shut")], "action \"spare\""),
        (
            to_spare,
            &[(SPARE, "")],
            "action \"spare\" (one side removed it",
        ),
        (
            &[(SPARE, "")],
            to_spare,
            "action \"spare\" (one side removed it",
        ),
        (
            &[("team: cx", "team: a")],
            &[("team: cx", "team: b")],
            "tags.team",
        ),
    ];
    for (mine, theirs, place) in cases {
        let outcome = merged(LINE, mine, theirs);
        assert!(
            matches!(&*outcome.conflicts, [only] if only.starts_with(place)),
            "{outcome:#?}"
        );
        // Connect's side of the conflict still leads nowhere that is gone.
        assert!(
            read("a.yaml", &outcome.text).invalid.is_empty(),
            "{outcome:#?}"
        );
    }
}

#[test]
fn alternatives_of_one_choice_are_one_field() {
    let ssml: Edits = &[("text: Two for one", "ssml: \"<speak>Two</speak>\"")];
    let text: Edits = &[("Two for one", "Six for one")];
    for (mine, theirs) in [(ssml, text), (text, ssml)] {
        let outcome = merged(LINE, mine, theirs);
        assert_eq!(outcome.text, edited(LINE, theirs));
        assert_eq!(
            outcome.conflicts,
            ["action \"offer\" Parameters.Text or SSML"]
        );
    }
}

#[test]
fn a_quick_connect_keeps_one_kind_of_target() {
    let phone = "PHONE_NUMBER, phoneConfig: {phoneNumber: \"+12025550101\"}";
    let sample = format!(
        "apiVersion: connectflow.dev/v1alpha1\nkind: QuickConnect\nmetadata: {{name: nurse}}\n\
         spec:\n  quickConnectConfig: {{quickConnectType: {phone}}}\n"
    );
    let queue = "QUEUE, queueConfig: {queueId: \"queue:desk\", contactFlowId: \"flow:hold\"}";
    let outcome = merged(&sample, &[(phone, queue)], &[("0101", "0102")]);
    assert_eq!(outcome.conflicts, ["quickConnectConfig"]);
    assert!(!outcome.text.contains("queueConfig"), "{outcome:#?}");
}

#[test]
fn a_new_key_is_none_that_the_file_binds_to_something_else() {
    let theirs: Edits = &[("queue:desk", "queue:sales")];
    for (binding, is_same) in [
        ("name: back", false),
        ("value: q-1", false),
        ("name: sales", true),
    ] {
        let refs = format!("  refs: {{\"queue:sales\": {{{binding}}}}}\n  tags:");
        let text = merged(LINE, &[("  tags:", &refs)], theirs).text;
        assert_eq!(text.contains("queueId: \"queue:sales\""), is_same, "{text}");
        assert!(
            text.contains(binding) && !text.contains("queue:desk"),
            "{text}"
        );
    }
}

/// The merge of `mine`, whose keys have `own` values, with Connect's `theirs`, from the base `sample`.
fn merged_from<'a>(
    sample: &str,
    mine: &'a Item,
    own: &BTreeMap<RefKey, String>,
    theirs: Edits,
) -> Merged<'a> {
    let old = item(sample);
    let sides = Sides {
        base: Some(&Base::File(&old, values(&old))),
        theirs: &snapshot(&edited(sample, theirs), sample),
        values: own,
        naming: &Queues(Arc::default()),
    };
    merge(mine, sides).unwrap()
}

#[test]
fn a_draft_stays_one_while_it_has_edits_that_are_not_live() {
    let draft = edited(LINE, &[("spec:\n", "spec:\n  publish: false\n")]);
    for (words, stays) in [("Press 1", false), ("Dial 1", true)] {
        let mine = item(&edited(&draft, &[("Press 1", words)]));
        let merged = merged_from(&draft, &mine, &values(&mine), &[("Closed", "Shut")]);
        let text = edit::apply(&[merged.change]).remove(0).unwrap().text;
        assert_eq!(text.contains("publish: false"), stays, "{text}");
        assert!(text.contains("Shut"), "{text}");
    }
}

#[test]
fn a_conflict_shows_the_key_that_the_base_has() {
    let mine = item(LINE);
    let rebound = [(RefKey::new(RefType::Queue, "desk"), arn("back"))].into();
    let merged = merged_from(LINE, &mine, &rebound, &[("queue:desk", "queue:sales")]);
    let shown = format!("${{cdref:queue:desk}}, which was {}", arn("desk"));
    assert_eq!(merged.conflicts[0].base, shown);
}

#[test]
fn a_new_period_takes_its_place_in_the_week() {
    let evening = "    - {day: MONDAY, startTime: {hours: 18, minutes: 0}, endTime: {hours: 20, minutes: 0}}\n    - {day: FRIDAY";
    let theirs: Edits = &[("    - {day: FRIDAY", evening)];
    assert_eq!(merged(HOURS, &[], theirs).text, edited(HOURS, theirs));
}

#[test]
fn hours_are_merged_by_day() {
    let (monday, friday): (Edits, Edits) =
        (&[("hours: 17", "hours: 18")], &[("hours: 16", "hours: 12")]);
    let outcome = merged(HOURS, monday, friday);
    assert_eq!(
        (outcome.text, outcome.conflicts),
        (edited(&edited(HOURS, monday), friday), vec![])
    );
    assert_eq!(
        merged(HOURS, monday, &[("hours: 9", "hours: 7")]).conflicts,
        ["config.MONDAY"]
    );
}
