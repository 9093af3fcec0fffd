//! Values as Terraform spells them, which is what Connect was sent.

use std::io;

use hcl_edit::{Formatted, Number};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{Formatter, Serializer};

use super::literal::json_number;
use crate::syntax::normalized;

/// Terraform's `jsonencode`: sorted keys, no exponents, and the escapes of Go's encoder.
pub fn jsonencode(mut value: Value) -> Option<String> {
    value.sort_all_objects();
    let mut json = Vec::new();
    let mut serializer = Serializer::with_formatter(&mut json, GoFormatter);
    value.serialize(&mut serializer).ok()?;
    String::from_utf8(json).ok()
}

struct GoFormatter;

impl Formatter for GoFormatter {
    fn write_f64<W: ?Sized + io::Write>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        write!(out, "{value}")
    }

    fn write_string_fragment<W: ?Sized + io::Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut done = 0;
        for (at, found) in text.match_indices(['<', '>', '&', '\u{2028}', '\u{2029}']) {
            out.write_all(&text.as_bytes()[done..at])?;
            (found.chars()).try_for_each(|c| write!(out, "\\u{:04x}", u32::from(c)))?;
            done = at + found.len();
        }
        out.write_all(&text.as_bytes()[done..])
    }
}

/// Terraform's `jsondecode`, whose strings are normalized like any others.
pub fn jsondecode(text: &str) -> Option<Value> {
    fn normalize(value: Value) -> Value {
        match value {
            Value::String(text) => normalized(text).into(),
            Value::Array(items) => items.into_iter().map(normalize).collect(),
            Value::Object(map) => (map.into_iter())
                .map(|(key, value)| (normalized(key), normalize(value)))
                .collect(),
            other => other,
        }
    }
    serde_json::from_str(text).ok().map(normalize)
}

/// `None` if digits would be lost: Terraform keeps some 150 of them.
pub fn exact_number(number: &Formatted<Number>) -> Option<Value> {
    let digits = |text: &str| {
        let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
        let digits: String = mantissa.chars().filter(char::is_ascii_digit).collect();
        digits.trim_matches('0').to_owned()
    };
    let value = json_number(number);
    let written = number.as_repr();
    written
        .is_none_or(|written| digits(written) == digits(&value.to_string()))
        .then_some(value)
}

/// The digits of a whole number of any length, as they are in a string.
pub fn whole_number_text(number: &Formatted<Number>) -> Option<String> {
    let written: &str = number.as_repr()?;
    let is_plain = written.bytes().all(|byte| byte.is_ascii_digit()) && !written.starts_with('0');
    (is_plain && written.len() < 150).then(|| written.to_owned())
}
