//! Keeps the status of each test up to date, and wakes a held object when its hold has changed.

use std::{collections::HashSet, sync::Arc, time::Duration};

use jiff::Timestamp;
use serde_json::json;
use tokio::{
    task::JoinSet,
    time::{Instant, sleep},
};

use super::{TestObject, judge::Judgement, suite::Suite};
use crate::{Reason, Verdict, reconcile::Context, report, supervise};

/// The least time between two runs of one suite. A slow suite rests for longer, by this factor.
const REST: (Duration, u32) = (Duration::from_millis(100), 4);
const RETRY: Duration = Duration::from_secs(2);
/// Statuses are written for this long at most while newer changes wait to be judged.
const WRITING: Duration = Duration::from_millis(250);

/// Follows each namespace that has tests, in a task of its own.
pub async fn report_forever(context: &Arc<Context>) {
    let suites = context.engine.world.suites();
    let (mut tasks, mut followed) = (JoinSet::new(), HashSet::new());
    loop {
        suites.arrived().await;
        for suite in suites.all() {
            if followed.insert(suite.namespace.clone()) {
                let context = context.clone();
                tasks.spawn(async move {
                    supervise("tests", &*context.monitor, || follow(&context, &suite)).await;
                });
            }
        }
    }
}

async fn follow(context: &Context, suite: &Suite) {
    let (engine, cluster) = (&context.engine, &*context.cluster);
    loop {
        let (started, mut is_done) = (Instant::now(), false);
        suite.take_change();
        let doubt = engine.world.suites().why_unknown(&suite.namespace);
        if doubt.is_none()
            && let Ok(judgement) = engine.judge(Some(cluster), suite, None).await
        {
            let rest = REST.0.max(started.elapsed() * REST.1);
            wake_held(context, suite, &judgement);
            let (written, ()) = tokio::join!(publish(context, suite, &judgement), sleep(rest));
            is_done = written && judgement.is_complete();
        }
        tokio::select! {
            () = suite.changed() => {}
            () = sleep(RETRY), if !is_done => {}
        }
    }
}

/// A held object is not woken by every change in its namespace, since each time costs a read.
fn wake_held(context: &Context, suite: &Suite, judgement: &Judgement) {
    let world = &context.engine.world;
    for object in world.objects() {
        let Some(ready) = object.condition("Ready") else {
            continue;
        };
        let says = |hold: &Verdict| ready.message.ends_with(&hold.message);
        if object.id.namespace == suite.namespace
            && object.reason() == Some(Reason::TestFailed)
            && !judgement.holds.get(&object.id).is_some_and(says)
            && let Some(handle) = world.handle(&object.id)
        {
            handle.wake();
        }
    }
}

/// Writes one status at a time, so that those of flows do not queue behind a thousand. Returns
/// whether all are written.
async fn publish(context: &Context, suite: &Suite, judgement: &Judgement) -> bool {
    let (started, mut is_whole) = (Instant::now(), true);
    for (test, verdict) in &judgement.verdicts {
        let Some(status) = news(test, verdict) else {
            continue;
        };
        if suite.has_changed() && started.elapsed() > WRITING {
            return false;
        }
        if let Err(error) = context.cluster.set_test_status(test, status).await
            && std::mem::replace(&mut is_whole, false)
        {
            tracing::warn!(test = test.name, %error, "cannot write to Kubernetes");
        }
    }
    is_whole
}

/// The status that the test should have, unless it has it.
fn news(test: &TestObject, verdict: &Verdict) -> Option<serde_json::Value> {
    let now = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
    let conditions = report::conditions(&test.conditions, test.generation, verdict, None, now);
    (conditions != test.conditions)
        .then(|| json!({"observedGeneration": test.generation, "conditions": conditions}))
}
