//! Who uses what, as of one scan. No I/O.

use std::collections::{BTreeSet, HashMap, VecDeque};

use connectflow_connect::{Collection, Entry, Link, Resource, Tags};
use connectflow_flowdoc::json::visit_strings;
use serde_json::Value;

/// Where a user can be read again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Collection(Collection),
    Associations,
}

#[derive(Clone, Debug)]
pub struct User {
    pub label: String,
    /// As content would name it.
    pub token: String,
    pub source: Source,
    pub tags: Tags,
    pub archived: bool,
    pub uses: BTreeSet<String>,
}

#[derive(Default)]
pub struct Users {
    all: Vec<User>,
    by_used: HashMap<String, Vec<usize>>,
}

#[derive(Debug)]
pub enum Finding {
    /// From the direct user to one that is staying, each with the token that it uses.
    InUse(Vec<(User, String)>),
    /// Every user is leaving. `first` is one that should go before, as it is in no ring with this one.
    Leaving {
        first: Option<User>,
        ring: Vec<User>,
    },
}

impl User {
    pub fn of_link(link: Link, source: Source) -> Self {
        let mut user = Self {
            label: link.label,
            token: link.id,
            source,
            tags: Tags::new(),
            archived: false,
            uses: BTreeSet::new(),
        };
        link.targets.iter().for_each(|target| user.note(target));
        user
    }

    pub fn of_resource(label: String, resource: &Resource, collection: Collection) -> Self {
        let mut user = Self {
            label,
            token: Entry::id_in(&resource.arn).into(),
            source: Source::Collection(collection),
            tags: resource.tags.clone(),
            archived: resource.archived,
            uses: BTreeSet::new(),
        };
        resource
            .content()
            .into_iter()
            .for_each(|content| user.note_content(&content.text));
        user
    }

    /// An id counts wherever it stands, but for the designer's data: an attribute may carry it to a transfer.
    pub fn note_content(&mut self, text: &str) {
        match serde_json::from_str(text) {
            Ok(Value::Object(mut content)) => {
                content.remove("Metadata");
                visit_strings(&content, &mut |text| self.note(text));
            }
            _ => self.note(text),
        }
    }

    /// Notes each word that could be an id, both bare and with its version or alias.
    pub fn note(&mut self, text: &str) {
        let is_in_word =
            |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | ':' | '/' | '$');
        for word in text
            .split(|c| !is_in_word(c))
            .filter(|word| word.contains(|c: char| c == '/' || c.is_ascii_digit()))
        {
            let token = Entry::id_in(word).trim_end_matches(':');
            self.uses
                .extend(token.split_once(':').map(|(id, _)| id.to_owned()));
            self.uses.insert(token.into());
        }
    }
}

impl Users {
    pub fn new(all: Vec<User>) -> Self {
        let mut by_used: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, user) in all.iter().enumerate() {
            user.uses
                .iter()
                .for_each(|token| by_used.entry(token.clone()).or_default().push(index));
        }
        Self { all, by_used }
    }

    /// A user that is leaving does not count, unless one that stays uses it in turn.
    pub fn find(
        &self,
        token: &str,
        is_gone: impl Fn(&User) -> bool,
        is_leaving: impl Fn(&User) -> bool,
    ) -> Finding {
        let mut reached: HashMap<&str, (&User, &str)> = HashMap::new();
        let mut order = Vec::new();
        let mut to_visit = VecDeque::from([token]);
        while let Some(used) = to_visit.pop_front() {
            let users = self
                .by_used
                .get(used)
                .into_iter()
                .flatten()
                .filter_map(|index| self.all.get(*index));
            for user in users.filter(|user| user.token != token && !is_gone(user)) {
                if reached.contains_key(user.token.as_str()) {
                    continue;
                }
                reached.insert(&user.token, (user, used));
                if !is_leaving(user) {
                    let chain = std::iter::successors(Some((user, used)), |(_, used)| {
                        reached.get(used).copied()
                    });
                    let mut chain: Vec<_> = chain
                        .map(|(user, used)| (user.clone(), used.to_owned()))
                        .collect();
                    chain.reverse();
                    return Finding::InUse(chain);
                }
                order.push(user);
                to_visit.push_back(&user.token);
            }
        }

        let mut ring = Vec::new();
        let mut to_visit: Vec<&User> = self.all.iter().filter(|user| user.token == token).collect();
        while let Some(user) = to_visit.pop() {
            for (used, _) in user
                .uses
                .iter()
                .filter_map(|used| reached.remove(used.as_str()))
            {
                ring.push(used.clone());
                to_visit.push(used);
            }
        }
        let first = order
            .into_iter()
            .find(|user| reached.contains_key(user.token.as_str()))
            .cloned();
        Finding::Leaving { first, ring }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn users(edges: &[(&str, &str)]) -> Users {
        let user = |(token, uses): &(&str, &str)| {
            User::of_link(
                Link {
                    label: token.to_string(),
                    id: token.to_string(),
                    targets: vec![uses.to_string()],
                },
                Source::Associations,
            )
        };
        Users::new(edges.iter().map(user).collect())
    }

    fn tokens<'a>(users: impl IntoIterator<Item = &'a User>) -> Vec<&'a str> {
        users.into_iter().map(|user| user.token.as_str()).collect()
    }

    #[test]
    fn a_leaving_user_counts_while_one_that_stays_uses_it() {
        let users = users(&[("f1", "f2"), ("f2", "f1"), ("phone0", "f2")]);
        let Finding::InUse(chain) = users.find("f1", |_| false, |user| user.token != "phone0")
        else {
            panic!()
        };
        assert_eq!(tokens(chain.iter().map(|(user, _)| user)), ["f2", "phone0"]);
    }

    #[test]
    fn a_ring_waits_only_for_what_is_outside_it() {
        let users = users(&[("f1", "f1 f2"), ("f2", "f1"), ("f3", "f2")]);
        let Finding::Leaving { first, ring } = users.find("f1", |_| false, |_| true) else {
            panic!()
        };
        assert_eq!((tokens(&first), tokens(&ring)), (vec!["f3"], vec!["f2"]));
        let Finding::Leaving { first, .. } = users.find("f1", |user| user.token == "f3", |_| true)
        else {
            panic!()
        };
        assert!(first.is_none());
    }

    #[test]
    fn ids_are_found_in_arns_and_in_text_but_not_in_metadata() {
        let mut user = users(&[("u", "")]).all.remove(0);
        user.note_content(
            r#"{"Metadata": {"id": "f9"}, "Actions": [{"A": "arn:aws:connect:r:1:instance/i/flow-module/m1:3", "B": "go to f2."}]}"#,
        );
        assert_eq!(user.uses, ["f2", "m1", "m1:3"].map(String::from).into());
    }
}
