//! The resources of one kind, indexed so that no call scans them.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use tokio::time::Instant;

use super::Record;

/// Records by their position, which is their order of creation and what a page token holds.
type Rows = BTreeMap<u64, Arc<Record>>;

#[derive(Default)]
pub(crate) struct Table {
    rows: Rows,
    next_position: u64,
    by_id: HashMap<String, u64>,
    by_lowercase_name: Index,
    by_use: Index,
    /// The rows as Search knows them, and the changes that it has yet to hear of.
    searchable: Rows,
    unindexed: VecDeque<(Instant, u64, Option<Arc<Record>>)>,
}

#[derive(Default)]
struct Index(HashMap<String, BTreeSet<u64>>);

impl Index {
    fn add(&mut self, key: String, position: u64) {
        self.0.entry(key).or_default().insert(position);
    }

    fn remove(&mut self, key: &str, position: u64) {
        if let Some(positions) = self.0.get_mut(key) {
            positions.remove(&position);
            if positions.is_empty() {
                self.0.remove(key);
            }
        }
    }

    fn find<'a>(&'a self, key: &str, rows: &'a Rows) -> impl Iterator<Item = &'a Record> + use<'a> {
        let positions = self.0.get(key).into_iter().flatten();
        positions.filter_map(|position| rows.get(position).map(Arc::as_ref))
    }
}

impl Table {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn get(&self, id: &str) -> Option<&Record> {
        self.rows.get(self.by_id.get(id)?).map(Arc::as_ref)
    }

    pub fn named_in_any_case<'a>(
        &'a self,
        name: &str,
    ) -> impl Iterator<Item = &'a Record> + use<'a> {
        self.by_lowercase_name
            .find(&name.to_lowercase(), &self.rows)
    }

    pub fn users_of<'a>(&'a self, id: &str) -> impl Iterator<Item = &'a Record> + use<'a> {
        self.by_use.find(id, &self.rows)
    }

    pub fn all(&self) -> impl Iterator<Item = &Record> {
        self.rows.values().map(Arc::as_ref)
    }

    pub fn starting_at(&self, position: u64) -> impl Iterator<Item = (u64, &Record)> {
        range(&self.rows, position)
    }

    pub fn searchable_starting_at(&self, position: u64) -> impl Iterator<Item = (u64, &Record)> {
        range(&self.searchable, position)
    }

    /// Adds the record, or replaces the one with its id.
    pub fn put(&mut self, record: Record) {
        let position = self.take(&record.id).unwrap_or_else(|| {
            self.next_position += 1;
            self.next_position
        });
        self.by_id.insert(record.id.clone(), position);
        self.by_lowercase_name
            .add(record.name.to_lowercase(), position);
        record
            .uses()
            .for_each(|id| self.by_use.add(id.clone(), position));
        let record = Arc::new(record);
        self.rows.insert(position, record.clone());
        self.unindexed
            .push_back((Instant::now(), position, Some(record)));
    }

    pub fn remove(&mut self, id: &str) {
        if let Some(position) = self.take(id) {
            self.unindexed.push_back((Instant::now(), position, None));
        }
    }

    /// Tells Search of the changes that are at least `lag` old.
    pub fn index(&mut self, lag: Duration) {
        while let Some((_, position, record)) =
            self.unindexed.pop_front_if(|(at, ..)| at.elapsed() >= lag)
        {
            match record {
                Some(record) => self.searchable.insert(position, record),
                None => self.searchable.remove(&position),
            };
        }
    }

    fn take(&mut self, id: &str) -> Option<u64> {
        let position = self.by_id.remove(id)?;
        let record = self.rows.remove(&position)?;
        self.by_lowercase_name
            .remove(&record.name.to_lowercase(), position);
        record
            .uses()
            .for_each(|id| self.by_use.remove(id, position));
        Some(position)
    }
}

fn range(rows: &Rows, start: u64) -> impl Iterator<Item = (u64, &Record)> {
    rows.range(start..)
        .map(|(position, record)| (*position, record.as_ref()))
}
