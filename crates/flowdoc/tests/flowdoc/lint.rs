use connectflow_flowdoc::lint::{RULES, Target, lint};
use connectflow_flowdoc::{Action, ConnectType, FlowDoc};
use serde_json::json;

use crate::{action, flow};

#[test]
fn only_the_hard_rules_survive_being_disabled() {
    let doc = flow(vec![action(
        "MessageParticipant",
        json!({"Text": "arn:aws:s3:::a ${cdref:x}"}),
    )]);
    let all: Vec<String> = RULES.iter().map(|rule| rule.id.into()).collect();
    let findings = lint(&[Target {
        doc: &doc,
        disabled: &all,
    }]);
    let rules: Vec<_> = findings.iter().map(|finding| finding.rule).collect();
    assert_eq!(rules, ["no-literal-arn", "no-unresolved-token"]);
    assert_eq!(
        findings[0].to_string(),
        r#"action "a": Text holds a literal ARN [no-literal-arn]"#
    );
    assert!(
        lint(&[Target {
            doc: &doc,
            disabled: &[]
        }])
        .len()
            > 2
    );
}

#[test]
fn modules_that_all_invoke_each_other_give_one_finding() {
    let invoke_all = || {
        let invoke = |n| {
            action(
                "InvokeFlowModule",
                json!({"FlowModuleId": format!("${{cdref:module:m{n}}}")}),
            )
        };
        flow(
            (0..40)
                .map(|n| Action {
                    id: n.to_string(),
                    ..invoke(n)
                })
                .collect(),
        )
    };
    let module = |n| FlowDoc {
        name: format!("m{n}"),
        connect_type: ConnectType::Module,
        ..invoke_all()
    };
    let docs: Vec<_> = (0..40).map(module).chain([invoke_all()]).collect();
    let mut findings = lint(
        &docs
            .iter()
            .map(|doc| Target { doc, disabled: &[] })
            .collect::<Vec<_>>(),
    );
    findings.retain(|finding| finding.rule == "module-depth-5");
    let found: Vec<_> = findings
        .iter()
        .map(|finding| (finding.target, finding.message.as_str()))
        .collect();
    assert_eq!(found, [(40, "module m0 invokes itself: m0 -> m0")]);
}
