//! One seeded run of random applies, deletes, console edits, faults and crashes.

use std::time::Duration;

use connectflow_emulator::{Config, Effect, Fault, Flow, HOLD_TAG, Kind as Listed, Quirks, Quota};
use connectflow_engine::{Kind, ObjectId};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::cluster::{id, is_terminating};
use crate::rig::Rig;
use crate::specs;

const FLOWS: [&str; 5] = ["a", "b", "c", "d", "e"];
const MOVES: usize = 60;

struct Chaos {
    rig: Rig,
    rng: ChaCha8Rng,
    serial: usize,
}

pub async fn run(seed: u64) -> Result<(), String> {
    let quota = [Quota::Off, Quota::PER_OPERATION, Quota::SHARED][seed as usize % 3];
    let rig = Rig::start(Config {
        seed,
        quirks: Quirks::random(seed),
        quota,
        ..Config::default()
    });
    let mut chaos = Chaos {
        rig,
        rng: ChaCha8Rng::seed_from_u64(seed),
        serial: 0,
    };
    let result = chaos.play().await;
    let violation = chaos.rig.watchdog.lock().violations.first().cloned();
    violation.map_or(result, Err).map_err(|what| {
        let states = chaos
            .rig
            .cluster
            .state()
            .objects
            .iter()
            .map(|(id, it)| format!("{id}: {}\n", it["status"]["conditions"][0]["message"]))
            .collect::<String>();
        format!(
            "seed {seed}: {what}\n{:?}\n{}\n{states}",
            Quirks::random(seed).enabled(),
            chaos.rig.watchdog.lock().log.join("\n")
        )
    })
}

impl Chaos {
    async fn play(&mut self) -> Result<(), String> {
        let foreign = r#"{"Version": "2019-10-30", "StartAction": "x", "Actions": [{"Identifier": "x", "Type": "DisconnectParticipant"}]}"#;
        self.rig
            .console(|it| it.create("Foreign", "CONTACT_FLOW", foreign).unwrap());
        let mut taken = specs::flow("taken", &[]);
        taken["displayName"] = "Foreign".into();
        self.rig
            .cluster
            .state()
            .apply(&id(Kind::Flow, "taken"), taken);
        for effect in [
            Effect::Throttle,
            Effect::Internal,
            Effect::LostReply,
            Effect::InternalAfterDone,
        ] {
            self.rig
                .emulator
                .inject(Fault::new(effect).probability(0.03));
        }
        self.rig.cluster.state().failure_rate = 0.03;

        for turn in 0..MOVES {
            self.serial += 1;
            let done = match if turn < 8 {
                0
            } else {
                self.rng.random_range(0..100)
            } {
                0..45 => self.apply(),
                45..55 => self.delete(),
                55..88 => self.meddle(),
                88..97 => self.crash(),
                _ => self.rebuild(),
            };
            let pause = *[0, 0, 30, 300, 3_000, 20_000, 70_000]
                .choose(&mut self.rng)
                .unwrap();
            self.rig
                .watchdog
                .lock()
                .log
                .extend(done.map(|done| format!("{done}, then {pause} ms")));
            sleep(Duration::from_millis(pause)).await;
        }

        self.rig.emulator.clear_faults();
        self.rig.cluster.state().failure_rate = 0.0;
        self.rig.fuse.blow_after(i64::MAX);
        for held in self.resources() {
            self.rig.console(|it| it.untag(&held.id, HOLD_TAG).unwrap());
        }
        self.rig.settle().await?;
        specs::check_settled(&self.rig)?;
        self.tear_down().await
    }

    async fn tear_down(&mut self) -> Result<(), String> {
        self.rig
            .watchdog
            .lock()
            .log
            .push("delete everything".into());
        for number in self.rig.instance.resources(Listed::PhoneNumber) {
            self.rig.console(|it| it.delete(&number.id).unwrap());
        }
        let ids: Vec<ObjectId> = self.rig.cluster.state().objects.keys().cloned().collect();
        ids.iter()
            .for_each(|id| self.rig.cluster.state().delete(id));
        self.rig.settle().await?;
        let left: Vec<String> = self.resources().into_iter().map(|it| it.name).collect();
        let is_clean = left == ["Foreign"] && self.rig.cluster.state().objects.is_empty();
        is_clean
            .then_some(())
            .ok_or(format!("deleting everything leaves {left:?}"))
    }

    fn resources(&self) -> Vec<Flow> {
        [self.rig.instance.flows(), self.rig.instance.modules()].concat()
    }

    fn any_id(&mut self) -> ObjectId {
        match self.rng.random_range(0..10) {
            0 | 1 => id(Kind::Module, "module"),
            2 => id(Kind::Version, "version"),
            3 => id(Kind::Alias, "alias"),
            _ => id(Kind::Flow, FLOWS.choose(&mut self.rng).unwrap()),
        }
    }

    fn object(&self, id: &ObjectId) -> Option<Value> {
        self.rig.cluster.state().objects.get(id).cloned()
    }

