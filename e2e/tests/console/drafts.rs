//! `pull` and `diff` of flows that have a saved draft.

use connectflow_e2e::eventually;

use crate::assert_has;
use crate::pull::{LINE, deployed};

#[test]
fn a_saved_draft_is_noted_and_pulled_on_request() {
    const NOTE: &str = "flow line: it has a saved draft, which --draft pulls";
    const WARNING: &str = "flow line took a draft; applying it publishes that";
    const HINT: &str = "it has a saved draft, which is not compared";
    let desk = deployed();
    let pull = |flags: &str| desk.run(0, &format!("pull flows --instance ARN{flags}"));
    assert!(!pull("").contains("draft"));
    let instance = &desk.env.instance;
    let published = instance.flow("line").unwrap().published.unwrap();
    let draft = published.replace("Hello there", "Hello you");
    instance.save_draft("line", &draft).unwrap();

    assert!(!desk.run(0, "diff flows --instance ARN").contains(HINT));
    let moved = LINE.replace("{id: end,", "{id: end, position: [900, 900],");
    desk.write("moved/line.yaml", &moved);
    assert_has(&desk.run(0, "diff moved --instance ARN"), &[HINT]);

    assert_has(&pull(""), &[NOTE, "0 files changed"]);
    let said = |flags: &str| {
        let printed = pull(flags);
        [NOTE, WARNING].map(|it| printed.contains(it))
    };
    assert_eq!(said(" --draft"), [false, true]);
    let pulled = LINE.replace("Hello there", "Hello you");
    assert_eq!(desk.read("flows/line.yaml"), pulled);
    let report = desk.run(1, "diff flows --instance ARN");
    assert_has(&report, &[HINT]);
    // What was pulled is now a change in the file, which the published flow does not undo.
    assert_has(&pull(""), &[NOTE, "0 files changed"]);

    // A file that is a draft takes the draft without being asked.
    let unpublished = |text: &str| text.replace("spec:\n", "spec:\n  publish: false\n");
    desk.write("old/line.yaml", &unpublished(LINE));
    desk.write("flows/line.yaml", &unpublished(LINE));
    let report = desk.run(1, "diff flows --instance ARN");
    assert!(!report.contains(HINT), "{report}");
    assert_eq!(said(" --base old"), [false, false]);
    assert_eq!(desk.read("flows/line.yaml"), unpublished(&pulled));
    // So does one whose base was a draft, unless it equals what is published.
    desk.write("flows/line.yaml", LINE);
    assert_has(&pull(" --base old"), &[NOTE, "0 files changed"]);
    let fixed = |text: &str| text.replace("We record calls.", "Calls are recorded.");
    desk.write("flows/line.yaml", &fixed(LINE));
    assert_eq!(said(" --base old"), [false, true]);
    assert_eq!(desk.read("flows/line.yaml"), fixed(&pulled));
}

#[test]
fn a_hotfix_of_what_was_live_does_not_undo_a_draft() {
    let desk = deployed();
    let staged = LINE
        .replace("spec:\n", "spec:\n  publish: false\n")
        .replace("Hello there", "Hello you");
    desk.write("published/line.yaml", LINE);
    desk.write("staged/line.yaml", &staged);
    desk.write("flows/line.yaml", &staged);
    let instance = &desk.env.instance;
    let live = instance.flow("line").unwrap().published.unwrap();
    let old = desk.revision("applied=line");
    desk.deploy("flows");
    eventually("the record of the draft", || {
        let records = ["get", "controllerrevisions", "-o=name"];
        (!desk.env.kubectl(records).contains(&old)).then_some(())
    });
    desk.env.controller().stop();
    let fixed = |text: &str| text.replace("Thank you", "Thanks");
    let is_kept = |pull: &str, expected: &str| {
        desk.write("flows/line.yaml", &staged);
        for base in ["", " --base staged"] {
            let said = desk.run(1, &format!("{pull}{base}"));
            assert_has(&said, &["was a draft", "before the draft"]);
            assert_eq!(desk.read("flows/line.yaml"), staged);
        }
        desk.run(0, &format!("{pull} --base published"));
        assert_eq!(desk.read("flows/line.yaml"), expected);
    };

    // An edit of the draft is no conflict, and a new draft of what is live is one.
    const PULL: &str = "pull flows --instance ARN";
    let draft = live.replace("Hello there", "Hello you");
    instance.save_draft("line", &fixed(&draft)).unwrap();
    desk.run(0, PULL);
    assert_eq!(desk.read("flows/line.yaml"), fixed(&staged));
    instance.save_draft("line", &fixed(&live)).unwrap();
    is_kept(PULL, &fixed(&staged));

    instance.publish("line", &fixed(&live)).unwrap();
    is_kept(PULL, &fixed(&staged));
    desk.run(0, &format!("{PULL} --theirs"));
    assert_eq!(desk.read("flows/line.yaml"), fixed(LINE));

    // Publishing the draft overwrites the hotfix.
    desk.env.apply(&staged.replace("  publish: false\n", ""));
    desk.env.controller().start();
    desk.revision("object=line");
    is_kept("pull flows --overwritten", &fixed(&staged));
}
