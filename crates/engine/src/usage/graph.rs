//! Who uses what, as of one scan. No I/O.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, VecDeque},
    iter::{repeat, successors},
    sync::Arc,
};

use connectflow_connect::{Unreadable, User, UserKind};
use itertools::Itertools;

/// From the direct user of a resource to one that stays, each with the token that it uses.
pub type Chain = Vec<(User, String)>;

pub type Readings = BTreeMap<UserKind, Result<Arc<Users>, Unreadable>>;

/// The users of one kind.
pub struct Users {
    all: Vec<User>,
    by_used: HashMap<String, Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Stays,
    /// It does not count, unless one that stays uses it in turn. These kinds can.
    Leaves(&'static [UserKind]),
    Gone,
}

#[derive(Debug)]
pub enum Finding {
    InUse(Chain),
    /// Every user is leaving. `first` is one that should go before, as it is in no cycle with this one.
    Leaving {
        first: Option<User>,
        cycle: Vec<User>,
    },
    /// Some kind of user has not been read.
    Unread,
}

impl Users {
    pub fn new(all: Vec<User>) -> Self {
        let uses = (all.iter().zip(0..))
            .flat_map(|(it, index)| it.uses.iter().cloned().zip(repeat(index)));
        let by_used = uses.into_group_map();
        Self { all, by_used }
    }

    fn of(&self, token: &str) -> impl Iterator<Item = &User> + use<'_> {
        let indexes = self.by_used.get(token).into_iter().flatten();
        indexes.filter_map(|index| self.all.get(*index))
    }
}

/// Who uses `token`, which `direct` kinds of user can; and all the kinds that it takes to tell.
pub fn find(
    token: &str,
    direct: &[UserKind],
    readings: &Readings,
    fate: impl Fn(&User) -> Fate,
) -> Result<(Finding, BTreeSet<UserKind>), Unreadable> {
    let read = || readings.values().flatten();
    let mut needed: BTreeSet<UserKind> = direct.iter().copied().collect();
    let mut reached: HashMap<&str, (&User, &str)> = HashMap::new();
    let (mut order, mut to_visit) = (Vec::new(), VecDeque::from([token]));
    while let Some(used) = to_visit.pop_front() {
        for user in read().flat_map(|users| users.of(used)) {
            if user.token == token || reached.contains_key(user.token.as_str()) {
                continue;
            }
            match fate(user) {
                Fate::Gone => continue,
                Fate::Leaves(kinds) => needed.extend(kinds),
                Fate::Stays => {
                    let back = |(_, used): &(&User, &str)| reached.get(*used).copied();
                    let links = successors(Some((user, used)), back);
                    let mut chain = links
                        .map(|(it, used)| (it.clone(), used.into()))
                        .collect_vec();
                    chain.reverse();
                    return Ok((Finding::InUse(chain), needed));
                }
            }
            reached.insert(&user.token, (user, used));
            order.push(user);
            to_visit.push_back(&user.token);
        }
    }
    for kind in &needed {
        match readings.get(kind) {
            Some(Ok(_)) => {}
            Some(Err(failure)) => return Err(failure.clone()),
            None => return Ok((Finding::Unread, needed)),
        }
    }

    // Those users that `token` leads back to are in a cycle with it.
    let (mut cycle, mut to_visit) = (Vec::new(), vec![token]);
    while let Some(member) = to_visit.pop().filter(|_| !reached.is_empty()) {
        let users = read().flat_map(|it| &it.all);
        for used in (users.filter(|it| it.token == member)).flat_map(|user| &user.uses) {
            if let Some((user, _)) = reached.remove(used.as_str()) {
                cycle.push(user.clone());
                to_visit.push(&user.token);
            }
        }
    }
    order.retain(|it| reached.contains_key(it.token.as_str()));
    let first = order.first().copied().cloned();
    Ok((Finding::Leaving { first, cycle }, needed))
}

#[cfg(test)]
mod tests {
    use connectflow_connect::{Error, Operation};

    use super::*;

    const DIRECT: &[UserKind] = &[UserKind::Flows];
    const WIDER: &[UserKind] = &[UserKind::Flows, UserKind::Rules];

    fn flows(edges: &[(&str, &str)]) -> Readings {
        let user = |(token, uses): &(&str, &str)| User {
            kind: UserKind::Flows,
            label: token.to_string(),
            entrance: None,
            token: token.to_string(),
            arn: String::new(),
            tags: Default::default(),
            archived: false,
            uses: uses.split(' ').map(String::from).collect(),
        };
        let users = Users::new(edges.iter().map(user).collect());
        [(UserKind::Flows, Ok(Arc::new(users)))].into()
    }

    fn tokens<'a>(users: impl IntoIterator<Item = &'a User>) -> Vec<&'a str> {
        users.into_iter().map(|user| user.token.as_str()).collect()
    }

    #[test]
    fn a_leaving_user_counts_while_one_that_stays_uses_it() {
        let readings = flows(&[("f1", "f2"), ("f2", "f1"), ("phone", "f2")]);
        let fate = |user: &User| match user.token.as_str() {
            "phone" => Fate::Stays,
            _ => Fate::Leaves(DIRECT),
        };
        let Ok((Finding::InUse(chain), _)) = find("f1", DIRECT, &readings, fate) else {
            panic!()
        };
        assert_eq!(tokens(chain.iter().map(|(user, _)| user)), ["f2", "phone"]);
    }

    #[test]
    fn a_cycle_waits_only_for_what_is_outside_it() {
        let readings = flows(&[("f1", "f1 f2"), ("f2", "f1"), ("f3", "f2")]);
        for (f3, expected) in [(Fate::Leaves(DIRECT), vec!["f3"]), (Fate::Gone, vec![])] {
            let fate = |user: &User| {
                if user.token == "f3" {
                    f3
                } else {
                    Fate::Leaves(DIRECT)
                }
            };
            let Ok((Finding::Leaving { first, cycle }, _)) = find("f1", DIRECT, &readings, fate)
            else {
                panic!()
            };
            assert_eq!((tokens(&first), tokens(&cycle)), (expected, vec!["f2"]));
        }
    }

    #[test]
    fn what_can_use_a_leaving_user_has_to_be_read_too() {
        let mut readings = flows(&[("f2", "m1")]);
        let found = find("m1", DIRECT, &readings, |_| Fate::Leaves(WIDER));
        assert!(
            matches!(found, Ok((Finding::Unread, needed)) if needed.contains(&UserKind::Rules))
        );

        let failure = Unreadable {
            what: "the list of rules".into(),
            error: Error::unexpected(Operation("ListRules"), "no"),
        };
        readings.insert(UserKind::Rules, Err(failure));
        assert!(find("m1", DIRECT, &readings, |_| Fate::Leaves(WIDER)).is_err());
        assert!(find("m2", DIRECT, &readings, |_| Fate::Leaves(WIDER)).is_ok());
    }
}
