//! How many values a text may hold.
//!
//! A value takes some hundred bytes of memory however short it is in a file, so a limit on bytes
//! alone would let a file of zeros take gigabytes.

/// The most values in one file. A list counts as two, and an object as up to three.
pub const MAX_FILE_VALUES: usize = 1_250_000;

/// The most values in one flow, which is copied as it is worked on. Connect takes far fewer.
pub const MAX_FLOW_VALUES: usize = 100_000;

/// A value counts once more for each so many brackets around it, as it is written out indented.
const LEVELS_PER_VALUE: usize = 32;

/// The depth from which more brackets add nothing.
const MAX_LEVELS: usize = 128;

/// Whether `text` is past [`MAX_FILE_VALUES`]. A short one cannot be, and is not read.
pub fn is_too_full(text: &str) -> bool {
    let most_per_byte = 3 + MAX_LEVELS / LEVELS_PER_VALUE;
    text.len() > MAX_FILE_VALUES / most_per_byte && values_in(text) > MAX_FILE_VALUES
}

/// How many values `text` gives if it is JSON, or a few more. JSON within its strings counts too.
pub fn values_in(text: &str) -> usize {
    let (mut values, mut depth) = (0, 0_usize);
    for byte in text.bytes() {
        let (weight, inner) = match byte {
            b',' => (1, depth),
            b'[' => (2, depth + 1),
            b'{' => (3, depth + 1),
            b']' | b'}' => {
                depth = depth.saturating_sub(1);
                continue;
            }
            _ => continue,
        };
        values += weight + depth.min(MAX_LEVELS) / LEVELS_PER_VALUE;
        depth = inner;
    }
    values
}

/// How many values `value` is, with those that its strings would give.
pub fn values_of(value: &serde_json::Value) -> usize {
    match value {
        serde_json::Value::String(text) => 1 + values_in(text),
        serde_json::Value::Array(items) => 2 + items.iter().map(values_of).sum::<usize>(),
        serde_json::Value::Object(map) => 2 + map.values().map(values_of).sum::<usize>(),
        _ => 1,
    }
}

/// Why a file is past [`MAX_FILE_VALUES`].
pub const FILE_TOO_FULL: &str = "the file holds more than 1,250,000 values";

/// Why a flow is past [`MAX_FLOW_VALUES`].
pub const FLOW_TOO_FULL: &str =
    "this holds more than 100,000 values, which is more than a flow can";
