//! The user's own bindings of reference keys.

use std::collections::{BTreeMap, HashSet};

use connectflow_flowdoc::{FlowDoc, RefKey};

use crate::syntax::{checked_expression, has_comment};
use crate::{Refusal, Sidecar};

/// An entry is named by its key (`module:survey@prod`), by its token, or by its template variable
/// (`module_survey_prod_arn`).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AddressMap(BTreeMap<String, String>);

impl FromIterator<(String, String)> for AddressMap {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl AddressMap {
    pub fn get(&self, key: &RefKey) -> Option<&str> {
        let found = key.spellings().iter().find_map(|name| self.0.get(name));
        found.map(String::as_str)
    }

    /// The entries that none of `keys` reaches.
    pub fn unused<'a>(&self, keys: impl IntoIterator<Item = &'a RefKey>) -> Vec<String> {
        let used: HashSet<String> = keys.into_iter().flat_map(RefKey::spellings).collect();
        let unused = self.0.keys().filter(|name| !used.contains(*name));
        unused.cloned().collect()
    }

    /// Binds the document's keys that have an entry, over what the sidecar says.
    pub fn bind(&self, doc: &FlowDoc, sidecar: &mut Sidecar) {
        for key in doc.references().keys() {
            if let Some(expression) = self.get(key) {
                sidecar.refs.insert(key.to_string(), expression.to_owned());
            }
        }
    }

    /// Refuses each value that is not one Terraform expression on one line.
    pub fn check(&self) -> Result<(), Refusal> {
        let problems: Vec<String> = self
            .0
            .iter()
            .filter_map(|(name, value)| {
                let fault = if is_literal_arn(value) {
                    "is a literal ARN; give an address, such as aws_connect_queue.sales.arn".into()
                } else if value.contains(['\n', '\r']) {
                    "spans several lines".into()
                } else if has_comment(value) {
                    "holds a comment".into()
                } else {
                    checked_expression(value).err()?
                };
                Some(format!("the address map's value for {name:?} {fault}"))
            })
            .collect();
        match problems.is_empty() {
            true => Ok(()),
            false => Err(Refusal(problems)),
        }
    }
}

/// An ARN that is put together from variables is an expression like any other.
fn is_literal_arn(value: &str) -> bool {
    value
        .trim_start_matches([' ', '(', '"'])
        .starts_with("arn:")
        && !value.contains("${")
}
