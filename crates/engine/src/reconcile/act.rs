//! Sends a write, and checks that it took.

use std::{sync::Arc, time::Duration};

use connectflow_connect::{Change, Class, Collection, Entry, Error, Permit, Resource};
use tokio::time::{Instant, sleep};

use super::{End, Pass};
use crate::{
    Event, Revision, Verdict, behaviour,
    decide::{Purpose, Write, record, refusal},
    memory::{Edit, Refusal},
    observe,
    observed::Live,
    verdict::Retry,
};

/// A read just after a write may still show what was there before.
const SETTLING: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];

impl Pass<'_> {
    /// Reserve, read, back up, write: a write is sent only if it was decided with its permit in hand.
    pub(super) async fn act(&mut self, write: Write) -> Result<(), End> {
        let (collection, before) = self.target(&write)?;
        let (connect, change, after) = (&self.engine.connect, write.change, &write.after);
        let operation = connect.first_operation(&collection, change, before.as_deref(), after);
        let Some((permit, _)) = self.permit.take_if(|it| it.0.operation() == operation) else {
            drop((write, before));
            return self.reserve(operation).await;
        };
        let backed_up = self.back_up(&write).await?;
        let status_before = self.object.status.clone();
        let before = before.as_ref();
        self.record(|facts, status| record::before_write(facts, status, before, &write));
        self.store_intent().await?;
        if !self.context.cluster.holds_lease() || self.context.stop.is_cancelled() {
            return Err(End::Interrupted);
        }
        if self.latest()?.request != self.object.request {
            return Ok(());
        }

        if let (Purpose::Edit(_), Some(before)) = (&write.purpose, before) {
            let first = (self.memory.edit.as_deref()).filter(|it| it.before.id == before.id);
            self.memory.edit = Some(Arc::new(Edit {
                before: first.map_or(before, |it| &it.before).clone(),
                status_before: first.map_or(status_before, |it| it.status_before.clone()),
                attempted: write.after.clone().into(),
            }));
        }
        let before_events = self.events.len();
        let result = self.send(&collection, permit, before, &write).await;
        (self.gathered.namesakes, self.gathered.is_torn_down) = (None, None);
        self.gathered.usage.clear();
        self.gathered.destinations.clear();
        // A write that is refused again and again overwrites nothing, and should not say so each time.
        if !matches!(&result, Err(error) if error.class != Class::Unavailable) {
            self.events.splice(before_events..before_events, backed_up);
        }
        result.or_else(|error| self.refused(before, &write, error))
    }

    /// The collection that the write goes to, and the resource as it was read.
    fn target(&self, write: &Write) -> Result<(Collection, Option<Live>), End> {
        let (kind, observed) = (self.object.id.kind, self.gathered.observed.as_ref());
        let observed = observed.ok_or(End::Interrupted)?;
        let (collection, before) = match kind.parent().filter(|_| kind.is_versions()) {
            Some(parent) => (parent.kind.collection().cloned(), &observed.parent),
            None => {
                let parent_arn = observed.parent.as_ref().map(|it| it.arn.as_str());
                (kind.collection_in(parent_arn), &observed.live)
            }
        };
        let before = before.clone().filter(|_| write.change != Change::Create);
        Ok((collection.ok_or(End::Interrupted)?, before))
    }

    /// Returns the events that say where the backups are.
    async fn back_up(&self, write: &Write) -> Result<Vec<Event>, End> {
        let mut events = Vec::new();
        for backup in &write.backups {
            let backup = self.with_version_content(backup).await?;
            let name = self.context.cluster.back_up(&self.object, &backup).await?;
            let what = if backup.draft { "draft" } else { "content" };
            let note = format!(
                "The {what} that was in Connect is backed up in ControllerRevision {name}."
            );
            events.push(Event::normal("ContentKept", note));
        }
        Ok(events)
    }

    /// No listing says what a version holds, so that is read only when it is about to be deleted.
    async fn with_version_content(&self, backup: &Revision) -> Result<Revision, End> {
        let version = backup
            .id
            .split_once(':')
            .and_then(|(id, n)| Some((id, n.parse().ok()?)));
        let of = self.object.id.kind.versioned();
        let content = match version.zip(of).filter(|_| backup.content.is_empty()) {
            Some(((id, number), of)) => self.engine.connect.version_content(of, id, number).await?,
            None => None,
        };
        Ok(content.map_or_else(|| backup.clone(), |it| backup.clone().holding(&it)))
    }

    async fn send(
        &mut self,
        collection: &Collection,
        permit: Permit,
        before: Option<&Live>,
        write: &Write,
    ) -> Result<(), Error> {
        let (engine, operation, change) = (self.engine, permit.operation(), write.change);
        let nothing = Resource::default();
        let from = before.map_or(&nothing, |before| before);
        let sending = (engine.connect).write(collection, permit, change, from, write.after.clone());
        let written = match sending.await {
            Err(error) if change == Change::CutVersion => self.reuse_version(write, error).await?,
            result => result?,
        };
        let written = Live::from(written);
        // In a bulk change each write needs a read before it, and the quota has no room for another
        // after it. The sweep checks those; what it has to correct is then read back here.
        let is_bulk =
            matches!(write.purpose, Purpose::Edit(_)) && engine.connect.is_waited_for(operation);
        let is_correction = !self.object.status.drift.is_empty();
        let is_left_to_sweep = (change == Change::Tag || is_bulk) && !is_correction;
        let read = match change.deletes() || is_left_to_sweep {
            true => None,
            false => self.read_back(collection, change, before, &written).await,
        };
        let mismatch =
            (read.as_ref()).and_then(|it| refusal::mismatch(change, before, &written, it));
        let is_unchanged = read.as_ref().map(Live::hash) == before.map(Live::hash);
        let had_no_effect = mismatch.is_some() && is_unchanged;
        if !had_no_effect {
            self.record(|it, status| {
                record::after_write(it, status, write, &written, read.as_ref())
            });
            let note = write.event_note(&written);
            self.events.push(Event::normal(write.event_reason(), note));
            self.has_written = true;
        }
        // Once, another result may be a designer's edit in the same moment. Twice, it is Connect's doing.
        let is_rejected = had_no_effect || self.memory.has_mismatched;
        self.memory.has_mismatched = mismatch.is_some();
        if let Some((mismatch, read)) = mismatch.zip(read.as_ref()).filter(|_| is_rejected) {
            let rejected = self.with_facts(|it| refusal::rejection(it, write, read, &mismatch));
            let message = format!("it reads back otherwise: {mismatch}");
            let mut error = Error::unexpected(operation, message);
            error.class = Class::Refused;
            self.status_mut().rejected = Some(rejected.ok_or(error)?);
        }
        self.take_in(change, written, read);
        if let Some(listed) = self.object.id.kind.listing() {
            engine.refresh_listing(&listed).await;
        }
        Ok(())
    }

    /// Brings what was observed up to date with a write.
    fn take_in(&mut self, change: Change, written: Live, read: Option<Live>) {
        let (engine, kind) = (self.engine, self.object.id.kind);
        let Some(observed) = &mut self.gathered.observed else {
            return;
        };
        match change {
            Change::Delete => {
                engine.scanner.note_deleted(Entry::id_in(&written.arn));
                engine.directory.forget(&written.id);
                observed.live = None;
            }
            // Connect may have answered with the number of a version that exists.
            Change::CutVersion => self.gathered.observed = None,
            Change::DeleteVersion => {
                (self.memory.refusals).retain(|it| it.class != Class::QuotaFull);
                observed.update(written);
            }
            _ => {
                if kind.collection().is_some() {
                    engine.directory.note(kind, &written);
                }
                observed.update(read.unwrap_or(written));
            }
        }
    }

    /// Connect may refuse a second version of the same content. The newest then stands for it.
    async fn reuse_version(&self, write: &Write, error: Error) -> Result<Resource, Error> {
        let mut after = write.after.clone();
        let of = self.object.id.kind.versioned();
        let (Class::Refused | Class::Duplicate, Some(of), [.., newest, cut]) =
            (error.class, of, &mut after.versions[..])
        else {
            return Err(error);
        };
        let is_same = match (&newest.mark, &cut.mark) {
            (Some(newest), Some(cut)) => newest.content_sha256 == cut.content_sha256,
            _ => {
                let (connect, id) = (&self.engine.connect, &write.after.id);
                let held = connect.version_content(of, id, newest.number).await?;
                (held.as_ref().zip(write.after.published.as_ref()))
                    .is_some_and(|(held, live)| behaviour(held) == behaviour(live))
            }
        };
        cut.number = newest.number;
        if is_same { Ok(after) } else { Err(error) }
    }

    /// `None` if it could not be read, which says nothing about the write.
    async fn read_back(
        &self,
        collection: &Collection,
        change: Change,
        before: Option<&Live>,
        written: &Live,
    ) -> Option<Live> {
        let (connect, mut pauses) = (&self.engine.connect, SETTLING.into_iter());
        let with_draft = !matches!(change, Change::Publish | Change::CutVersion);
        loop {
            let read = observe::read(connect, &self.object, collection, &written.id, with_draft);
            let read = Live::from(read.await.ok()??);
            let is_stale = before.is_some_and(|before| before.hash() == read.hash())
                && refusal::mismatch(change, before, written, &read).is_some();
            match pauses.next().filter(|_| is_stale) {
                Some(pause) => sleep(pause).await,
                None => return Some(read),
            }
        }
    }

    /// Remembers a refusal, so that the next decision goes by it.
    fn refused(&mut self, before: Option<&Live>, write: &Write, error: Error) -> Result<(), End> {
        self.gathered.observed = None;
        match error.class {
            Class::Throttled => return Ok(()),
            Class::Unavailable => {
                return Err(End::Decided(refusal::unavailable(write, &error).into()));
            }
            _ if refusal::may_be_stale(write, &error) && !self.has_looked_again => {
                self.has_looked_again = true;
                self.memory.listed_since = Some(Instant::now());
                return Ok(());
            }
            _ => {}
        }
        let verdict = self.with_facts(|facts| refusal::verdict(facts, before, write, &error));
        if write.purpose == Purpose::Undo {
            self.give_up_undoing(&verdict);
            return Ok(());
        }
        let retry_at = match verdict.retry {
            Retry::Never => None,
            // Whatever wakes a deletion, such as the end of another, may have made it possible.
            Retry::Sparingly => Some(Instant::now()),
            retry => Some(Instant::now() + self.memory.back_off(retry)),
        };
        self.memory.refuse(Refusal {
            purpose: write.purpose.clone(),
            change: write.change,
            class: error.class,
            verdict,
            retry_at,
            is_due: false,
        });
        Ok(())
    }

    fn give_up_undoing(&mut self, why: &Verdict) {
        self.memory.edit = None;
        let refusals = self.memory.refusals.iter_mut();
        for refusal in refusals.filter(|it| matches!(it.purpose, Purpose::Edit(_))) {
            let sentence = format!("Part of this change stays applied. {}", why.message);
            refusal.verdict = refusal.verdict.clone().and(sentence);
        }
    }
}
