//! Between the SDK's types and a resource's fields. Each structure's part is generated.

use aws_sdk_connect::error::BuildError;
use serde_json::Value;

use crate::{Class, Error, Operation, Result};

pub trait Wire: Sized {
    fn to_json(&self) -> Value;
    /// Null gives an empty list or structure.
    fn from_json(value: &Value) -> Result<Self>;

    /// The SDK holds some members bare, and others in an `Option`.
    fn text(&self) -> Option<String> {
        self.to_json().as_str().map(str::to_owned)
    }
}

pub fn if_given<T: Wire>(value: &Value) -> Result<Option<T>> {
    Option::from_json(value)
}

pub fn or_empty<T: Wire>(value: &Value) -> Result<Option<T>> {
    T::from_json(value).map(Some)
}

pub fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    members.into_iter().collect()
}

fn unsendable(cause: impl ToString) -> Error {
    Error {
        class: Class::Refused,
        ..Error::unexpected(Operation("Request"), cause.to_string())
    }
}

impl From<BuildError> for Error {
    fn from(cause: BuildError) -> Self {
        unsendable(cause)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn to_json(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::to_json)
    }

    fn from_json(value: &Value) -> Result<Self> {
        (!value.is_null()).then(|| T::from_json(value)).transpose()
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn to_json(&self) -> Value {
        self.iter().map(T::to_json).collect()
    }

    fn from_json(value: &Value) -> Result<Self> {
        value
            .as_array()
            .into_iter()
            .flatten()
            .map(T::from_json)
            .collect()
    }
}

macro_rules! scalars {
    ($($scalar:ty),*) => {$(
        impl Wire for $scalar {
            fn to_json(&self) -> Value {
                serde_json::json!(self)
            }

            fn from_json(value: &Value) -> Result<Self> {
                serde_json::from_value(value.clone()).map_err(unsendable)
            }
        }
    )*};
}

scalars!(String, i32, i64, bool);

/// Connect answers some calls in lower case, which the SDK takes for an unknown value.
macro_rules! enumeration {
    ($enumeration:ty) => {
        impl Wire for $enumeration {
            fn to_json(&self) -> Value {
                let mut known = Self::values().iter().copied();
                let known = known.find(|value| value.eq_ignore_ascii_case(self.as_str()));
                known.unwrap_or(self.as_str()).into()
            }

            fn from_json(value: &Value) -> Result<Self> {
                Ok(String::from_json(value)?.as_str().into())
            }
        }
    };
}

pub(crate) use enumeration;
