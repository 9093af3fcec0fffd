//! Lambda functions, whose ARN may name an alias or a version.

use connectflow_flowdoc::{RefKey, RefType, is_slug, slug};

use super::evaluate::Evaluator;
use super::index::Index;
use crate::address::Address;

const LOOKUP: &str = "data.aws_lambda_function";

/// The ARN of an alias or a version.
pub enum Qualified {
    /// With the function's name.
    Known(RefKey, String),
    /// The root does not spell it out, or no key can.
    Unknown,
}

impl Index<'_> {
    fn known(&self, address: &Address, name: &str) -> Option<String> {
        let (file, value) = self.attribute(address, name)?;
        Evaluator::new(self, file).known_text(value)
    }

    /// `None` unless the expression `source` gives a function's ARN with a qualifier.
    pub fn qualified_lambda(&self, source: &str) -> Option<Qualified> {
        let (address, attribute) = Address::with_attribute(source)?;
        let qualifier = match (address.kind.as_str(), attribute) {
            (LOOKUP | "aws_lambda_function", "qualified_arn") => "qualifier",
            ("aws_lambda_alias" | "data.aws_lambda_alias", "arn") => "name",
            _ => return None,
        };
        let alias = self
            .known(&address, qualifier)
            .filter(|alias| is_slug(alias));
        let function = self.known(&address, "function_name");
        let function = function.filter(|name| !name.contains(':') && is_slug(&slug(name)));
        Some(match alias.zip(function) {
            Some((alias, function)) => {
                let key = RefKey::new(RefType::Lambda, slug(&function));
                Qualified::Known(
                    RefKey {
                        alias: Some(alias),
                        ..key
                    },
                    function,
                )
            }
            None => Qualified::Unknown,
        })
    }

    /// A warning for the `arn` of a lookup that has a `qualifier`: the provider leaves it off.
    pub fn ignored_qualifier(&self, source: &str) -> Option<String> {
        let (address, attribute) = Address::with_attribute(source)?;
        self.attribute(&address, "qualifier")?;
        (address.kind == LOOKUP && attribute == "arn").then(|| {
            format!(
                "`{source}` is the function's ARN without its `qualifier`, in Terraform and so \
                 here; `qualified_arn` has it"
            )
        })
    }
}