    fn apply(&mut self) -> Option<String> {
        let (target, text) = (self.any_id(), format!("text {}", self.serial));
        let known = self.object(&target);
        if known.as_ref().is_some_and(is_terminating) {
            return None;
        }
        let rng = &mut self.rng;
        let odds = if target.kind == Kind::Flow {
            0.25
        } else {
            0.08
        };
        let mut keys: Vec<String> = FLOWS
            .iter()
            .filter(|_| rng.random_bool(odds))
            .map(|name| format!("flow:{name}"))
            .collect();
        let mut spec = match target.kind {
            Kind::Flow => {
                keys.extend(rng.random_bool(0.25).then(|| specs::MODULE_KEY.into()));
                specs::flow(&text, &keys)
            }
            Kind::Module => specs::module(&text, &keys),
            Kind::Version => specs::version(),
            _ => specs::alias(),
        };
        let history = known
            .as_ref()
            .and_then(|it| it["status"]["history"].as_array()?.choose(rng).cloned());
        let (is_document, is_flow) = (spec["actions"].is_array(), target.kind == Kind::Flow);
        for (applies, odds, field, value) in [
            (true, 0.2, "driftPolicy", json!("Report")),
            (
                is_document,
                0.2,
                "displayName",
                json!(format!("{} {}", target.name, self.serial)),
            ),
            (is_document, 0.15, "description", json!(text)),
            (is_document, 0.3, "tags", json!({"team": text})),
            (is_flow, 0.07, "state", json!("ARCHIVED")),
            (is_flow, 0.07, "publish", json!(false)),
            (
                history.is_some(),
                0.5,
                "documentSha256",
                history.unwrap_or_default()["documentSha256"].clone(),
            ),
        ] {
            if applies && rng.random_bool(odds) {
                spec[field] = value;
            }
        }
        let mut shown = spec.clone();
        shown["actions"] = json!((text, keys));
        self.rig.cluster.state().apply(&target, spec);
        Some(format!("apply {} {shown}", target.name))
    }

    fn delete(&mut self) -> Option<String> {
        let target = self.any_id();
        // After a rebuild, an object that is deleted before it has claimed its resource leaves it.
        self.object(&target)
            .filter(|it| it["status"]["id"].is_string())?;
        self.rig.cluster.state().delete(&target);
        Some(format!("delete {}", target.name))
    }

    fn meddle(&mut self) -> Option<String> {
        let target = self.any_id();
        let object = self.object(&target).filter(|it| !is_terminating(it))?;
        let arn = object["status"]["arn"].as_str()?;
        let live = self
            .resources()
            .into_iter()
            .find(|it| arn.contains(&it.id))?;
        let (key, serial, choice) = (live.id.as_str(), self.serial, self.rng.random_range(0..12));
        let edited = live
            .published
            .as_ref()
            .or(live.saved.as_ref())?
            .replace("text ", &format!("<{serial}> text "));
        let is_open = target.kind == Kind::Flow
            && object["status"]["notCallable"].is_null()
            && object["spec"]["state"] != "ARCHIVED";
        let (what, result) = self.rig.console(|it| match (target.kind, choice) {
            (Kind::Alias, 0..6) if !live.aliases.is_empty() => (
                "repoint",
                it.point_alias(key, "live", live.versions.first().map_or(0, |it| it.number))
                    .map(drop),
            ),
            (Kind::Alias, 6..9) => ("delete", it.delete_alias(key, "live")),
            (Kind::Alias | Kind::Version, _) => (
                "tag the module of",
                it.tag(key, "cost-centre", &serial.to_string()),
            ),
            (_, 0..4) if live.published.is_some() => ("edit", it.publish(key, &edited)),
            (_, 0..5) => ("save a draft of", it.save_draft(key, &edited)),
            (_, 5) => ("rename", it.rename(key, &format!("renamed {serial}"))),
            (_, 6) => ("archive", it.set_archived(key, true)),
            (_, 7) => ("delete", it.delete(key)),
            (_, 8) => ("hold", it.tag(key, HOLD_TAG, "incident")),
            (_, 9 | 10) if is_open => (
                "give a number to",
                it.add_phone_number(&serial.to_string(), Some(key))
                    .map(drop),
            ),
            _ => ("release", it.untag(key, HOLD_TAG)),
        });
        result
            .ok()
            .map(|()| format!("console: {what} {} <{serial}>", target.name))
    }

    fn crash(&mut self) -> Option<String> {
        let steps = self.rng.random_range(0..6);
        self.rig.fuse.blow_after(steps);
        Some(format!("crash after {steps} writes"))
    }

    fn rebuild(&mut self) -> Option<String> {
        let is_busy = self
            .rig
            .cluster
            .state()
            .objects
            .values()
            .any(is_terminating);
        // Nothing finds an archived flow that neither List nor Search shows.
        let is_hidden = self.rig.emulator.config().quirks.archived_not_listed
            && self.resources().iter().any(|it| it.archived);
        (!is_busy && !is_hidden).then(|| {
            self.rig.fuse.blow_after(0);
            self.rig.cluster.state().rebuild();
            "rebuild the cluster".into()
        })
    }
}
