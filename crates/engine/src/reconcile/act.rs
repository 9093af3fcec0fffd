//! Sends a write, and checks that it took.

use std::time::Duration;

use connectflow_connect::{
    CREATE_VERSION, Change, Class, Collection, DELETE_VERSION, Entry, Operation, Permit, Resource,
    Version, VersionMark,
};
use connectflow_crds::{Origin, Rejection, Status};
use tokio::time::sleep;

use super::{End, Pass};
use crate::{
    Event, Revision, baseline,
    decide::{self, Effect, Write},
    digest::{self, Digest},
    object::OVERWRITE,
    observe::Observation,
    plan::Plan,
};

/// A read just after a write may still show what was there before.
const SETTLING: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];

impl Pass<'_> {
    pub(super) fn operation(&self, effect: &Effect) -> Result<Operation, End> {
        Ok(match effect {
            Effect::Resource(change, after) => {
                let before = self.seen.as_ref().and_then(|seen| seen.live.as_ref());
                self.engine
                    .connect
                    .first_operation(&self.collection()?, *change, before, after)
            }
            Effect::CutVersion(_) => CREATE_VERSION,
            Effect::DeleteVersion(_) => DELETE_VERSION,
        })
    }

    fn collection(&self) -> Result<Collection, End> {
        let module = self.seen.as_ref().and_then(|seen| seen.module.as_ref());
        self.object
            .collection(module.map(|module| module.arn.as_str()))
            .ok_or(End::Interrupted)
    }

    /// The finalizer goes on before there is anything to delete, so that no crash can leak it.
    pub(super) async fn ensure_finalizer(&mut self, write: &Write) -> Result<(), End> {
        let origin = match &write.effect {
            Effect::Resource(_, after) => baseline::origin(after),
            Effect::CutVersion(_) | Effect::DeleteVersion(_) => Origin::Created,
        };
        if self.object.deletes(origin) && !self.object.has_finalizer() {
            self.set_finalizer(true).await?;
        }
        Ok(())
    }

    pub(super) async fn set_finalizer(&mut self, present: bool) -> Result<(), End> {
        let latest = self
            .engine
            .world
            .get(&self.object.id)
            .filter(|latest| latest.uid == self.object.uid);
        Ok(self
            .around
            .cluster
            .set_finalizer(&*latest.ok_or(End::Interrupted)?, present)
            .await?)
    }

    pub(super) async fn act(
        &mut self,
        plan: &Plan,
        write: Write,
        permit: Permit,
    ) -> Result<(), End> {
        let seen = self.seen.clone().unwrap_or_default();
        self.keep(&write, &seen).await?;
        if !self.around.cluster.holds_lease() || self.around.stop.is_cancelled() {
            return Err(End::Interrupted);
        }
        let asked = self.engine.world.get(&self.object.id);
        if asked.is_none_or(|latest| {
            (&latest.uid, &latest.request) != (&self.object.uid, &self.object.request)
        }) {
            return Ok(());
        }

        self.memory.notes.overwriting |=
            decide::is_told_to_overwrite(&self.object, seen.live.as_ref());
        let mut done = format!("Done: {}.", write.summary);
        let result = match &write.effect {
            Effect::Resource(change, after) => {
                self.write(plan, *change, (**after).clone(), seen, permit)
                    .await
            }
            Effect::CutVersion(mark) => self
                .cut(mark, seen, permit)
                .await
                .map(|number| done = format!("Done: cut version {number}.")),
            Effect::DeleteVersion(number) => self.delete_version(*number, seen, permit).await,
        };
        match result {
            Ok(()) => {
                self.has_written = true;
                self.events.push(Event::normal(write.event, done));
                Ok(())
            }
            Err(End::Connect(error)) => self.refused(&write, error),
            Err(end) => Err(end),
        }
    }

    async fn keep(&mut self, write: &Write, seen: &Observation) -> Result<(), End> {
        let arn = seen
            .live
            .as_ref()
            .map(|live| live.arn.as_str())
            .unwrap_or_default();
        for (content, is_draft) in &write.keep {
            let revision = Revision {
                sha256: Digest::of(content).exact,
                content: content.clone(),
                is_draft: *is_draft,
                arn: arn.into(),
            };
            let name = self.around.cluster.keep(&self.object, revision).await?;
            let what = if *is_draft { "draft" } else { "content" };
            let note = format!(
                "The {what} that was in Connect is kept in ControllerRevision {name}; `connectflow pull --overwritten` restores it."
            );
            if self.events.iter().all(|event| event.note != note) {
                self.events.push(Event::normal("ContentKept", note));
            }
        }
        Ok(())
    }

    async fn write(
        &mut self,
        plan: &Plan,
        change: Change,
        after: Resource,
        seen: Observation,
        permit: Permit,
    ) -> Result<(), End> {
        let (engine, collection, operation) = (self.engine, self.collection()?, permit.operation());
        let before = seen.live.clone().unwrap_or_default();
        let is_correction = !self.object.status.drift.is_empty();
        let written = engine
            .connect
            .write(&collection, permit, change, &before, after)
            .await?;
        if change == Change::Delete {
            engine.scanner.note_deleted(Entry::id_in(&written.arn));
            engine.directory.forget(&written.id);
            self.seen = Some(Observation { live: None, ..seen });
            return Ok(());
        }
        engine.directory.note(&written);
        self.seen = Some(Observation {
            live: Some(written.clone()),
            ..seen
        });
        self.record(plan, &before, &written);

        // In a bulk change each write needs a read before it, and the quota has no room for another
        // after it. The sweep checks those; what it has to correct is then read back here.
        let can_wait = change == Change::Tag
            || (change != Change::Create && engine.connect.is_waited_for(operation));
        let read = if can_wait && !is_correction {
            None
        } else {
            self.read_back(&collection, change, &before, &written).await
        };
        self.verify(plan, change, &before, &written, read);
        Ok(())
    }

    /// Moves the baseline to what was written.
    fn record(&mut self, plan: &Plan, before: &Resource, written: &Resource) {
        let mut status = Status {
            drift: self.object.status.drift.clone(),
            ..self.decision(plan).status
        };
        // A flow that is to be archived is first created or restored, which is no drift.
        if let Some(applied) = status
            .applied
            .as_mut()
            .filter(|_| before.id.is_empty() || before.archived != written.archived)
        {
            applied.archived = written.archived;
        }
        self.set_status(status);
    }

    /// `None` if it could not be read, which says nothing about the write.
    async fn read_back(
        &self,
        collection: &Collection,
        change: Change,
        before: &Resource,
        written: &Resource,
    ) -> Option<Resource> {
        let mut pauses = SETTLING.into_iter();
        loop {
            let read = match change {
                Change::Publish => {
                    self.engine
                        .connect
                        .get_published(collection, &written.id)
                        .await
                }
                _ => self.engine.connect.get(collection, &written.id).await,
            };
            let read = read.ok()??;
            let is_as_before = digest::live_hash(&read) == digest::live_hash(before);
            match pauses.next() {
                Some(pause)
                    if is_as_before && difference(change, before, written, &read).is_some() =>
                {
                    sleep(pause).await
                }
                _ => return Some(read),
            }
        }
    }

    fn verify(
        &mut self,
        plan: &Plan,
        change: Change,
        before: &Resource,
        written: &Resource,
        read: Option<Resource>,
    ) {
        let mut status = self.object.status.clone();
        let content = status
            .applied
            .as_mut()
            .and_then(|applied| applied.content.as_mut());
        if let Some(content) = content
            .filter(|_| matches!(change, Change::Create | Change::Publish | Change::SaveDraft))
        {
            let stored = read
                .as_ref()
                .and_then(|read| baseline::compared(read, content.draft));
            content.stored = stored.map(|stored| Digest::of(stored).exact);
        }
        if let Some(read) = read {
            if let (Some(difference), Ok(wanted)) =
                (difference(change, before, written, &read), &plan.wanted)
            {
                let message = format!(
                    "Connect took the write but reads back otherwise: {difference}. It is not sent again. Change the manifest to \
                     match, or try once more with the annotation {OVERWRITE}={}",
                    digest::live_hash(&read)
                );
                status.rejected = Some(Rejection {
                    mark: decide::rejection_mark(&self.object, wanted, &read),
                    message,
                });
            }
            self.seen = self.seen.take().map(|seen| Observation {
                live: Some(read),
                ..seen
            });
        }
        self.set_status(status);
    }

    async fn cut(
        &mut self,
        mark: &VersionMark,
        mut seen: Observation,
        permit: Permit,
    ) -> Result<i64, End> {
        let (connect, module) = (
            &self.engine.connect,
            seen.module.clone().unwrap_or_default(),
        );
        let description = &self.object.spec.description;
        let number = match connect
            .create_version(permit, &module, description, mark)
            .await
        {
            Ok(number) => number,
            // Connect may refuse a second version of the same content.
            Err(error) if matches!(error.class, Class::Refused | Class::Duplicate) => self
                .newest_if_it_holds(mark, &module, &seen.versions)
                .await?
                .ok_or(error)?,
            Err(error) => return Err(error.into()),
        };

        let is_new = seen.versions.iter().all(|version| version.number != number);
        // The checksum that we sent may not guard a module, and the marker must not lie.
        let now = connect
            .get_published(&Collection::Modules, &module.id)
            .await?;
        if now
            .and_then(|now| now.published)
            .is_none_or(|content| Digest::of(&content).behaviour != mark.content_sha256)
        {
            if is_new && self.around.cluster.holds_lease() {
                connect
                    .delete_version(connect.reserve(DELETE_VERSION).await, &module.id, number)
                    .await?;
            }
            return Err(connectflow_connect::Error::unexpected(
                CREATE_VERSION,
                "the module changed meanwhile",
            )
            .into());
        }
        if is_new {
            seen.versions.push(Version {
                number,
                description: description.clone(),
                mark: Some(mark.clone()),
            });
        }
        let mut status = self.object.status.clone();
        status
            .history
            .insert(0, decide::history_entry(number, mark));
        self.set_status(status);
        self.seen = Some(seen);
        Ok(number)
    }

    async fn newest_if_it_holds(
        &self,
        mark: &VersionMark,
        module: &Resource,
        versions: &[Version],
    ) -> Result<Option<i64>, End> {
        let Some(newest) = versions.last() else {
            return Ok(None);
        };
        let held = match &newest.mark {
            Some(known) => Some(known.content_sha256.clone()),
            None => self
                .engine
                .connect
                .version_content(&module.id, newest.number)
                .await?
                .map(|content| Digest::of(&content).behaviour),
        };
        Ok((held.as_ref() == Some(&mark.content_sha256)).then_some(newest.number))
    }

    async fn delete_version(
        &mut self,
        number: i64,
        mut seen: Observation,
        permit: Permit,
    ) -> Result<(), End> {
        let module = seen
            .module
            .as_ref()
            .or(seen.live.as_ref())
            .map(|module| module.id.as_str())
            .unwrap_or_default();
        self.engine
            .connect
            .delete_version(permit, module, number)
            .await?;
        seen.versions.retain(|version| version.number != number);
        self.seen = Some(seen);
        self.memory.notes.versions_full = false;
        self.memory.refusal = None;
        Ok(())
    }
}

