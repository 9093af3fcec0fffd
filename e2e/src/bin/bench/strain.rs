//! The controller under harder conditions: a shared quota, large flows, a module with many callers.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use connectflow_e2e::{block_on, fixtures};
use connectflow_emulator::{Call, Quota};
use serde_json::json;

use crate::controller::{change_one, write_all};
use crate::report::Row;
use crate::rig::{REST, Rig};
use crate::workload::Source;

/// One bucket for all operations, of which another client asks for half.
pub fn shared_quota(args: &[&str]) -> Vec<Row> {
    const FLOWS: usize = 40;
    let rig = Rig::new(&Source::ORDINARY);
    rig.seed(FLOWS);
    rig.env.emulator.configure(|it| it.quota = Quota::SHARED);
    rig.start_controller(args);
    sleep(REST);
    let is_over = AtomicBool::new(false);
    let (mut row, (asked, answered)) = scope(|threads| {
        let other = threads.spawn(|| other_client(&rig, &is_over));
        let row = threads
            .spawn(|| write_all(&rig, "Change 40", FLOWS, 1))
            .join();
        is_over.store(true, Ordering::Relaxed);
        (row.unwrap(), other.join().unwrap())
    });
    let since_its_start = rig.calls(Instant::now() - Duration::from_secs(asked as u64));
    let ours = since_its_start.iter().filter(|it| !is_other_client(&it.1));
    row.cost.calls = ours.clone().count();
    row.cost.throttled = ours.filter(|(_, call)| call.throttled()).count();
    vec![row.note(format!(
        "the other client got {answered} of its {asked} calls"
    ))]
}

fn is_other_client(call: &Call) -> bool {
    call.operation == "ListUsers"
}

/// One call a second, never retried. Returns how many it made, and how many were answered.
fn other_client(rig: &Rig, is_over: &AtomicBool) -> (usize, usize) {
    let (start, mut asked, mut answered) = (Instant::now(), 0, 0);
    while !is_over.load(Ordering::Relaxed) {
        let path = format!("/users-summary/{}", rig.env.instance.id());
        let request = http::Request::get(path).body(Default::default()).unwrap();
        let reply = block_on(rig.env.emulator.handle(request));
        asked += 1;
        answered += usize::from(reply.is_some_and(|reply| reply.status().is_success()));
        sleep(Duration::from_secs(asked as u64).saturating_sub(start.elapsed()));
    }
    (asked, answered)
}

pub fn large_flows() -> Vec<Row> {
    const FLOWS: usize = 20;
    let rig = Rig::new(&Source::MadeUp {
        actions: 250,
        text_bytes: 750,
    });
    rig.start_controller(&[]);
    let bytes = rig.workload.content(0, 0).len();
    let work = format!("Create {FLOWS} of {bytes} bytes");
    vec![
        write_all(&rig, &work, FLOWS, 0),
        change_one(&rig, "Change one", 1),
    ]
}

/// From `kubectl apply` of a module until the alias that 100 flows call has moved.
pub fn module_release() -> Vec<Row> {
    let rig = Rig::new(&Source::ORDINARY);
    let module = |text: String| {
        let actions = json!([
            {"id": "say", "messageParticipant": {"text": text}, "next": "end"},
            {"id": "end", "endFlowModuleExecution": {}},
        ]);
        fixtures::manifest("ContactFlowModule", "notice", json!({"actions": actions}))
    };
    let caller = |index: usize| {
        let actions = json!([
            {"id": "call", "invokeFlowModule": {"flowModuleId": "module:notice@prod"}, "next": "end",
             "errors": [{"type": "NoMatchingError", "next": "end"}]},
            {"id": "end", "disconnectParticipant": {}},
        ]);
        fixtures::flow_with(&format!("caller-{index}"), "", json!({"actions": actions}))
    };
    let notice = json!({"name": "notice"});
    let version = json!({"moduleRef": notice});
    let alias = json!({"moduleRef": notice, "aliasName": "prod", "versionRef": notice});
    let mut all = module("The first release.".into());
    all += &fixtures::manifest("ContactFlowModuleVersion", "notice", version);
    all += &fixtures::manifest("ContactFlowModuleAlias", "notice", alias);
    all.extend((0..100).map(caller));
    rig.env.apply(&all);
    rig.seed(0);
    rig.start_controller(&[]);

    let release = |number: usize| {
        sleep(REST * 2);
        let start = Instant::now();
        rig.env.apply(&module(format!("Release {number}.")));
        let end = rig.wait(start, 1, |call| {
            call.wrote() && call.operation == "UpdateContactFlowModuleAlias"
        });
        sleep(REST);
        let is_caller = |call: &Call| call.wrote() && !call.operation.contains("Module");
        assert!(!rig.calls(start).iter().any(|(_, call)| is_caller(call)));
        rig.controller_cost(start, end)
    };
    let work = "Release it; no caller is rewritten";
    vec![Row::median(work, (0..3).map(release).collect())]
}