/// How `read` differs from what this change wrote, if it does.
fn difference(
    change: Change,
    before: &Resource,
    written: &Resource,
    read: &Resource,
) -> Option<String> {
    match change {
        Change::Create | Change::Publish | Change::SaveDraft => {
            let Some((sent, stored)) = written
                .latest()
                .zip(baseline::compared(read, written.draft.is_some()))
            else {
                return Some("it is not published".into());
            };
            let is_equal = Digest::of(sent).behaviour == Digest::of(stored).behaviour;
            (!is_equal).then(|| decide::describe_drift(&decide::content_drift(sent, stored)))
        }
        Change::Metadata => {
            let fields = |it: &Resource| {
                [
                    it.name.clone(),
                    it.description.clone(),
                    if it.archived { "ARCHIVED" } else { "ACTIVE" }.into(),
                ]
            };
            itertools::izip!(
                ["name", "description", "state"],
                fields(before),
                fields(written),
                fields(read)
            )
            .find(|(_, before, written, read)| before != written && written != read)
            .map(|(field, _, written, read)| format!("the {field} is {read:?}, not {written:?}"))
        }
        Change::Tag | Change::Untag => {
            let mut keys = before.tags.keys().chain(written.tags.keys());
            keys.find(|key| before.tag(key) != written.tag(key) && read.tag(key) == before.tag(key))
                .map(|key| format!("the tag {key} is unchanged"))
        }
        Change::Delete => None,
    }
}
